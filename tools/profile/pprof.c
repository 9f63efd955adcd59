// SPDX-License-Identifier: GPL-2.0
/*
 * pprof's format: one protocol buffer, compressed with gzip.
 *
 * Messages of one type that follow each other read as one, with their lists
 * joined. So each item is written as a Profile of its own, and the whole is
 * never in memory.
 */
#include <stdlib.h>
#include <string.h>

#include "counts.h"
#include "gzip.h"
#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/text.h"
#include "pprof.h"
#include "pprof.pb-c.h"
#include "summary.h"

#define MAX_LABELS (3 + NMIWATCH_MAX_COUNTERS)

enum { LABEL_TASK, LABEL_CONTEXT, LABEL_IRQS, LABEL_EVENT, LABEL_MISSED, NR_LABELS };

/* The numbers are indices into the strings that have been written. */
struct writer {
	ProtobufCBuffer buffer;		/* first, for append() */
	struct gzip *gzip;
	int64_t nr_strings;
	int64_t keys[NR_LABELS], contexts[NR_CONTEXTS], irqs_on, irqs_off;
	int64_t *measures;		/* the name of each of a sample's values */
	size_t nr_measures;

	/* For the profile that is being written, which may follow others. */
	size_t first_counter;		/* among the values */
	uint64_t nr_functions, nr_mappings;
};

static void append(ProtobufCBuffer *buffer, size_t size, const uint8_t *data)
{
	gzip_write(((struct writer *)buffer)->gzip, data, size);
}

/* Writes a Profile that has only @item, in its list @list. */
#define put_item(writer, list, item)						\
	do {									\
		Pprof__Profile part = PPROF__PROFILE__INIT;			\
		typeof(item) items[] = { (item) };				\
										\
		part.n_##list = 1;						\
		part.list = items;						\
		pprof__profile__pack_to_buffer(&part, &(writer)->buffer);	\
	} while (0)

/* The format wants UTF-8, and pprof prints what it gets to a terminal. */
static int64_t put_string(struct writer *writer, const char *raw)
{
	char *text = escape(raw, "");

	put_item(writer, strings, text);
	free(text);
	return writer->nr_strings++;
}

static Pprof__Measure put_measure(struct writer *writer, const char *name, const char *unit)
{
	Pprof__Measure measure = PPROF__MEASURE__INIT;

	measure.name = put_string(writer, name);
	measure.unit = put_string(writer, unit);
	put_item(writer, measures, &measure);
	writer->measures = grow(writer->measures, writer->nr_measures, sizeof(int64_t));
	writer->measures[writer->nr_measures++] = measure.name;
	return measure;
}

/* Frees @text, which may be NULL. */
static void put_comment(struct writer *writer, char *text)
{
	if (text)
		put_item(writer, comments, put_string(writer, text));
	free(text);
}

static void put_description(struct writer *writer, const struct profile *profile)
{
	put_comment(writer, profile_summary(profile));
	put_comment(writer, profile_caveat(profile));
	for (size_t i = 0; i < profile->counters.count; i++) {
		const struct event *event = &profile->counters.list[i];

		put_measure(writer, event->name,
			    event_is_clock(&event->attr) ? "nanoseconds" : "count");
		put_comment(writer, counts_caveat(profile, i));
	}
}

static void put_header(struct writer *writer, const struct profile *const *profiles, size_t count)
{
	Pprof__Profile header = PPROF__PROFILE__INIT;
	const struct profile *profile = *profiles;
	Pprof__Measure time;

	put_string(writer, "");
	put_measure(writer, "samples", "count");
	if (!profile_is_of_event(profile)) {
		time = put_measure(writer, "cpu", "nanoseconds");
		header.period_measure = &time;
		header.period = profile->hz ? (int64_t)(NSEC_PER_SEC / profile->hz) : 0;
	}
	writer->first_counter = writer->nr_measures;
	for (size_t i = 0; i < count; i++)
		put_description(writer, profiles[i]);
	header.start_ns = (int64_t)profile->start_ns;
	header.duration_ns = (int64_t)profile->duration_ns;
	header.default_measure = writer->measures[1];
	pprof__profile__pack_to_buffer(&header, &writer->buffer);
}

static void put_label_strings(struct writer *writer)
{
	writer->keys[LABEL_TASK] = put_string(writer, "task");
	writer->keys[LABEL_CONTEXT] = put_string(writer, "context");
	writer->keys[LABEL_IRQS] = put_string(writer, "irqs");
	writer->keys[LABEL_EVENT] = put_string(writer, "event");
	writer->keys[LABEL_MISSED] = put_string(writer, "missed");
	for (int context = 0; context < NR_CONTEXTS; context++)
		writer->contexts[context] = put_string(writer, context_name(context));
	writer->irqs_on = put_string(writer, "on");
	writer->irqs_off = put_string(writer, "off");
}

static void put_mapping(struct writer *writer, const struct function *function, uint64_t id)
{
	Pprof__Mapping mapping = PPROF__MAPPING__INIT;

	mapping.id = id;
	mapping.path = put_string(writer, function->path);
	mapping.build_id = put_string(writer, function->build_id);
	mapping.has_functions = true;
	put_item(writer, mappings, &mapping);
}

