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
	uint64_t nr_sites, nr_mappings;
	struct hash_table texts;	/* by the address of the profile's copy */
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

/* A text that many sites share. */
struct known_text {
	const char *raw;
	int64_t index;
};

static bool is_text_at(const void *item, const void *raw)
{
	return ((const struct known_text *)item)->raw == raw;
}

static int64_t put_string_once(struct writer *writer, const char *raw)
{
	uint64_t hash = hash_word(0, (uintptr_t)raw);
	struct known_text *known = hash_find(&writer->texts, hash, raw, is_text_at);

	if (!known) {
		known = xcalloc(1, sizeof(*known));
		*known = (struct known_text) { raw, put_string(writer, raw) };
		hash_add(&writer->texts, hash, known);
	}
	return known->index;
}

/* For the @count @sites of one image. */
static void put_mapping(struct writer *writer, const struct site *const *sites, size_t count)
{
	Pprof__Mapping mapping = PPROF__MAPPING__INIT;

	mapping.id = ++writer->nr_mappings;
	mapping.path = put_string(writer, sites[0]->function->path);
	mapping.build_id = put_string(writer, sites[0]->function->build_id);
	mapping.has_functions = true;
	for (size_t i = 0; i < count; i++)
		mapping.has_lines |= sites[i]->file || sites[i]->host;
	mapping.has_files = mapping.has_lines;
	mapping.has_inlined_frames = mapping.has_lines;
	put_item(writer, mappings, &mapping);
}

/* pprof's functions have a file, and one of ours can be in several. So each site has its own. */
static uint64_t id_of(const struct writer *writer, const struct site *site)
{
	return writer->nr_sites + site->index + 1;
}

static void put_function(struct writer *writer, const struct site *site)
{
	Pprof__Function function = PPROF__FUNCTION__INIT;

	function.id = id_of(writer, site);
	function.name = put_string_once(writer, site->function->name);
	function.file = site->file ? put_string_once(writer, site->file) : 0;
	put_item(writer, functions, &function);
}

static void put_location(struct writer *writer, const struct site *site)
{
	Pprof__Line lines[MAX_DEPTH], *line_list[MAX_DEPTH];
	Pprof__Location location = PPROF__LOCATION__INIT;

	location.id = id_of(writer, site);
	location.mapping_id = writer->nr_mappings;
	location.lines = line_list;
	for (; site; site = site->host) {
		Pprof__Line *line = &lines[location.n_lines];

		pprof__line__init(line);
		line->function_id = id_of(writer, site);
		line->number = site->line;
		line_list[location.n_lines++] = line;
	}
	put_item(writer, locations, &location);
}

/* pprof takes the first mapping for the program. Ours is the kernel. */
static int compare_images(const void *left, const void *right)
{
	const struct function *a = (*(const struct site *const *)left)->function;
	const struct function *b = (*(const struct site *const *)right)->function;

	return !strcmp(b->image, "vmlinux") - !strcmp(a->image, "vmlinux") ?:
	       strcmp(a->path, b->path) ?: strcmp(a->build_id, b->build_id);
}

/* Writes the functions of the sites that stacks have, and lists those sites. Returns how many. */
static size_t put_functions(struct writer *writer, const struct profile *profile,
			    const struct site **used)
{
	struct { bool listed, written; } *seen = xcalloc(profile->nr_sites, sizeof(*seen));
	size_t count = 0;

	for (size_t i = 0; i < profile->nr_stacks; i++) {
		for (size_t j = 0; j < profile->stacks[i]->nr_sites; j++) {
			const struct site *site = profile->stacks[i]->sites[j];

			if (!seen[site->index].listed)
				used[count++] = site;
			seen[site->index].listed = true;
			for (; site && !seen[site->index].written; site = site->host) {
				put_function(writer, site);
				seen[site->index].written = true;
			}
		}
	}
	free(seen);
	return count;
}

static void put_sites(struct writer *writer, const struct profile *profile)
{
	const struct site **used = xcalloc(profile->nr_sites, sizeof(void *));
	size_t count = put_functions(writer, profile, used);

	qsort(used, count, sizeof(void *), compare_images);
	for (size_t first = 0, end = 0; first < count;) {
		while (end < count && !compare_images(&used[first], &used[end]))
			end++;
		put_mapping(writer, used + first, end - first);
		while (first < end)
			put_location(writer, used[first++]);
	}
	free(used);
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

	for (size_t i = 0; i < stack->nr_sites; i++)
		ids[i] = id_of(writer, stack->sites[i]);
	for (size_t i = 0; i < MAX_LABELS; i++)
		label_list[i] = &labels[i];
	sample.n_location_ids = stack->nr_sites;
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

	put_sites(writer, profile);
	for (size_t i = 0; i < profile->nr_stacks; i++) {
		const struct stack *stack = profile->stacks[i];

		if (!i || strcmp(stack->comm, profile->stacks[i - 1]->comm) != 0)
			task = put_string(writer, *stack->comm ? stack->comm : "[unnamed]");
		put_sample(writer, profile, stack, task);
	}
	writer->nr_sites += profile->nr_sites;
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
	hash_free(&writer.texts, free);
	free(writer.measures);
}

void format_pprof(FILE *to, const struct profile *profile)
{
	format_pprof_several(to, &profile, 1);
}
