/* SPDX-License-Identifier: GPL-2.0 */
/* Which bank a new boot takes. A plain function, also compiled on the host. */
#ifndef NW_FLIGHT_CHOICE_H
#define NW_FLIGHT_CHOICE_H

#include "flight_format.h"

enum nw_worth {
	NW_WORTH_NOTHING,	/* there is no record */
	NW_WORTH_SAVED,
	NW_WORTH_CLEAN,		/* its boot was shut down, or the module unloaded */
	NW_WORTH_UNCLEAN,
	NW_WORTH_CAUSE,		/* and it has an incident or a panic */
	NW_WORTH_LATEST,	/* whatever it has, "nmiwatch last" needs it */
};

struct nw_bank_worth {
	enum nw_worth worth;
	__u64 sequence;
};

/*
 * The oldest of least worth. But in a run of resets with nothing saved, the first may have set off
 * the others, and the latest are what somebody is looking into. Then it is the second oldest.
 */
static inline unsigned int nw_choose_bank(const struct nw_bank_worth *banks)
{
	unsigned int first = 0, second = NW_FLIGHT_BANKS;

	for (unsigned int i = 1; i < NW_FLIGHT_BANKS; i++) {
		if (banks[i].worth < banks[first].worth ||
		    (banks[i].worth == banks[first].worth &&
		     banks[i].sequence < banks[first].sequence))
			first = i;
	}
	for (unsigned int i = 0; i < NW_FLIGHT_BANKS; i++) {
		if (i != first && banks[i].worth == banks[first].worth &&
		    (second == NW_FLIGHT_BANKS || banks[i].sequence < banks[second].sequence))
			second = i;
	}
	return banks[first].worth >= NW_WORTH_UNCLEAN && second < NW_FLIGHT_BANKS ? second : first;
}

#endif
