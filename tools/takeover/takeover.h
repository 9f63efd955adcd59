/* SPDX-License-Identifier: GPL-2.0 */
/* Taking over from the kernel's detector, and giving back. Both print what they change. */
#ifndef TAKEOVER_TAKEOVER_H
#define TAKEOVER_TAKEOVER_H

#include "state.h"

/**
 * struct takeover - what one round leaves to the next
 * @max_bad_rounds: for how many rounds coverage may be poor before the kernel's detector is back on
 * @bad_rounds: for how many it has been
 * @failures: selftests that have failed in a row
 * @retry_ns: a selftest that failed is not tried again before this
 * @losses: what was last said not to be carried over
 * @gave_up: the last round left the kernel's detector in charge
 * @result: the last thing said of how it went, which is not said twice
 * @status: the exit status that goes with it
 */
struct takeover {
	unsigned int max_bad_rounds, bad_rounds, failures;
	uint64_t retry_ns;
	char *losses;
	bool gave_up;
	char *result;
	int status;
};

/* Before a takeover or a release: picks up after one that was killed. */
void takeover_recover(struct state *state);

/* One round: brings the module in line with the kernel's settings as they are now. */
void takeover_round(struct takeover *takeover, struct state *state);

/* After an error: unloads the module that takeover loaded, unless it is the only detector. */
void takeover_abandon(struct state *state);

/* Returns the exit status. */
int takeover_release(struct state *state);

#endif
