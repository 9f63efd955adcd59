// SPDX-License-Identifier: GPL-2.0
/* Prints incidents one by one, or grouped by signature. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "json.h"
#include "lib/alloc.h"
#include "lib/cpulist.h"
#include "lib/json_put.h"
#include "print.h"

#define SHOWN_FRAMES 8

/* The incidents that have one signature. */
struct group {
	const struct incident *worst, *latest;
	uint64_t count, total_us;
	bool has_cpus;
	struct cpulist cpus;
};

static double ms(uint64_t us)
{
	return (double)us / 1000;
}

static void print_time(uint64_t time_us)
{
	time_t seconds = (time_t)(time_us / 1000000);
	char text[32] = "";
	struct tm local;

	if (localtime_r(&seconds, &local))
		strftime(text, sizeof(text), "%F %T", &local);
	printf("%s.%03u", text, (unsigned int)(time_us % 1000000 / 1000));
}

static void print_summary(const struct incident *incident)
{
	print_time(incident->time_us);
	printf(" %s", incident->kind);
	if (incident->cpu >= 0)
		printf(" on cpu %" PRId64, incident->cpu);
	printf(", %s", incident->excused ? "excused, " : "");
	if (incident->ended)
		printf("%.1f to %.1f ms", ms(incident->length_us),
		       ms(incident->length_us + incident->uncertainty_us));
	else
		printf("%.1f ms and going on", ms(incident->length_us));
	printf(", pid %" PRIu64 " (%s)", incident->pid, incident->comm);
}

void incident_print(const struct incident *incident, bool revised, bool json)
{
	if (json) {
		print_json(stdout, incident_json(incident), JSON_C_TO_STRING_PLAIN);
		return;
	}
	print_summary(incident);
	if (revised)
		printf(", later verdict (%s)", incident->confidence);
	printf(": %s\n", incident->signature);
}

static int compare_totals(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return (a->total_us < b->total_us) - (a->total_us > b->total_us);
}

/* Returns how many there are. */
static size_t find_groups(struct group *groups, const struct incident **chosen, size_t count)
{
	size_t nr_groups = 0;

	for (size_t i = 0; i < count; i++) {
		const struct incident *incident = chosen[i];
		struct group *group = groups;

		while (group->worst && strcmp(group->worst->signature, incident->signature) != 0)
			group++;
		nr_groups += !group->worst;
		if (!group->worst || incident->length_us > group->worst->length_us)
			group->worst = incident;
		group->latest = incident;
		group->count++;
		group->total_us += incident->length_us;
		group->has_cpus |= incident->cpu >= 0;
		if (incident->cpu >= 0)
			cpulist_add(&group->cpus, incident->cpu % MAX_CPUS);
	}
	qsort(groups, nr_groups, sizeof(*groups), compare_totals);
	return nr_groups;
}

static void print_frames(const struct incident_stack *stack)
{
	for (size_t i = 0; i < stack->depth && i < SHOWN_FRAMES; i++)
		printf("    %s\n", stack->lines[i]);
}

static void print_evidence(const struct incident *incident)
{
	printf("  evidence: %s", incident->confidence);
	if (incident->evidence)
		printf("; %s", incident->evidence);
	putchar('\n');
}

static void print_culprit(const struct incident *incident)
{
	if (!incident->culprit_stack.depth || is_own_culprit(incident))
		return;
	fputs("  culprit's stack", stdout);
	if (incident->culprit_cpu >= 0)
		printf(", cpu %" PRId64, incident->culprit_cpu);
	if (incident->culprit_pid >= 0)
		printf(", pid %" PRId64, incident->culprit_pid);
	puts(":");
	print_frames(&incident->culprit_stack);
}

static void print_group(const struct group *group)
{
	const struct incident *worst = group->worst;

	printf("%s: count %" PRIu64 ", worst %.1f ms, total %.1f ms", worst->signature,
	       group->count, ms(worst->length_us), ms(group->total_us));
	if (group->has_cpus) {
		fputs(", cpu ", stdout);
		cpulist_print(stdout, &group->cpus);
	}
	fputs("\n  latest: ", stdout);
	print_summary(group->latest);
	fputs("\n  worst:  ", stdout);
	print_summary(worst);
	for (size_t i = 0; i < worst->nr_counters; i++) {
		printf("%s%s ", i ? "; " : "\n  counts: ", worst->counters[i].name);
		if (worst->counters[i].counted)
			printf("%" PRIu64, worst->counters[i].count);
		else
			fputs("not counted throughout", stdout);
	}
	putchar('\n');
	if (worst->nr_stacks)
		print_frames(worst->stacks);
	print_culprit(worst);
	print_evidence(worst);
	putchar('\n');
}

static json_object *group_json(const struct group *group)
{
	json_object *object = json_object_new_object(), *cpus;

	put_text(object, "signature", group->worst->signature);
	put_number(object, "count", group->count);
	put_number(object, "worst_us", group->worst->length_us);
	put_number(object, "total_us", group->total_us);
	cpus = put_array(object, "cpus");
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (cpulist_has(&group->cpus, cpu))
			json_object_array_add(cpus, json_object_new_int(cpu));
	}
	return object;
}

void incidents_print_groups(const struct incidents *all, const struct incident **chosen,
			    size_t count, bool json)
{
	struct group *groups = xcalloc(count, sizeof(*groups));
	size_t nr_groups = find_groups(groups, chosen, count);

	if (json) {
		json_object *object = json_object_new_object(), *array;

		put_number(object, "dropped_lockups", all->dropped_lockups);
		put_number(object, "dropped_stalls", all->dropped_stalls);
		put_number(object, "dropped_nosched", all->dropped_nosched);
		array = put_array(object, "groups");
		for (size_t i = 0; i < nr_groups; i++)
			json_object_array_add(array, group_json(&groups[i]));
		array = put_array(object, "incidents");
		for (size_t i = 0; i < count; i++)
			json_object_array_add(array, incident_json(chosen[i]));
		print_json(stdout, object, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED);
	} else {
		for (size_t i = 0; i < nr_groups; i++)
			print_group(&groups[i]);
		printf("Incidents: %zu. Dropped for room: lockups %" PRIu64 ", stalls %" PRIu64,
		       count, all->dropped_lockups, all->dropped_stalls);
		if (all->dropped_nosched)
			printf(", nosched %" PRIu64, all->dropped_nosched);
		puts(".");
	}
	free(groups);
}
