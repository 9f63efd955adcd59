// SPDX-License-Identifier: GPL-2.0
/* Keeps an even choice of a section's looks, however long it lasts. */
#include <stdlib.h>
#include <sys/param.h>

#include "lib/alloc.h"
#include "section.h"

static struct nmiwatch_sample *new_sample(const struct nmiwatch_sample *like, const __u64 *frames)
{
	size_t frame_bytes = like->nr_kernel * sizeof(*frames);
	struct nmiwatch_sample *sample = xcalloc(1, sizeof(*sample) + frame_bytes);

	*sample = *like;
	sample->nr_user = 0;
	memcpy(sample->frames, frames, frame_bytes);
	return sample;
}

static void halve(struct section *section)
{
	for (size_t i = 0; i < MAX_LOOKS / 2; i++) {
		struct nmiwatch_sample *kept = section->looks[2 * i];

		kept->weight_ns += section->looks[2 * i + 1]->weight_ns;
		free(section->looks[2 * i + 1]);
		section->looks[i] = kept;
	}
	section->nr_looks = MAX_LOOKS / 2;
	section->stride *= 2;
}

static void add_look(struct section *section, const struct nmiwatch_sample *like,
		     const __u64 *frames)
{
	if (!section->nr_looks) {
		section->stride = 1;
	} else if (++section->skipped < section->stride) {
		section->looks[section->nr_looks - 1]->weight_ns += like->weight_ns;
		return;
	}
	if (section->nr_looks == MAX_LOOKS)
		halve(section);
	section->skipped = 0;
	section->looks[section->nr_looks++] = new_sample(like, frames);
}

void section_add_look(struct section *section, const struct nmiwatch_sample *sample)
{
	struct nmiwatch_sample like = *sample;

	/* Then it is the user's stack that was cut. */
	if (like.nr_user)
		like.flags &= ~NMIWATCH_SAMPLE_TRUNCATED;
	add_look(section, &like, sample->frames);
}

void section_add_record(struct section *section, const struct nmiwatch_section *record)
{
	uint64_t gap_ns = (uint64_t)GAP_PERIODS * record->pulse_ns;
	struct interval unseen = { record->seen_ns ?: record->by_ns, record->until_ns };
	struct interval since = { section->end.to_ns ?: record->after_ns, record->time_ns };
	struct nmiwatch_sample like = {
		.context = record->context,
		.flags = record->kind == NMIWATCH_SECTION_IRQS_OFF ? NMIWATCH_SAMPLE_MASKED : 0,
		.nr_kernel = record->nr_frames,
		.pid = record->task.pid,
		.tid = record->task.tid,
		.time_ns = record->time_ns,
	};

	if (record->flags & NMIWATCH_SECTION_TRUNCATED)
		like.flags |= NMIWATCH_SAMPLE_TRUNCATED;
	memcpy(like.comm, record->task.comm, sizeof(like.comm) - 1);
	if (record->kind == NMIWATCH_SECTION_IRQS_OFF && interval_ns(unseen) > gap_ns) {
		section->gaps = grow(section->gaps, section->nr_gaps, sizeof(unseen));
		section->gaps[section->nr_gaps++] = unseen;
	}
	/* A look does not stand for what has kept it waiting. */
	if (interval_ns(unseen) > 2ULL * record->timer_ns)
		since.from_ns += interval_ns(unseen) - record->timer_ns;
	like.weight_ns = interval_ns(since) ?: 1;

	section->kind = record->kind;
	section->buddy = record->buddy;
	section->flags = record->flags;
	section->pulse_ns = MAX(MAX(section->pulse_ns, record->pulse_ns), 1);
	section->start = (struct interval) { record->after_ns, record->by_ns };
	section->end = (struct interval) { record->until_ns, record->time_ns };
	if (!section_has_ended(section)) {
		add_look(section, &like, record->frames);
	} else if (record->nr_frames) {
		section->unmask = new_sample(&like, record->frames);
		memcpy(section->callees, record->callees, sizeof(section->callees));
	}
}

void section_clear(struct section *section)
{
	for (size_t i = 0; i < section->nr_looks; i++)
		free(section->looks[i]);
	free(section->unmask);
	free(section->gaps);
	*section = (struct section) {};
}
