// SPDX-License-Identifier: GPL-2.0
/*
 * A JIT's perf-PID.map, which is read while it grows, and its names demangled.
 * The linker makes the current directory stand for /tmp.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fuzz.h"
#include "lib/alloc.h"
#include "symbols/demangle.h"
#include "symbols/jit.h"

/* The file is read in chunks of 64 KiB. This byte stands for a third of one. */
#define FILLER		'\1'
#define FILLER_BYTES	21840
#define MAX_FILLERS	8

const bool fuzz_may_die;

int __wrap_file_locate(pid_t pid, const char *path)
{
	return open(".", O_PATH | O_CLOEXEC);
}

static void append(FILE *file, const uint8_t *data, size_t size)
{
	for (int fillers = 0; size; data++, size--) {
		if (*data == FILLER && fillers++ < MAX_FILLERS)
			fprintf(file, "%0*d", FILLER_BYTES, 0);
		else
			fputc(*data, file);
	}
	fflush(file);
}

static void look_up(const struct jit *jit, uint64_t address)
{
	const char *name = jit_name(jit, address);
	char plain[MAX_NAME_BYTES];

	if (!name)
		return;
	require(strlen(name) < MAX_NAME_BYTES && !strpbrk(name, "\r\n"),
		"a name is one line, and not too long");
	demangle(name, plain);
	require(strnlen(plain, sizeof(plain)) < sizeof(plain), "a demangled name ends");
}

void fuzz(const uint8_t *data, size_t size)
{
	char *text = memcpy(xcalloc(1, size + 1), data, size);
	char *path = xasprintf("perf-%d.map", getpid());
	struct jit *jit = jit_get(getpid());
	FILE *file = fopen(path, "we");

	require(file, "the map can be written");
	append(file, data, size / 2);
	jit_refresh(jit, false);
	append(file, data + size / 2, size - size / 2);
	jit_refresh(jit, true);
	for (char *line = text; line < text + size; line += strcspn(line, "\r\n") + 1)
		look_up(jit, strtoull(line, NULL, 16));

	jit_put(jit);
	fclose(file);
	unlink(path);
	free(path);
	free(text);
}
