// SPDX-License-Identifier: GPL-2.0
/* Tells the operator's knobs from takeover's, sets the latter, and prints each change. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "carry.h"
#include "coverage.h"
#include "explicit.h"
#include "lib/alloc.h"
#include "lib/line.h"
#include "lib/message.h"
#include "module/load.h"
#include "module/status.h"

#define CPU_PATH	"/sys/devices/system/cpu"
#define KERNEL_THRESH	10

static const char *const defaults[NR_KNOBS] = {
	[KNOB_PANIC_THRESH] = "0",
	[KNOB_THRESH] = "10000",
	[KNOB_BACKTRACE] = "0",
	[KNOB_ON] = "1",
	[KNOB_PANIC] = "0",
};

static bool is_default_mask(const char *text)
{
	char *nohz_full = line_read(CPU_PATH, "nohz_full");
	struct cpulist mask, usual, left_alone;

	cpumask_parse(&mask, text);
	cpumask_parse(&left_alone, nohz_full);
	free(nohz_full);
	cpulist_of_machine(&usual, "possible");
	for (size_t i = 0; i < ARRAY_SIZE(usual.bits); i++)
		usual.bits[i] &= ~left_alone.bits[i];
	return !memcmp(&mask, &usual, sizeof(mask));
}

/* For a knob that takeover has not set. */
static bool is_set_by_hand(enum knob knob, const char *value)
{
	/* A trial is what a takeover ends. */
	if (knob == KNOB_SHADOW || (knob == KNOB_ON && module_was_loaded_to_profile()))
		return false;
	return knob == KNOB_CPUMASK ? !is_default_mask(value) : strcmp(value, defaults[knob]) != 0;
}

/* Says so the first time that it finds the knob to be the operator's. */
static bool is_kept(struct state *state, enum knob knob)
{
	struct change *change = &state->knobs[knob];
	const char *origin = explicit_origin(knob_names[knob]);
	char *value;

	if (change->kept)
		return true;
	value = knob_text(knob_names[knob]);
	if (!value && !state->dry)
		die("the module has no knob %s: it has been unloaded, or is older than this command",
		    knob_names[knob]);
	if (value && !origin && (change->before ? state_is_overridden(state, knob, value) :
						  is_set_by_hand(knob, value)))
		origin = "by hand";
	if (origin) {
		printf("nmiwatch.%s: stays%s%s, as set %s\n", knob_names[knob], value ? " " : "",
		       value ?: "", origin);
		state_forget_knob(state, knob);
		change->kept = true;
		state_save(state);
	}
	free(value);
	return origin;
}

bool carry_over(struct state *state, enum knob knob, const char *value, const char *origin)
{
	bool changed;
	char *old;

	if (!value || is_kept(state, knob))
		return false;
	old = knob_text(knob_names[knob]);
	changed = state_set_knob(state, knob, value);
	if (changed)
		printf("nmiwatch.%s: %s%s%s%s%s\n", knob_names[knob], old ?: "", old ? " -> " : "",
		       *value ? value : "none", origin ? ", from " : "", origin ?: "");
	free(old);
	return changed;
}

bool carry_over_settings(struct state *state, const struct kernel_settings *kernel)
{
	const struct kernel_setting *thresh = &kernel->thresh;
	long seconds = thresh->value ? strtol(thresh->value, NULL, 10) : KERNEL_THRESH;
	const char *origin = thresh->origin ?: "the kernel's default threshold";
	char *once = xasprintf("%ld", seconds * 1000), *twice = xasprintf("%ld", seconds * 2000);
	char *doubled = xasprintf("twice %s", origin);

	/* The kernel looks once a threshold, and it takes two looks to see no progress. */
	carry_over(state, KNOB_PANIC_THRESH, twice, doubled);
	carry_over(state, KNOB_THRESH, once, origin);
	carry_over(state, KNOB_BACKTRACE, kernel->backtrace.value, kernel->backtrace.origin);
	free(doubled);
	free(twice);
	free(once);
	return carry_over(state, KNOB_CPUMASK, kernel->cpumask.value, kernel->cpumask.origin);
}

bool would_be_on(struct state *state, enum knob knob, const char *value)
{
	/* A dry run may have no module to ask. */
	if (is_kept(state, knob) || !value)
		return state->instance && knob_read(knob_names[knob]);
	return !strcmp(value, "1");
}

void restore_knob(struct state *state, enum knob knob)
{
	const char *before = state->knobs[knob].before;
	char *value = before ? knob_text(knob_names[knob]) : NULL;

	if (!value)
		return;
	if (state_is_overridden(state, knob, value))
		is_kept(state, knob);
	else if (state_set_knob(state, knob, before))
		printf("nmiwatch.%s: %s -> %s\n", knob_names[knob], value, before);
	free(value);
}
