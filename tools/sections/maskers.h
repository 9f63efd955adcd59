/* SPDX-License-Identifier: GPL-2.0 */
/* A profile's masked time, by the function that turned interrupts off. */
#ifndef SECTIONS_MASKERS_H
#define SECTIONS_MASKERS_H

#include "symbols/names.h"

struct maskers;

/* For a session with NMIWATCH_SETUP_ENDS, whose samples are named into @profile. */
struct maskers *maskers_open(struct names *names, struct profile *profile);

/* Give it each masked sample and each record. */
void maskers_add_sample(struct maskers *maskers, unsigned int cpu,
			const struct nmiwatch_sample *sample);
section_record_fn maskers_add_record;

/* Frees @maskers. The result is finished, and its stacks begin at those functions. */
struct profile maskers_close(struct maskers *maskers);

#endif
