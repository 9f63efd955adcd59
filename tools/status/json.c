// SPDX-License-Identifier: GPL-2.0
/* The output of status --json. */
#include "json.h"
#include "lib/json_put.h"

static json_object *append_object(json_object *array)
{
	json_object *object = json_object_new_object();

	json_object_array_add(array, object);
	return object;
}

static void put_cpu(json_object *object, const struct cpu_status *cpu)
{
	put_number(object, "cpu", cpu->cpu);
	put_text(object, "source", cpu->source);
	put_text(object, "masked", cpu->masked);
	put_text(object, "state", cpu->state);
	put_text(object, "covered", cpu->covered);
	put_number(object, "pulses", cpu->pulses);
	put_number(object, "nmis", cpu->nmis);
	put_number(object, "lockups", cpu->lockups);
	put_number(object, "stalls", cpu->stalls);
	put_text(object, "touches", cpu->touches);
	put_text(object, "backstop", cpu->backstop);
	put_text(object, "reason", *cpu->reason ? cpu->reason : NULL);
}

static void put_histogram(json_object *object, const struct histogram *histogram)
{
	json_object *buckets = put_array(object, "buckets");

	put_number(object, "total_us", histogram->total_us);
	for (size_t i = 0; i < histogram->nr_buckets; i++) {
		json_object *bucket = append_object(buckets);

		if (i + 1 < histogram->nr_buckets)
			put_number(bucket, "up_to_ms", histogram->bounds_ms[i]);
		else
			put(bucket, "up_to_ms", NULL);
		put_number(bucket, "count", histogram->counts[i]);
	}
}

static void put_causes(json_object *root, const struct causes *causes)
{
	json_object *incidents = put_object(root, "incidents");
	json_object *verdicts = put_array(root, "verdicts");

	put_number(root, "nosched_us", causes->nosched_us);
	for (size_t i = 0; i < causes->incidents.count; i++)
		put_number(incidents, causes->incidents.list[i].kind,
			   causes->incidents.list[i].count);
	for (size_t i = 0; i < causes->verdicts.count; i++) {
		const struct cause_count *verdict = &causes->verdicts.list[i];
		json_object *object = append_object(verdicts);

		put_text(object, "kind", verdict->kind);
		put_text(object, "confidence", verdict->confidence);
		put_text(object, "culprit", verdict->culprit);
		put_number(object, "count", verdict->count);
	}
}

static void put_outlets(json_object *root, const struct outlet *outlets)
{
	json_object *all = put_object(root, "outlets");

	for (const struct outlet *outlet = outlets; outlet < outlets + NR_OUTLETS; outlet++) {
		json_object *object = put_object(all, outlet->name);

		put_flag(object, "ready", outlet->ready);
		put_text(object, "state", outlet->state);
		put_text(object, "fix", outlet->fix);
	}
}

static void put_last(json_object *root, const struct last_summary *last)
{
	json_object *object = put(root, "last_boot", last->ended ? json_object_new_object() : NULL);

	if (!object)
		return;
	put_text(object, "ended", last->ended);
	put_text(object, "kind", last->kind);
	put_text(object, "signature", last->signature);
	put_text(object, "confidence", last->confidence);
}

void health_print_json(FILE *to, const struct health *health)
{
	json_object *root = json_object_new_object(), *cpus;

	put_flag(root, "loaded", health->cpus);
	put_flag(root, "healthy", health->healthy);
	put_flag(root, "shadow", health->shadow);
	put_flag(root, "touches_seen", health->sees_touches);
	put_number(root, "thresh_ms", health->thresh_ms);
	put_number(root, "stall_thresh_ms", health->stall_thresh_ms);
	put_number(root, "hung_thresh_ms", health->hung_thresh_ms);
	put_number(root, "panic_ms", health->panic_ms);
	put_number(root, "covered", health->covered);
	put_number(root, "exempt", health->exempt);
	put_number(root, "uncovered", health->count - health->covered - health->exempt);
	cpus = put_array(root, "cpus");
	for (size_t i = 0; i < health->count; i++)
		put_cpu(append_object(cpus), &health->cpus[i]);
	put_histogram(put_object(root, "histogram"), &health->histogram);
	put_causes(root, &health->causes);
	put_outlets(root, health->outlets);
	put_last(root, &health->last);
	print_json(to, root, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED);
}
