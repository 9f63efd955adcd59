// SPDX-License-Identifier: GPL-2.0
/* Reads a saved log, and tells whose it is. It has no boot's id, only its times. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "crash_log.h"
#include "lib/alloc.h"
#include "lib/message.h"
#include "lib/text.h"

#define MAX_BYTES	(8L << 20)

/* A boot shows no life for longer than this after its panic. */
#define AFTERLIFE_S	30

/* If nothing knows of any boot, a crash is the last one's only if this boot came so soon after. */
#define REBOOT_S	120

/* The log's clock drifts from the others. */
#define DRIFT		0.9

double latest_uptime(const char *text)
{
	double latest = 0;

	for (const char *line = text; *line; line += strspn(line, "\n")) {
		size_t len = strcspn(line, "\n");
		const char *stamp = memchr(line, '[', len);
		char *end = NULL;
		double uptime = stamp ? strtod(stamp + 1, &end) : 0;

		/* A level can stand before it. */
		if (stamp && stamp - line <= (ptrdiff_t)strlen("<100>") && *end == ']' &&
		    memchr(stamp, '.', end - stamp) && uptime > latest)
			latest = uptime;
		line += len;
	}
	return latest;
}

bool crash_log_read(struct crash_log *log, const char *path)
{
	size_t had = log->text ? strlen(log->text) : 0, len;
	FILE *file = fopen(path, "re");
	bool whole;
	char *text;

	log->text = xreallocarray(log->text, had + MAX_BYTES + 2, 1);
	text = log->text + had;
	/* This fails for a file that is shorter. */
	if (file)
		fseek(file, -MAX_BYTES, SEEK_END);
	len = file ? fread(text, 1, MAX_BYTES, file) : 0;
	whole = file && !ferror(file);
	if (!whole) {
		char *safe = escape(path, "");

		note("cannot read %s: %m", safe);
		free(safe);
	}
	if (file)
		fclose(file);
	for (char *nul = text; (nul = memchr(nul, '\0', text + len - nul));)
		*nul = '\n';
	memcpy(text + len, "\n", 2);
	log->uptime = latest_uptime(log->text);
	return whole;
}

static bool fits(const struct crash_log *log, const struct boot *boot)
{
	return !log->uptime || log->uptime >= DRIFT * boot->uptime - AFTERLIFE_S;
}

enum boot_order crash_log_compare(const struct crash_log *log, const struct boot *boot,
				  const struct boot *running)
{
	/* If not, it was copied or joined in this boot, or the clock has gone back. */
	bool is_dated = log->time <= running->start + SLACK_S;
	struct boot its = { .start = log->time - log->uptime, .end = log->time };

	if (!boot->source)
		return (is_dated ? log->time >= running->start - REBOOT_S : !log->is_prompt) ?
		       BOOT_LATER : BOOT_OLDER;
	/* It is of that boot if it began then, and of the one before if it ended by then. */
	if (log->time - log->uptime / 2 < boot->start)
		return BOOT_OLDER;
	if (is_dated && log->is_prompt && log->uptime && boot_compare(&its, boot) == BOOT_LATER)
		return BOOT_LATER;
	if (!log->is_panic)
		return BOOT_SAME;
	if (!boot->clean && fits(log, boot))
		return log->time < boot->end - AFTERLIFE_S ? BOOT_OLDER : BOOT_SAME;
	return is_dated && log->time >= boot->end ? BOOT_LATER : BOOT_OLDER;
}

void crash_log_free(struct crash_log *log)
{
	free(log->path);
	free(log->text);
	*log = (struct crash_log) {};
}
