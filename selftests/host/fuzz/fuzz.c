// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's entry. The linker sends note() and die() here, so that a refusal ends one input. */
#include <sanitizer/allocator_interface.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "lib/message.h"

static jmp_buf refused;

/* What die() leaves for exit() to free. libFuzzer has a thread of its own. */
static __thread bool tracking;
static const void *held[1 << 16];
static size_t nr_held;

void require(bool holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "ERROR: it is not so that %s\n", what);
	abort();
}

bool is_plain(const char *text, size_t size, const char *also)
{
	for (; size; text++, size--) {
		if ((*text < ' ' || *text > '~') && !(*text && strchr(also, *text)))
			return false;
	}
	return true;
}

static __printf(1, 0) void check_message(const char *fmt, va_list args)
{
	char *text;
	int len = vasprintf(&text, fmt, args);

	require(len > 0 && is_plain(text, len, ""), "a message is one line of plain text");
	free(text);
}

__printf(1, 2) void __wrap_note(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	check_message(fmt, args);
	va_end(args);
}

__printf(1, 2) void __wrap_die(const char *fmt, ...)
{
	va_list args;

	require(fuzz_may_die, "it goes on, whatever it reads");
	va_start(args, fmt);
	check_message(fmt, args);
	va_end(args);
	longjmp(refused, 1);
}

static void hold(const void *memory, size_t size)
{
	if (tracking && nr_held < ARRAY_SIZE(held))
		held[nr_held++] = memory;
}

static void drop(const void *memory)
{
	for (size_t i = tracking ? nr_held : 0; i--;) {
		if (held[i] == memory) {
			held[i] = held[--nr_held];
			return;
		}
	}
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	__sanitizer_install_malloc_and_free_hooks((void *)hold, (void *)drop);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	tracking = fuzz_may_die;
	if (!setjmp(refused)) {
		fuzz(data, size);
		nr_held = 0;
	}
	tracking = false;
	while (nr_held)
		free((void *)held[--nr_held]);
	return 0;
}
