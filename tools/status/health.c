// SPDX-License-Identifier: GPL-2.0
/* Gathers the status table, the knobs and the counts, and judges the whole. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "health.h"
#include "lib/message.h"

#define HISTOGRAM_PATH "/proc/nmiwatch/histogram"

/* An older module, or one built without the watchdog, lacks some. */
static uint64_t knob_or_zero(const char *name)
{
	char *text = knob_text(name);
	uint64_t value = text ? strtoull(text, NULL, 10) : 0;

	free(text);
	return value;
}

/* After the CPU and its total, a line has a word for each bucket. The header has the bounds. */
static size_t add_row(uint64_t *total, uint64_t *buckets, char *line)
{
	size_t count = 0;
	char *word;

	strtok_r(line, "\n ", &line);
	*total += strtoull(strtok_r(NULL, "\n ", &line) ?: "", NULL, 10);
	while (count < MAX_BUCKETS && (word = strtok_r(NULL, "\n ", &line)))
		buckets[count++] += strtoull(word, NULL, 10);
	return count;
}

static void read_histogram(struct histogram *histogram)
{
	FILE *file = fopen(HISTOGRAM_PATH, "re");
	char *line = NULL;
	size_t size;

	if (!file && errno == ENOENT)
		return;
	if (!file || getline(&line, &size, file) < 0)
		die("cannot read " HISTOGRAM_PATH ": %m");
	histogram->nr_buckets = add_row(&histogram->total_us, histogram->bounds_ms, line);
	while (getline(&line, &size, file) > 0)
		add_row(&histogram->total_us, histogram->counts, line);
	free(line);
	fclose(file);
}

static void read_knobs(struct health *health)
{
	uint64_t panic_ms = knob_or_zero("panic_thresh_ms");

	health->shadow = knob_or_zero("shadow");
	health->stall_thresh_ms = knob_or_zero("stall_thresh_ms");
	health->hung_thresh_ms = knob_or_zero("hung_thresh_ms");
	if (knob_or_zero("nmi_watchdog"))
		health->thresh_ms = knob_or_zero("watchdog_thresh_ms");
	if (health->thresh_ms && !health->shadow && knob_or_zero("hardlockup_panic"))
		health->panic_ms = panic_ms > health->thresh_ms ? panic_ms : health->thresh_ms;
}

void health_read(struct health *health)
{
	bool stuck = false;

	*health = (struct health) {};
	outlets_read(health->outlets);
	last_summary_read(&health->last);
	health->cpus = status_read(&health->count);
	if (!health->cpus)
		return;
	for (const struct cpu_status *cpu = health->cpus; cpu < health->cpus + health->count;
	     cpu++) {
		health->covered += !strcmp(cpu->covered, "yes");
		health->exempt += !strcmp(cpu->covered, "exempt");
		health->sees_touches |= !strcmp(cpu->touches, "seen");
		stuck |= may_be_stuck(cpu);
	}
	health->healthy = !stuck && health->covered + health->exempt == health->count;
	read_knobs(health);
	read_histogram(&health->histogram);
	causes_read(&health->causes);
}

void health_free(struct health *health)
{
	status_free(health->cpus, health->count);
	causes_free(&health->causes);
	outlets_free(health->outlets);
	last_summary_free(&health->last);
}
