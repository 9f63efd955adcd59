// SPDX-License-Identifier: GPL-2.0
/* The file has a line for the latest boot, and one for the boot before it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/atomic_file.h"
#include "lib/fields.h"
#include "mark.h"

#define MARK_PATH STATE_PATH "/boots"

/* The first that is @running's, or that is not. */
static struct mark find(const struct boot *running, bool same)
{
	FILE *file = fopen(MARK_PATH, "re");
	char line[256], *fields[MAX_FIELDS];
	struct mark found = {};

	while (file && !found.boot.source && fgets(line, sizeof(line), file)) {
		struct mark mark = { .boot.source = "nmiwatch" };

		fields_split(line, fields);
		boot_set_id(&mark.boot, fields_find(fields, "id") ?: "");
		mark.boot.start = strtod(fields_find(fields, "start") ?: "", NULL);
		mark.boot.end = strtod(fields_find(fields, "alive") ?: "", NULL);
		mark.region = strtoull(fields_find(fields, "recorder") ?: "", NULL, 16);
		if (*mark.boot.id && !strcmp(mark.boot.id, running->id) == same)
			found = mark;
	}
	if (file)
		fclose(file);
	return found;
}

struct mark mark_of_last_boot(const struct boot *running)
{
	return find(running, false);
}

bool mark_is_made(const struct boot *running)
{
	return find(running, true).boot.source;
}

static void print_mark(FILE *to, const struct boot *boot, uint64_t region)
{
	fprintf(to, "boot id=%s start=%.3f alive=%.3f recorder=%" PRIx64 "\n", boot->id,
		boot->start, boot->end, region);
}

bool mark_make(const struct boot *running, uint64_t region)
{
	struct mark last = mark_of_last_boot(running);
	struct atomic_file out;

	if (!atomic_file_open(&out, MARK_PATH, 0600))
		return false;
	print_mark(out.file, running, region);
	if (last.boot.source)
		print_mark(out.file, &last.boot, last.region);
	return atomic_file_commit(&out);
}
