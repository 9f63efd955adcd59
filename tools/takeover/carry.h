/* SPDX-License-Identifier: GPL-2.0 */
/* Setting the module's knobs from the kernel's, around those that the operator has set. */
#ifndef TAKEOVER_CARRY_H
#define TAKEOVER_CARRY_H

#include "kernel.h"
#include "state.h"

/*
 * Sets @knob and says so, unless it is the operator's or @value is NULL. Either way, a change of
 * its setting in a file takes effect. True if the knob has changed.
 */
bool carry_over(struct state *state, enum knob knob, const char *value, const char *origin);

/* All but the switches: KNOB_ON, KNOB_PANIC and KNOB_SHADOW. True if the mask changed. */
bool carry_over_settings(struct state *state, const struct kernel_settings *kernel);

/* If @knob is off because of how the module was loaded, gives it its configured or usual value. */
void turn_on_after_profile(enum knob knob);

/* What @knob would be after carry_over() with @value, to free. NULL if a dry run cannot tell. */
char *would_be(struct state *state, enum knob knob, const char *value);
bool would_be_on(struct state *state, enum knob knob, const char *value);

/* Gives @knob its value from before the takeover, unless the operator has set it since. */
void restore_knob(struct state *state, enum knob knob);

#endif
