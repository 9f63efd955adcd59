/* SPDX-License-Identifier: GPL-2.0 */
/* Sections, added up by their kind and function. */
#ifndef LATENCY_RANKING_H
#define LATENCY_RANKING_H

#include "lib/cpulist.h"
#include "measure.h"
#include "sections/blame.h"

/**
 * struct entry - all sections of one kind and function
 * @kind: which
 * @blame: of the worst, but without its sample
 * @worst: its measure
 * @task: its task
 * @is_open: it had not ended
 * @count: how many
 * @total_ns: their lengths together
 * @most_ns: the longest that any of them can have been
 * @cpus: where they were
 */
struct entry {
	enum nmiwatch_section_kind kind;
	struct blame blame;
	struct measure worst;
	struct nmiwatch_task task;
	bool is_open;
	uint64_t count, total_ns, most_ns;
	struct cpulist cpus;
};

/**
 * struct ranking - an empty one is all zeros
 * @entries: sorted by ranking_sort()
 * @count: how many
 * @delays: how often time was charged to no code
 * @delayed_ns: how much
 * @longest_delay_ns: the most at once
 */
struct ranking {
	struct entry **entries;
	size_t count, delays;
	uint64_t delayed_ns, longest_delay_ns;
};

void ranking_add(struct ranking *ranking, const struct section *section, const struct blame *blame,
		 const struct measure *measure);
void ranking_add_delay(struct ranking *ranking, uint64_t ns);

/* Worst first. */
void ranking_sort(struct ranking *ranking);
void ranking_free(struct ranking *ranking);

#endif
