/* SPDX-License-Identifier: GPL-2.0 */
/* One section, put together from the module's records. Nothing in it is named yet. */
#ifndef SECTIONS_SECTION_H
#define SECTIONS_SECTION_H

#include <stdbool.h>
#include <stdint.h>

#include "nmiwatch_section.h"

#define MAX_LOOKS	64

/* A CPU that runs gets an NMI within this many periods. */
#define GAP_PERIODS	3

struct interval {
	uint64_t from_ns, to_ns;
};

/**
 * struct section - an empty one is all zeros
 * @kind: which
 * @cpu: where
 * @buddy: of that CPU
 * @flags: NMIWATCH_SECTION_* bits, of its last record
 * @pulse_ns: the longest of its records'
 * @start: it began in here
 * @end: and ended in here. If it has not ended, both are its last look.
 * @looks: kernel stacks, in order of time. Their weights add up to the time in which it was seen.
 * @nr_looks: how many
 * @stride: how many of the module's looks each of them stands for
 * @skipped: how many of those have come since the last was kept
 * @unmask: where interrupts came on, or NULL
 * @callees: of that, as in struct nmiwatch_section
 * @gaps: the times of over GAP_PERIODS between two looks
 * @nr_gaps: how many
 */
struct section {
	enum nmiwatch_section_kind kind;
	unsigned int cpu, buddy, flags;
	uint64_t pulse_ns;
	struct interval start, end;
	struct nmiwatch_sample *looks[MAX_LOOKS];
	size_t nr_looks, stride, skipped;
	struct nmiwatch_sample *unmask;
	uint64_t callees[NMIWATCH_NR_CALLEES];
	struct interval *gaps;
	size_t nr_gaps;
};

static inline uint64_t interval_ns(struct interval interval)
{
	return interval.to_ns > interval.from_ns ? interval.to_ns - interval.from_ns : 0;
}

static inline bool section_has_ended(const struct section *section)
{
	return section->flags & NMIWATCH_SECTION_ENDED;
}

/* Copies the kernel's part of @sample. */
void section_add_look(struct section *section, const struct nmiwatch_sample *sample);

void section_add_record(struct section *section, const struct nmiwatch_section *record);

/* Leaves it empty. */
void section_clear(struct section *section);

#endif
