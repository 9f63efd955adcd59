// SPDX-License-Identifier: GPL-2.0
/* Parses the module's status table, and reads and writes its knobs. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/cpulist.h"
#include "lib/line.h"
#include "lib/message.h"
#include "lib/number.h"
#include "status.h"

#define STATUS_PATH	"/proc/nmiwatch/status"
#define KNOBS_PATH	"/proc/sys/nmiwatch"

/* Columns are found by name, since a newer module may have more. */
static const char *find_cell(const char *header, char *const *cells, const char *name)
{
	size_t index = 0, len = strlen(name);

	for (const char *at = header; cells[index]; index++) {
		at += strspn(at, " ");
		if (!strncmp(at, name, len) && at[len] == ' ')
			return cells[index];
		at += strcspn(at, " ");
	}
	return NULL;
}

static const char *cell_named(const char *header, char *const *cells, const char *name)
{
	const char *cell = find_cell(header, cells, name);

	if (!cell)
		die(STATUS_PATH " has no column '%s'; the module is older than this command", name);
	return cell;
}

static uint64_t count_named(const char *header, char *const *cells, const char *name)
{
	return parse_whole(STATUS_PATH, cell_named(header, cells, name), 0, LONG_MAX);
}

static struct cpu_status parse_row(const char *header, char *line)
{
	struct cpu_status row = { .line = line };
	char *cells[64] = {}, *rest = line;
	size_t count = 0;

	line[strcspn(line, "\n")] = '\0';
	/* A cell for each word of the header but the last, the reason, which has spaces. */
	for (const char *at = strchr(header, ' '); at && rest && count < ARRAY_SIZE(cells) - 1;
	     at = strchr(at + strspn(at, " "), ' ')) {
		rest += strspn(rest, " ");
		cells[count++] = strsep(&rest, " ");
	}
	row.cpu = parse_whole(STATUS_PATH, cell_named(header, cells, "cpu"), 0, MAX_CPUS - 1);
	row.source = cell_named(header, cells, "source");
	row.masked = cell_named(header, cells, "masked");
	row.state = cell_named(header, cells, "state");
	row.covered = cell_named(header, cells, "covered");
	row.touches = find_cell(header, cells, "touches") ?: "unseen";
	row.fallback = find_cell(header, cells, "fallback") ?: "none";
	row.backstop = find_cell(header, cells, "backstop") ?:
		       strcmp(row.source, "cycles") != 0 ? "none" : "counter";
	row.pulses = count_named(header, cells, "pulses");
	row.nmis = count_named(header, cells, "nmis");
	row.lockups = count_named(header, cells, "lockups");
	row.stalls = count_named(header, cells, "stalls");
	row.reason = rest ?: "";
	return row;
}

struct cpu_status *status_read(size_t *count)
{
	FILE *file = fopen(STATUS_PATH, "re");
	char *header = NULL, *line = NULL;
	struct cpu_status *cpus = NULL;
	size_t size;

	if (!file && errno == ENOENT)
		return NULL;
	if (!file || getline(&header, &size, file) < 0)
		die("cannot read " STATUS_PATH ": %m");
	for (*count = 0; getline(&line, &size, file) > 0; line = NULL) {
		cpus = grow(cpus, *count, sizeof(*cpus));
		cpus[(*count)++] = parse_row(header, line);
	}
	free(line);
	free(header);
	fclose(file);
	return cpus;
}

void status_free(struct cpu_status *cpus, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(cpus[i].line);
	free(cpus);
}

bool may_be_stuck(const struct cpu_status *cpu)
{
	return !strcmp(cpu->state, "stalled") || !strcmp(cpu->state, "pending");
}

bool lacks_watchdog(void)
{
	return !access(KNOBS_PATH "/source", F_OK) && access(KNOBS_PATH "/nmi_watchdog", F_OK);
}

void need_watchdog(void)
{
	if (lacks_watchdog())
		die("the module was built without CONFIG_NMIWATCH_WATCHDOG, which this needs");
}

char *knob_text(const char *name)
{
	return line_read(KNOBS_PATH, name);
}

long knob_read(const char *name)
{
	char *text = knob_text(name);
	long value;

	if (!text)
		die("cannot read " KNOBS_PATH "/%s: %m", name);
	value = parse_whole(name, text, 0, INT_MAX);
	free(text);
	return value;
}

bool knob_write(const char *name, const char *text)
{
	return line_write(KNOBS_PATH, name, text);
}