/* A function has one location, with the same id. */
static uint64_t id_of(const struct writer *writer, const struct function *function)
{
	return writer->nr_functions + function->index + 1;
}

static void put_function(struct writer *writer, const struct function *ours, uint64_t mapping_id)
{
	Pprof__Function function = PPROF__FUNCTION__INIT;
	Pprof__Location location = PPROF__LOCATION__INIT;
	Pprof__Line line = PPROF__LINE__INIT, *lines[] = { &line };

	function.id = id_of(writer, ours);
	function.name = put_string(writer, ours->name);
	put_item(writer, functions, &function);
	line.function_id = function.id;
	location.id = function.id;
	location.mapping_id = mapping_id;
	location.n_lines = 1;
	location.lines = lines;
	put_item(writer, locations, &location);
}

/* pprof takes the first mapping for the program. Ours is the kernel. */
static int compare_images(const void *left, const void *right)
{
	const struct function *a = *(struct function *const *)left;
	const struct function *b = *(struct function *const *)right;

	return !strcmp(b->image, "vmlinux") - !strcmp(a->image, "vmlinux") ?:
	       strcmp(a->path, b->path) ?: strcmp(a->build_id, b->build_id);
}

static void put_functions(struct writer *writer, const struct profile *profile)
{
	struct function **sorted = xcalloc(profile->nr_functions, sizeof(void *));

	for (size_t i = 0; i < profile->nr_functions; i++)
		sorted[i] = profile->functions[i];
	qsort(sorted, profile->nr_functions, sizeof(void *), compare_images);
	for (size_t i = 0; i < profile->nr_functions; i++) {
		if (!i || compare_images(&sorted[i - 1], &sorted[i]))
			put_mapping(writer, sorted[i], ++writer->nr_mappings);
		put_function(writer, sorted[i], writer->nr_mappings);
	}
	free(sorted);
}

static void add_label(const struct writer *writer, Pprof__Sample *sample, int key, int64_t text)
{
	Pprof__Label *label = sample->labels[sample->n_labels++];

	pprof__label__init(label);
	label->key = writer->keys[key];
	label->text = text;
}

static void put_sample(struct writer *writer, const struct profile *profile,
		       const struct stack *stack, int64_t task)
{
	const int64_t *counter_names = writer->measures + writer->first_counter;
	Pprof__Label labels[MAX_LABELS], *label_list[MAX_LABELS];
	Pprof__Sample sample = PPROF__SAMPLE__INIT;
	uint64_t ids[MAX_DEPTH];

	for (size_t i = 0; i < stack->depth; i++)
		ids[i] = id_of(writer, stack->frames[i]);
	for (size_t i = 0; i < MAX_LABELS; i++)
		label_list[i] = &labels[i];
	sample.n_location_ids = stack->depth;
	sample.location_ids = ids;
	sample.labels = label_list;
	sample.n_values = writer->nr_measures;
	sample.values = xcalloc(sample.n_values, sizeof(*sample.values));
	sample.values[0] = (int64_t)stack->count;
	add_label(writer, &sample, LABEL_TASK, task);
	if (profile_is_of_event(profile)) {
		add_label(writer, &sample, LABEL_EVENT, *counter_names);
	} else {
		sample.values[1] = (int64_t)stack->weight_ns;
		add_label(writer, &sample, LABEL_CONTEXT, writer->contexts[stack->context]);
		add_label(writer, &sample, LABEL_IRQS,
			  stack->masked ? writer->irqs_off : writer->irqs_on);
	}
	for (size_t i = 0; i < profile->counters.count; i++) {
		sample.values[writer->first_counter + i] = (int64_t)stack->deltas[i];
		if (stack->missed >> i & 1)
			add_label(writer, &sample, LABEL_MISSED, counter_names[i]);
	}
	put_item(writer, samples, &sample);
	free(sample.values);
}

static void put_profile(struct writer *writer, const struct profile *profile)
{
	int64_t task = 0;

	put_functions(writer, profile);
	for (size_t i = 0; i < profile->nr_stacks; i++) {
		const struct stack *stack = profile->stacks[i];

		if (!i || strcmp(stack->comm, profile->stacks[i - 1]->comm) != 0)
			task = put_string(writer, *stack->comm ? stack->comm : "[unnamed]");
		put_sample(writer, profile, stack, task);
	}
	writer->nr_functions += profile->nr_functions;
	writer->first_counter += profile->counters.count;
}

void format_pprof_several(FILE *to, const struct profile *const *profiles, size_t count)
{
	struct writer writer = { .buffer.append = append, .gzip = gzip_open(to) };

	put_header(&writer, profiles, count);
	put_label_strings(&writer);
	for (size_t i = 0; i < count; i++)
		put_profile(&writer, profiles[i]);
	gzip_close(writer.gzip);
	free(writer.measures);
}

void format_pprof(FILE *to, const struct profile *profile)
{
	format_pprof_several(to, &profile, 1);
}
