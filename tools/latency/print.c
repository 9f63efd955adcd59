// SPDX-License-Identifier: GPL-2.0
/* A table of the worst sections, and then the stacks of the first few. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lib/clock.h"
#include "lib/json_put.h"
#include "lib/text.h"
#include "print.h"

#define NSEC_PER_USEC	1000
#define MAX_ROWS	25
#define MAX_STACKS	5

static const char *const kind_names[] = {
	[NMIWATCH_SECTION_IRQS_OFF] = "irqs-off",
	[NMIWATCH_SECTION_NOSCHED] = "nosched",
};

static uint64_t to_us(uint64_t ns)
{
	return (ns + NSEC_PER_USEC / 2) / NSEC_PER_USEC;
}

struct length_text length_text(uint64_t ns)
{
	struct length_text length;

	if (ns < 10 * NSEC_PER_MSEC)
		snprintf(length.text, sizeof(length.text), "%" PRIu64 " us", to_us(ns));
	else if (ns < 10 * NSEC_PER_SEC)
		snprintf(length.text, sizeof(length.text), "%.2f ms", (double)ns / NSEC_PER_MSEC);
	else
		snprintf(length.text, sizeof(length.text), "%.3f s", (double)ns / NSEC_PER_SEC);
	return length;
}

/* Not all that can move a length is measured, so no less is claimed than the rate is set for. */
static uint64_t uncertainty_ns(const struct findings *findings, const struct entry *entry)
{
	return MAX(entry->most_ns - entry->worst.length_ns, findings->min_ns / 4);
}

static bool has_module(const struct function *function)
{
	return function && strcmp(function->image, "vmlinux") != 0 &&
	       strcmp(function->image, "-") != 0;
}

static void put_function(FILE *to, const struct function *function)
{
	char *name = escape(function ? function->name : "[unknown]", "");
	char *image = escape(function ? function->image : "-", "");

	fputs(name, to);
	if (has_module(function))
		fprintf(to, " [%s]", image);
	free(name);
	free(image);
}

static void put_row(FILE *to, const struct findings *findings, const struct entry *entry)
{
	fprintf(to, "%11s %10s %7" PRIu64 " %11s  %-8s  ", length_text(entry->worst.length_ns).text,
		length_text(uncertainty_ns(findings, entry)).text, entry->count,
		length_text(entry->total_ns).text, kind_names[entry->kind]);
	put_function(to, entry->blame.function);
	fprintf(to, "%s%s\n", entry->is_open ? " (still open)" : "",
		entry->worst.unconfirmed ? " (unconfirmed)" : "");
}

static void put_stack(FILE *to, const struct entry *entry)
{
	const struct blame *blame = &entry->blame;
	char *comm = escape(entry->task.comm, "");

	fputc('\n', to);
	put_function(to, blame->function);
	fprintf(to, ": %s for %s in pid %u (%s); seen on cpu ", kind_names[entry->kind],
		length_text(entry->worst.length_ns).text, entry->task.tid, comm);
	cpulist_print(to, &entry->cpus);
	fputc('\n', to);
	if (entry->worst.stolen_ns)
		fprintf(to, "  A further %s in it went to a hypervisor or firmware.\n",
			length_text(entry->worst.stolen_ns).text);
	for (size_t i = 0; i < blame->depth; i++) {
		fputs(blame->function && i == blame->first ? "  > " : "    ", to);
		put_function(to, blame->frames[i]);
		fputc('\n', to);
	}
	free(comm);
}

void findings_print(FILE *to, const struct findings *findings)
{
	const struct ranking *ranking = findings->ranking;

	fprintf(to, "%.1f s, sections of %s or more. At %u Hz that costs a busy CPU %s%.0f%% of its time.\n",
		(double)findings->duration_ns / NSEC_PER_SEC, length_text(findings->min_ns).text,
		findings->hz, findings->cost_percent < 1 ? "under " : "",
		MAX(findings->cost_percent, 1));
	for (size_t i = 0; i < findings->nr_notes; i++)
		fprintf(to, "Note: %s\n", findings->notes[i]);
	if (!ranking->count) {
		fprintf(to, "\nNo section was %s.\n",
			findings->nr_notes ? "seen, but see above" : "that long");
		return;
	}
	fprintf(to, "\n%11s %10s %7s %11s  %-8s  %s\n", "worst", "+/-", "count", "total", "kind",
		"function");
	for (size_t i = 0; i < MIN(ranking->count, MAX_ROWS); i++)
		put_row(to, findings, ranking->entries[i]);
	if (ranking->count > MAX_ROWS)
		fprintf(to, "and %zu more, which --json lists\n", ranking->count - MAX_ROWS);
	for (size_t i = 0; i < MIN(ranking->count, MAX_STACKS); i++)
		put_stack(to, ranking->entries[i]);
}

static void put_escaped(json_object *object, const char *key, const char *raw)
{
	char *text = raw ? escape(raw, "") : NULL;

	put_text(object, key, text);
	free(text);
}

static void put_frames(json_object *array, const struct function *const *frames, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		json_object *frame = json_object_new_object();

		put_escaped(frame, "function", frames[i]->name);
		if (has_module(frames[i]))
			put_escaped(frame, "module", frames[i]->image);
		json_object_array_add(array, frame);
	}
}

static json_object *entry_json(const struct findings *findings, const struct entry *entry)
{
	json_object *object = json_object_new_object(), *cpus;
	const struct blame *blame = &entry->blame;

	put_text(object, "kind", kind_names[entry->kind]);
	put_escaped(object, "function", blame->function ? blame->function->name : NULL);
	put_number(object, "count", entry->count);
	put_number(object, "worst_us", to_us(entry->worst.length_ns));
	put_number(object, "total_us", to_us(entry->total_ns));
	put_number(object, "uncertainty_us", to_us(uncertainty_ns(findings, entry)));
	put_number(object, "stolen_us", to_us(entry->worst.stolen_ns));
	put_flag(object, "open", entry->is_open);
	put_flag(object, "confirmed", !entry->worst.unconfirmed);
	put_number(object, "pid", entry->task.tid);
	put_escaped(object, "comm", entry->task.comm);
	cpus = put_array(object, "cpus");
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (cpulist_has(&entry->cpus, cpu))
			json_object_array_add(cpus, json_object_new_int(cpu));
	}
	put_frames(put_array(object, "stack"), blame->frames + blame->first,
		   blame->depth - blame->first);
	put_frames(put_array(object, "helpers"), blame->frames, blame->first);
	return object;
}

void findings_print_json(FILE *to, const struct findings *findings)
{
	json_object *object = json_object_new_object(), *array = put_array(object, "sections");

	for (size_t i = 0; i < findings->ranking->count; i++)
		json_object_array_add(array, entry_json(findings, findings->ranking->entries[i]));
	put_number(object, "min_us", to_us(findings->min_ns));
	put_number(object, "duration_us", to_us(findings->duration_ns));
	put_number(object, "hz", findings->hz);
	put_number(object, "cost_percent", (uint64_t)(MAX(findings->cost_percent, 0) + 0.5));
	array = put_array(object, "notes");
	for (size_t i = 0; i < findings->nr_notes; i++)
		json_object_array_add(array, json_object_new_string(findings->notes[i]));
	print_json(to, object, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED);
}
