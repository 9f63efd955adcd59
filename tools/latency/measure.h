/* SPDX-License-Identifier: GPL-2.0 */
/* How long a section was, and how much of that was not the code's. */
#ifndef LATENCY_MEASURE_H
#define LATENCY_MEASURE_H

#include "sections/section.h"

/**
 * struct delay - a time for which a CPU's timer was kept waiting
 * @when: from the earliest that it can have begun, to its end
 * @masked: there is a sign that code did it
 * @stolen_ns: how much of it is charged to no code; set once it has been measured
 * @charged_ns: likewise, the rest
 */
struct delay {
	struct interval when;
	bool masked;
	uint64_t stolen_ns, charged_ns;
};

/* One CPU's latest, in order of time. @masked_since_ns is for one that goes on, or zero. */
struct delays {
	struct delay *list;
	size_t count;
	uint64_t masked_since_ns;
};

/**
 * struct measure - of one section
 * @length_ns: without @stolen_ns
 * @uncertainty_ns: either way
 * @stolen_ns: the time in it in which its CPU did not run, as far as can be told
 * @is_real: there is enough to show that it is a section, and no mere delay
 * @unconfirmed: for part of it nothing shows that the CPU was running
 */
struct measure {
	uint64_t length_ns, uncertainty_ns, stolen_ns;
	bool is_real, unconfirmed;
};

/* As soon as a section of kind NMIWATCH_SECTION_IRQS_OFF has ended. */
void delays_add(struct delays *delays, const struct section *section);

/* Whether that one can be measured only once its buddy's delays are known. */
bool measure_needs_buddy(const struct section *section);

/* Each CPU's in the order of their ends. @own is of its CPU. */
struct measure measure_irqs_off(const struct section *section, struct delays *own,
				const struct delays *buddy, bool may_halt);
struct measure measure_nosched(const struct section *section, const struct delays *own);

#endif
