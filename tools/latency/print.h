/* SPDX-License-Identifier: GPL-2.0 */
/* What nmiwatch latency has found, as text or as JSON. */
#ifndef LATENCY_PRINT_H
#define LATENCY_PRINT_H

#include "ranking.h"

#define MAX_NOTES 8

/**
 * struct findings - of one run
 * @ranking: sorted
 * @min_ns: the shortest section that was asked for
 * @duration_ns: how long it ran
 * @hz: pulses a second on each CPU, as it began
 * @cost_percent: at that rate, of a busy CPU's time
 * @notes: what it could not see, or not as well as it should
 * @nr_notes: how many
 */
struct findings {
	const struct ranking *ranking;
	uint64_t min_ns, duration_ns;
	unsigned int hz;
	double cost_percent;
	char *notes[MAX_NOTES];
	size_t nr_notes;
};

struct length_text {
	char text[24];
};

/* Such as "310 us" or "1.25 s". */
struct length_text length_text(uint64_t ns);

void findings_print(FILE *to, const struct findings *findings);
void findings_print_json(FILE *to, const struct findings *findings);

#endif
