// SPDX-License-Identifier: GPL-2.0
/* Lays out a verdict with its stacks as a JSON object. */
#include <json-c/json.h>
#include <stdlib.h>

#include "lib/compiler.h"
#include "lib/text.h"
#include "printer.h"

/* NULL is JSON's null. */
static struct json_object *new_text(const char *text)
{
	struct json_object *value;
	char *safe;

	if (!text || !*text)
		return NULL;
	safe = escape(text, "");
	value = json_object_new_string(safe);
	free(safe);
	return value;
}

static struct json_object *new_number(long long number)
{
	return number < 0 ? NULL : json_object_new_int64(number);
}

static void add(struct json_object *object, const char *key, struct json_object *value)
{
	json_object_object_add_ex(object, key, value,
				  JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT);
}

static struct json_object *new_stack(struct printer *printer, const struct stack *stack)
{
	const char **lines = debuginfo_lines(&printer->debuginfo, stack);
	struct json_object *array = json_object_new_array();

	for (size_t i = 0; i < stack->count; i++) {
		const struct frame *frame = &stack->frames[i];
		struct json_object *object = json_object_new_object();

		add(object, "function", new_text(frame->name));
		if (*frame->module)
			add(object, "module", new_text(frame->module));
		if (frame->size)
			add(object, "offset", new_number(frame->offset));
		if (frame->guess)
			add(object, "guess", json_object_new_boolean(true));
		if (lines[i])
			add(object, "source", new_text(lines[i]));
		json_object_array_add(array, object);
	}
	free(lines);
	return array;
}

static struct json_object *new_cpus(const struct cpulist *cpus)
{
	struct json_object *array = json_object_new_array();

	for (unsigned int word = 0; word < ARRAY_SIZE(cpus->bits); word++) {
		for (uint64_t bits = cpus->bits[word]; bits; bits &= bits - 1)
			json_object_array_add(array, new_number(word * 64 + __builtin_ctzll(bits)));
	}
	return array;
}

static struct json_object *new_suspects(const struct verdict *verdict)
{
	struct json_object *array = json_object_new_array();

	for (size_t i = 0; i < verdict->suspects.count; i++)
		json_object_array_add(array, new_text(verdict->suspects.frames[i]->name));
	return array;
}

static struct json_object *new_chain(const struct verdict *verdict)
{
	struct json_object *array = json_object_new_array();

	for (size_t i = 0; i < verdict->nr_steps; i++) {
		const struct step *step = &verdict->chain[i];
		struct json_object *object = json_object_new_object();

		add(object, "cpu", new_number(step->cpu));
		add(object, "pid", new_number(step->pid));
		add(object, "function", new_text(name_of(step->function)));
		add(object, "waits_for", new_text(step->waits_for));
		add(object, "evidence", new_text(step->evidence));
		json_object_array_add(array, object);
	}
	return array;
}

static struct json_object *new_tasks(const struct verdict *verdict)
{
	struct json_object *array = json_object_new_array();

	for (; verdict; verdict = verdict->next) {
		if (verdict->incident->kind == NW_LOG_HUNG &&
		    verdict->incident->dump->pid != UNKNOWN)
			json_object_array_add(array, new_number(verdict->incident->dump->pid));
	}
	return array;
}

struct json_object *verdict_json(struct printer *printer, const struct verdict *verdict,
				 const struct summary *summary)
{
	const struct incident *incident = verdict->incident;
	const struct dump *dump = incident->dump;
	unsigned long base = printer->count - verdict->number;
	struct json_object *object = json_object_new_object();

	add(object, "kind", new_text(kind_words[incident->kind].name));
	add(object, "cpu", new_number(incident->cpu));
	add(object, "function", new_text(name_of(verdict->function)));
	add(object, "role", new_text(summary->role));
	add(object, "culprit", new_text(name_of(verdict->culprit)));
	add(object, "signature", new_text(summary->signature));
	add(object, "advice", new_text(summary->advice));
	add(object, "symptom", new_text(nw_symptom_name(verdict->symptom)));
	add(object, "cause", new_text(summary->cause));
	add(object, "culprit_cpu", new_number(verdict->culprit_cpu));
	add(object, "culprit_pid", new_number(verdict->culprit_pid));
	add(object, "confidence", new_text(confidence_name(verdict->confidence)));
	add(object, "evidence", new_text(summary->evidence));
	add(object, "suspects", new_suspects(verdict));
	add(object, "chain", new_chain(verdict));
	add(object, "victims", new_cpus(&summary->victims));
	add(object, "tasks", new_tasks(incident->kind == NW_LOG_HUNG ? verdict : NULL));
	add(object, "same_as", verdict->first == verdict ? NULL :
	    new_number((long long)base + (long long)verdict->first->number));
	add(object, "partial", json_object_new_boolean(verdict->partial));
	add(object, "pid", new_number(dump->pid));
	add(object, "comm", new_text(dump->pid == UNKNOWN ? NULL : dump->comm));
	add(object, "duration_ms", new_number(incident->ms));
	add(object, "recovered", json_object_new_boolean(incident->ended_before > 0));
	add(object, "reports", new_number(incident->reports));
	add(object, "host", new_text(incident->at.host));
	add(object, "file", new_text(incident->at.file));
	add(object, "line", new_number((long long)incident->at.line));
	add(object, "stack", new_stack(printer, &dump->stack));
	add(object, "culprit_stack",
	    verdict->culprit_dump ? new_stack(printer, &verdict->culprit_dump->stack) : NULL);
	return object;
}

void print_as_json(struct printer *printer, const struct verdict *verdict,
		   const struct summary *summary)
{
	struct json_object *object = verdict_json(printer, verdict, summary);

	fputs(printer->count ? ",\n" : "{\"incidents\": [\n", printer->to);
	fputs(json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE), printer->to);
	json_object_put(object);
}

void print_end_of_json(struct printer *printer, size_t kept)
{
	FILE *to = printer->to;

	fputs(printer->count ? "\n]" : "{\"incidents\": []", to);
	for (size_t i = 0; i < kept; i++) {
		const struct crash *crash = &printer->crashes[i];
		struct json_object *object = json_object_new_object();

		add(object, "what", new_text(crash->reason ? "panic" : "oops"));
		add(object, "function", new_text(crash->function.name));
		add(object, "reason", new_text(crash->reason));
		add(object, "host", new_text(crash->at.host));
		add(object, "file", new_text(crash->at.file));
		add(object, "line", new_number((long long)crash->at.line));
		fputs(i ? ",\n" : ", \"crashes\": [\n", to);
		fputs(json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE), to);
		json_object_put(object);
	}
	if (kept)
		fprintf(to, "\n], \"more_crashes\": %zu", printer->nr_crashes - kept);
	fputs("}\n", to);
}
