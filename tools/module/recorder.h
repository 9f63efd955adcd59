/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the flight recorder runs. This needs no root. */
#ifndef MODULE_RECORDER_H
#define MODULE_RECORDER_H

#include <stdbool.h>
#include <stdint.h>

/* The numbers hold if it is @on. @refusal, for the caller to free, is why it has no memory. */
struct recorder_state {
	bool on;
	uint64_t bytes, sequence;
	char *refusal;
};

/* All zero if the module is not loaded, or has no recorder. */
void recorder_state_read(struct recorder_state *state);

/* Whether the kernel's command line or modprobe.d gives the module memory for it. */
bool recorder_is_asked_for(void);

#endif
