// SPDX-License-Identifier: GPL-2.0
/* The reader of the flight recorder's format. Nothing without a good seal gets past it. */
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/cpulist.h"
#include "record.h"

#define SAMPLE_HEAD offsetof(struct nw_flight_sample, frames)

_Static_assert(offsetof(struct nw_flight_bank, samples) == 155136 &&
	       sizeof(struct nw_flight_sample) == 256, "a new layout needs a new version");

/* Its size, if that is @least or more. Zero if it is empty; or damaged, which is counted. */
static size_t check(struct record *record, const void *at, size_t least, size_t room)
{
	const struct nw_flight_seal *seal = at;
	size_t offset = (const char *)at - (const char *)record->header;
	bool whole = nw_flight_is_whole(at, room, record->header->id, offset);

	if (whole && seal->bytes >= least)
		return seal->bytes;
	record->damaged += !whole || seal->bytes != sizeof(*seal);
	return 0;
}

static bool is_whole(struct record *record, const void *at, size_t size)
{
	return check(record, at, size, size);
}

/* NULL unless it has text that ends. */
static const char *text_of(struct record *record, const struct nw_flight_text *head, size_t room)
{
	size_t bytes = check(record, head, sizeof(*head) + 1, sizeof(*head) + room);
	const char *text = (const char *)(head + 1);

	if (bytes && memchr(text, '\0', bytes - sizeof(*head)))
		return text;
	record->damaged += !!bytes;
	return NULL;
}

static void note_time(struct record *record, uint64_t time_ns, uint64_t epoch_ns)
{
	if (time_ns < record->end_ns)
		return;
	record->end_ns = time_ns;
	record->epoch_ns = epoch_ns;
}

static bool is_printable(const char *text)
{
	while (*text == '\n' || (*text >= ' ' && *text <= '~'))
		text++;
	return !*text;
}

static struct record_text *add_text(struct record *record, const struct nw_flight_text *head,
				    const char *text)
{
	struct record_text *to = &record->texts[record->nr_texts];

	if (!is_printable(text)) {
		record->damaged++;
		return NULL;
	}
	record->nr_texts++;
	to->time_ns = head->time_ns;
	incidents_parse(&to->incidents, xstrdup(text));
	note_time(record, head->time_ns, record->epoch_ns);
	return to;
}

/* Without its end, a verdict could pass for one that went on. */
static void read_verdict(struct record *record, const struct nw_flight_verdict *verdict)
{
	const char *text = text_of(record, &verdict->head, sizeof(verdict->text));
	size_t damaged = record->damaged;
	bool ended = is_whole(record, &verdict->end, sizeof(verdict->end));
	struct record_text *to;

	if (!text || record->damaged > damaged)
		return;
	to = add_text(record, &verdict->head, text);
	if (!to)
		return;
	to->logged = true;
	for (size_t i = 0; ended && i < to->incidents.count; i++) {
		to->incidents.list[i].ended = true;
		to->incidents.list[i].length_us = verdict->end.length_ns / 1000;
	}
}

static void read_ongoing(struct record *record, const struct nw_flight_ongoing *pair)
{
	const char *one = text_of(record, &pair[0].head, sizeof(pair->text));
	const char *other = text_of(record, &pair[1].head, sizeof(pair->text));

	if (other && (!one || pair[1].head.time_ns > pair[0].head.time_ns))
		add_text(record, &pair[1].head, other);
	else if (one)
		add_text(record, &pair[0].head, one);
}

static int compare_samples(const void *left, const void *right)
{
	const struct nw_flight_sample *a = *(void *const *)left, *b = *(void *const *)right;

	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static void read_ring(struct record *record, struct record_cpu *cpu,
		      const struct nw_flight_sample *ring)
{
	size_t damaged = record->damaged, slots = record->header->nr_samples;

	cpu->samples = xcalloc(slots, sizeof(void *));
	for (const struct nw_flight_sample *at = ring; at < ring + slots; at++) {
		size_t bytes = check(record, at, SAMPLE_HEAD, sizeof(*at));

		if (!bytes)
			continue;
		if (at->state >= NW_CPU_STATES ||
		    bytes != SAMPLE_HEAD + at->nr_frames * sizeof(*at->frames)) {
			record->damaged++;
			continue;
		}
		cpu->samples[cpu->count++] = at;
		note_time(record, at->time_ns, at->epoch_ns);
	}
	qsort(cpu->samples, cpu->count, sizeof(void *), compare_samples);
	cpu->damaged = record->damaged > damaged;
}

/* Every bank gets one as it is begun. */
static void read_ending(struct record *record, const struct nw_flight_ending *ending)
{
	size_t damaged = record->damaged;

	if (!is_whole(record, ending, sizeof(*ending)) || ending->phase >= NW_PHASES) {
		record->damaged = damaged + 1;
		return;
	}
	record->ending = ending;
	note_time(record, ending->time_ns, ending->epoch_ns);
}

static bool fits(const struct nw_flight_header *header, size_t bytes)
{
	return bytes >= sizeof(struct nw_flight_bank) && header->nr_cpus <= MAX_CPUS &&
	       header->nr_samples && header->nr_cpus &&
	       (uint64_t)header->nr_cpus * header->nr_samples <=
	       (bytes - sizeof(struct nw_flight_bank)) / sizeof(struct nw_flight_sample);
}

bool record_parse(struct record *record, const void *bytes_at, size_t bytes)
{
	const struct nw_flight_bank *bank = bytes_at;
	const struct nw_flight_header *header = &bank->header;

	*record = (struct record) {};
	if (bytes < offsetof(struct nw_flight_bank, ending) || !nw_flight_is_header(header) ||
	    (header->version == NW_FLIGHT_VERSION && !fits(header, bytes)))
		return false;
	record->header = header;
	if (is_whole(record, &bank->fate, sizeof(bank->fate)))
		record->saved_by = bank->fate.saved_by;
	/* It is no part of what that boot wrote. */
	record->damaged = 0;
	record->readable = header->version == NW_FLIGHT_VERSION;
	if (!record->readable)
		return true;

	record->epoch_ns = header->epoch_ns;
	read_ending(record, &bank->ending);
	for (size_t i = 0; i < NW_FLIGHT_MODULES; i++) {
		if (is_whole(record, &bank->modules[i], sizeof(*bank->modules)))
			record->modules[record->nr_modules++] = &bank->modules[i];
	}
	record->nr_cpus = header->nr_cpus;
	record->cpus = xcalloc(record->nr_cpus, sizeof(*record->cpus));
	for (size_t i = 0; i < record->nr_cpus; i++)
		read_ring(record, &record->cpus[i], bank->samples + i * header->nr_samples);
	for (size_t i = 0; i < NW_FLIGHT_VERDICTS; i++)
		read_verdict(record, &bank->verdicts[i]);
	read_ongoing(record, bank->ongoing);
	record->log = text_of(record, &bank->log.head, sizeof(bank->log.text));
	return true;
}

void record_free(struct record *record)
{
	for (size_t i = 0; i < record->nr_texts; i++)
		incidents_free(&record->texts[i].incidents);
	for (size_t i = 0; i < record->nr_cpus; i++)
		free(record->cpus[i].samples);
	free(record->cpus);
}
