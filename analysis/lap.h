/* SPDX-License-Identifier: GPL-2.0 */
/* Goes round a loop on paper, to see what keeps it going. */
#ifndef NW_ANALYSIS_LAP_H
#define NW_ANALYSIS_LAP_H

#include "explore.h"
#include "level.h"

/**
 * struct nw_laps - what going round found
 * @shape: of the loop
 * @exits: what the branches that can leave it come from
 * @odd: those words among them of which only the lowest bit counts
 * @loads: how often a lap reads each word
 * @state: scratch
 */
struct nw_laps {
	struct nw_loop_shape shape;
	u32 exits;
	u32 odd;
	u8 loads[NW_MAX_WORDS];
	struct nw_paper state;
};

/* Fills in @level but for where it is and its polls. @from is at the explorer's origin. */
void nw_run_laps(struct nw_explorer *explorer, struct nw_laps *laps, const struct nw_paper *from,
		 struct nw_level *level);

/* Once the ways out have been explored too: what follows a poll shows what kind it is. */
void nw_find_polls(const struct nw_emulator *emulator, const struct nw_laps *laps,
		   struct nw_poll *polls);

#endif
