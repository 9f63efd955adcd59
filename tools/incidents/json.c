// SPDX-License-Identifier: GPL-2.0
/* An incident's JSON object; see Documentation/incidents.rst. */
#include <stdlib.h>
#include <string.h>

#include "json.h"
#include "lib/json_put.h"

static void put_counters(json_object *object, const struct incident *incident)
{
	json_object *array = put_array(object, "counters");

	for (size_t i = 0; i < incident->nr_counters; i++) {
		const struct incident_counter *counter = &incident->counters[i];
		json_object *entry = json_object_new_object();

		put_text(entry, "name", counter->name);
		put_number(entry, "span_us", counter->span_us);
		json_object_object_add(entry, "count", counter->counted ?
				       json_object_new_uint64(counter->count) : NULL);
		json_object_array_add(array, entry);
	}
}

/* As explain has it, from "NAME+OFFSET/SIZE [MODULE]" or an address. */
static json_object *frame_json(const char *line)
{
	const char *offset = strchr(line, '+'), *module = strstr(line, " [");
	json_object *object = json_object_new_object();

	put(object, "function", json_object_new_string_len(line, (int)strcspn(line, "+ ")));
	if (module)
		put(object, "module",
		    json_object_new_string_len(module + 2, (int)strcspn(module + 2, " ]")));
	if (offset)
		put_number(object, "offset", strtoull(offset + 1, NULL, 16));
	return object;
}

static json_object *culprit_stack_json(const struct incident_stack *stack)
{
	json_object *array = stack->depth ? json_object_new_array() : NULL;

	for (size_t i = 0; i < stack->depth; i++) {
		if (!strchr("<(", *stack->lines[i]))
			json_object_array_add(array, frame_json(stack->lines[i]));
	}
	return array;
}

static json_object *step_json(const struct incident_step *step)
{
	json_object *object = json_object_new_object();

	put_optional(object, "cpu", step->cpu);
	put_optional(object, "pid", step->pid);
	put_text(object, "function", step->function);
	put_text(object, "waits_for", step->waits_for);
	put_text(object, "evidence", step->evidence);
	return object;
}

/* The address is a string, since many readers of JSON round a number of 64 bits. */
static json_object *lock_json(const struct incident_lock *lock)
{
	json_object *object = json_object_new_object();

	put_text(object, "address", lock->address);
	put_text(object, "symbol", lock->symbol);
	put_text(object, "cache", lock->cache);
	put_optional(object, "offset", lock->offset);
	return object;
}

static void put_verdict(json_object *object, const struct incident *incident)
{
	json_object *array;

	put_text(object, "confidence", incident->confidence);
	put_text(object, "evidence", incident->evidence);
	put_optional(object, "culprit_cpu", incident->culprit_cpu);
	put_optional(object, "culprit_pid", incident->culprit_pid);
	put(object, "culprit_stack", culprit_stack_json(&incident->culprit_stack));
	array = put_array(object, "suspects");
	for (size_t i = 0; i < incident->nr_suspects; i++)
		json_object_array_add(array, json_object_new_string(incident->suspects[i]));
	array = put_array(object, "chain");
	for (size_t i = 0; i < incident->nr_steps; i++)
		json_object_array_add(array, step_json(&incident->steps[i]));
	put(object, "lock", incident->lock.address ? lock_json(&incident->lock) : NULL);
	put_flag(object, "cut", incident->cut);
	put_optional(object, "cycle", incident->cycle);
}

json_object *incident_json(const struct incident *incident)
{
	json_object *object = json_object_new_object(), *stacks;

	put_number(object, "id", incident->id);
	put_text(object, "signature", incident->signature);
	put_text(object, "kind", incident->kind);
	put_optional(object, "cpu", incident->cpu);
	put_number(object, "pid", incident->pid);
	put_text(object, "comm", incident->comm);
	put_number(object, "time_us", incident->time_us);
	put_number(object, "length_us", incident->length_us);
	put_number(object, "uncertainty_us", incident->uncertainty_us);
	json_object_object_add(object, "ended", json_object_new_boolean(incident->ended));
	json_object_object_add(object, "excused", json_object_new_boolean(incident->excused));
	put_text(object, "symptom", incident->symptom);
	put_text(object, "function", incident->function);
	put_text(object, "function_module", incident->function_module);
	put_text(object, "culprit", incident->culprit);
	put_text(object, "culprit_module", incident->culprit_module);
	put_verdict(object, incident);
	put_number(object, "samples", incident->samples);
	put_counters(object, incident);
	stacks = put_array(object, "stacks");
	for (size_t i = 0; i < incident->nr_stacks; i++) {
		const struct incident_stack *stack = &incident->stacks[i];
		json_object *entry = json_object_new_object(), *frames;

		put_number(entry, "samples", stack->samples);
		frames = put_array(entry, "frames");
		for (size_t j = 0; j < stack->depth; j++)
			json_object_array_add(frames, json_object_new_string(stack->lines[j]));
		json_object_array_add(stacks, entry);
	}
	return object;
}
