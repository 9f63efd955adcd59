// SPDX-License-Identifier: GPL-2.0
/* Holds each CPU's masked samples back until their section has ended, and then charges them. */
#include <stdlib.h>

#include "blame.h"
#include "lib/alloc.h"
#include "maskers.h"

struct pending {
	struct section section;
	uint64_t samples, last_ns;
};

struct maskers {
	struct names *names;
	struct profile *named, result;
	struct pending *cpus[MAX_CPUS];
};

struct maskers *maskers_open(struct names *names, struct profile *profile)
{
	struct maskers *maskers = xcalloc(1, sizeof(*maskers));

	maskers->names = names;
	maskers->named = profile;
	return maskers;
}

void maskers_add_sample(struct maskers *maskers, unsigned int cpu,
			const struct nmiwatch_sample *sample)
{
	if (!maskers->cpus[cpu])
		maskers->cpus[cpu] = xcalloc(1, sizeof(struct pending));
	section_add_look(&maskers->cpus[cpu]->section, sample);
	maskers->cpus[cpu]->samples++;
	maskers->cpus[cpu]->last_ns = sample->time_ns;
}

static void charge(struct maskers *maskers, struct pending *pending)
{
	const struct function *frames[NMIWATCH_MAX_STACK];
	uint64_t weight_ns = 0;
	struct blame blame;
	size_t depth = 0;

	blame_section(&blame, &pending->section, maskers->names, maskers->named);
	if (!blame.function)
		frames[depth++] = profile_function(&maskers->result, "[unknown]", "-", true);
	for (size_t i = blame.first; blame.function && i < blame.depth; i++)
		frames[depth++] = profile_intern(&maskers->result, blame.frames[i]);
	for (size_t i = 0; i < pending->section.nr_looks; i++)
		weight_ns += pending->section.looks[i]->weight_ns;
	profile_add(&maskers->result, "", frames, depth, pending->samples, weight_ns);
	section_clear(&pending->section);
	pending->samples = 0;
}

void maskers_add_record(void *arg, unsigned int cpu, const struct nmiwatch_section *record)
{
	struct maskers *maskers = arg;
	struct pending *pending = maskers->cpus[cpu];

	if (!pending || !pending->samples || !(record->flags & NMIWATCH_SECTION_ENDED))
		return;
	/* Or the samples are of an earlier section, whose end was lost. */
	if (pending->last_ns >= record->after_ns)
		section_add_record(&pending->section, record);
	charge(maskers, pending);
}

struct profile maskers_close(struct maskers *maskers)
{
	struct profile result;

	for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (maskers->cpus[cpu] && maskers->cpus[cpu]->samples)
			charge(maskers, maskers->cpus[cpu]);
		free(maskers->cpus[cpu]);
	}
	profile_finish(&maskers->result);
	result = maskers->result;
	free(maskers);
	return result;
}
