// SPDX-License-Identifier: GPL-2.0
/* The file of --seen: a header, then a line of id, time, state and verdict for each incident. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/atomic_file.h"
#include "lib/message.h"
#include "seen.h"

#define HEADER "nmiwatch incidents seen\n"

void incidents_read_seen(struct incidents *seen, const char *path)
{
	char *line = NULL, *at;
	size_t size;
	FILE *file;

	*seen = (struct incidents) {};
	atomic_file_check(path);
	file = fopen(path, "re");
	if (!file && errno == ENOENT)
		return;
	if (!file)
		die("cannot read '%s': %m", path);
	if (getline(&line, &size, file) > 0 && strcmp(line, HEADER) != 0)
		die("--seen would overwrite '%s', which is not a list of incidents seen", path);
	while (getline(&line, &size, file) > 0) {
		struct incident incident = { .id = strtoull(line, &at, 10) };

		incident.time_us = strtoull(at, &at, 10);
		incident.ended = strtoull(at, &at, 10);
		if (*at == ' ')
			incident.verdict = xasprintf("%.*s", (int)strcspn(at + 1, "\n"), at + 1);
		seen->list = grow(seen->list, seen->count, sizeof(*seen->list));
		seen->list[seen->count++] = incident;
	}
	free(line);
	fclose(file);
}

void incidents_write_seen(const struct incidents *seen, const char *path)
{
	struct atomic_file out;

	if (!atomic_file_open(&out, path, 0600))
		return;
	fputs(HEADER, out.file);
	for (const struct incident *at = seen->list; at < seen->list + seen->count; at++)
		fprintf(out.file, "%" PRIu64 " %" PRIu64 " %d %s\n", at->id, at->time_us, at->ended,
			at->verdict);
	atomic_file_commit(&out);
}
