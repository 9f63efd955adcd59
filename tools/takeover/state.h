/* SPDX-License-Identifier: GPL-2.0 */
/* What takeover has changed. It is saved before each change, so that release can follow a crash. */
#ifndef TAKEOVER_STATE_H
#define TAKEOVER_STATE_H

#include <stdbool.h>
#include <stdint.h>

/* In the order in which they are set, so that a panic is never armed with a stale threshold. */
enum knob {
	KNOB_SOURCE, KNOB_PANIC_THRESH, KNOB_THRESH, KNOB_CPUMASK, KNOB_BACKTRACE, KNOB_SYS_INFO,
	KNOB_HUNG_THRESH, KNOB_ON, KNOB_PANIC, KNOB_SHADOW, NR_KNOBS
};

extern const char *const knob_names[NR_KNOBS];

/**
 * struct change - what has become of one knob
 * @before: what release puts back, unless @kept; NULL if takeover has not set the knob
 * @after: what takeover left there; NULL while it is being written
 * @kept: the operator has set it. @after is then what a file has put there, if one has
 * @configured: what the files last said: "=VALUE", "" for nothing, or NULL if that is not known
 */
struct change {
	char *before, *after;
	bool kept;
	char *configured;
};

/**
 * struct state - all that release needs
 * @exists: it was read from its file, or has been saved
 * @dry: nothing is to be changed or saved
 * @instance: the load of the module that @loaded and @knobs are about
 * @loaded: takeover loaded the module
 * @was_loading: it was killed when about to, and did not record how that went
 * @replaced: takeover turned the kernel's detector off
 * @proven: the kernel's mask for which this load has passed the selftest, or NULL
 * @knobs: by enum knob
 */
struct state {
	bool exists, dry;
	uint64_t instance;
	bool loaded, was_loading, replaced;
	char *proven;
	struct change knobs[NR_KNOBS];
};

/* Unless @dry, this holds a lock until state_close(). */
void state_open(struct state *state, bool dry);
void state_save(struct state *state);
void state_delete(struct state *state);
void state_close(struct state *state);

/* Returns false if it has that value already. */
bool state_set_knob(struct state *state, enum knob knob, const char *value);

/* Whether @value is not what takeover left in the knob. */
bool state_is_overridden(const struct state *state, enum knob knob, const char *value);
void state_forget_knob(struct state *state, enum knob knob);

#endif
