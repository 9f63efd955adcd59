// SPDX-License-Identifier: GPL-2.0
/*
 * One detector is in charge at a time. While the kernel's is, the module gets its threshold
 * and CPUs, which the proof needs, but neither leaves shadow mode nor is told to panic.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "carry.h"
#include "coverage.h"
#include "explicit.h"
#include "lib/clock.h"
#include "lib/util.h"
#include "module/load.h"
#include "module/status.h"
#include "takeover.h"

/* The module asks for a counter every 2 s. */
#define COUNTER_TRIES	150
#define COUNTER_US	100000

/* Failed proofs are from 2 s to over half an hour apart. */
#define MAX_DOUBLINGS	11

#define NO_RIVAL	"The kernel's hard-lockup detector is not running."
#define STAYS_ON	"The kernel's hard-lockup detector stays in charge: "
#define TOUCHES_UNSEEN \
	"nmiwatch cannot see touch_nmi_watchdog() on this kernel, and would panic where the kernel does not. Set nmiwatch.hardlockup_panic=0 to take over without panics."

static void conclude(struct takeover *takeover, int status, const char *verdict, const char *why)
{
	char *text = xasprintf("%s%s", verdict, why);

	if (!takeover->verdict || strcmp(text, takeover->verdict) != 0)
		puts(text);
	free(takeover->verdict);
	takeover->verdict = text;
	takeover->status = status;
}

static void turn_kernel_off(struct state *state)
{
	state->replaced = true;
	state_save(state);
	if (!state->dry)
		kernel_detector_switch(false);
	puts("kernel.nmi_watchdog: 1 -> 0");
}

/* The kernel's detector asks for a counter once, and fails in silence. So ours makes way. */
static void turn_kernel_on(struct state *state)
{
	const struct change *source = &state->knobs[KNOB_SOURCE];

	if (!state->dry) {
		if (state->instance) {
			state_set_knob(state, KNOB_SOURCE, "timer");
			wait_until_settled();
		}
		kernel_detector_switch(true);
		if (source->before)
			state_set_knob(state, KNOB_SOURCE, source->before);
		state_forget_knob(state, KNOB_SOURCE);
	}
	state->replaced = false;
	state_save(state);
	puts("kernel.nmi_watchdog: 0 -> 1");
}

static void arm(struct state *state, const struct kernel_settings *kernel)
{
	carry(state, KNOB_PANIC, kernel->panic.value, kernel->panic.origin);
	carry(state, KNOB_SHADOW, "0", NULL);
}

static void disarm(struct state *state)
{
	put_back(state, KNOB_SHADOW);
	put_back(state, KNOB_PANIC);
}

static bool sees_touches(void)
{
	size_t count = 0;
	struct cpu_status *rows = status_read(&count);
	bool seen = rows && !strcmp(rows->touches, "seen");

	status_free(rows, count);
	return seen;
}

/* What, beside its cover, makes the module worse than the kernel's detector. */
static const char *objection(struct state *state, const struct kernel_settings *kernel)
{
	if (would_be_on(state, KNOB_SHADOW, "0"))
		return "nmiwatch.shadow is set to 1.";
	if (would_be_on(state, KNOB_PANIC, kernel->panic.value) && !sees_touches())
		return TOUCHES_UNSEEN;
	return NULL;
}

/* A CPU that has just lost its NMIs passes the selftest without them. */
static char *prove_full_cover(const struct cpulist *cpus)
{
	char *why = prove(cpus);

	if (!why)
		cover_of(cpus, &why);
	return why;
}

/* The kernel's detector may hold the last counter. The timer watches while it changes hands. */
static char *prove_with_its_counter(struct state *state, const struct cpulist *cpus)
{
	char *why = prove(cpus);

	if (why)
		return why;
	puts("No PMU counter is free: trying the one that the kernel's detector holds.");
	turn_kernel_off(state);
	for (int try = 0; cover_of(cpus, &why) != COVER_FULL && try < COUNTER_TRIES; try++) {
		free(why);
		usleep(COUNTER_US);
	}
	return why ?: prove_full_cover(cpus);
}

/* Returns why the kernel's detector has to be on, for the caller to free, or NULL. */
static char *try_to_replace(struct takeover *takeover, struct state *state,
			    const struct cpulist *cpus, bool new_cpus)
{
	char *why;
	enum cover cover = cover_of(cpus, &why);
	bool on;

	if (cover < COVER_NEEDS_COUNTER || (why && monotonic_ns() < takeover->retry_ns))
		return why;
	on = kernel_detector_is_on();
	if (!on && (why || !new_cpus))
		return why;
	free(why);
	why = cover == COVER_FULL ? prove_full_cover(cpus) : prove_with_its_counter(state, cpus);
	if (!why) {
		if (on && cover == COVER_FULL)
			turn_kernel_off(state);
		takeover->failures = 0;
		return NULL;
	}
	takeover->failures += takeover->failures < MAX_DOUBLINGS;
	takeover->retry_ns = monotonic_ns() + (NSEC_PER_SEC << takeover->failures);
	return why;
}

static void replace(struct takeover *takeover, struct state *state,
		    const struct kernel_settings *kernel, const struct cpulist *cpus, bool new_cpus)
{
	const char *against = objection(state, kernel);
	char *why;

	if (!against && !state->replaced && monotonic_ns() < takeover->retry_ns)
		return;
	why = against ? xstrdup(against) : try_to_replace(takeover, state, cpus, new_cpus);
	if (!why) {
		takeover->poor_rounds = 0;
		arm(state, kernel);
		conclude(takeover, EXIT_FINE, "nmiwatch has replaced the kernel's hard-lockup detector.",
			 "");
		return;
	}
	if (against || !state->replaced || monotonic_ns() < takeover->retry_ns ||
	    ++takeover->poor_rounds > takeover->patience) {
		disarm(state);
		if (state->replaced && wait_until_settled() < 0)
			turn_kernel_on(state);
		conclude(takeover, EXIT_FINDING, STAYS_ON, why);
	}
	free(why);
}

static bool is_nil(const struct kernel_setting *setting)
{
	return setting->value && (!*setting->value || !strcmp(setting->value, "0"));
}

/* There is nothing to be worse than. */
static void stand_alone(struct takeover *takeover, struct state *state,
			const struct kernel_settings *kernel, const struct cpulist *cpus)
{
	bool called_off = (is_nil(&kernel->on) && !state->knobs[KNOB_ON].kept) ||
			  (is_nil(&kernel->thresh) && !state->knobs[KNOB_THRESH].kept);
	char *why = NULL;

	arm(state, kernel);
	if (called_off)
		conclude(takeover, EXIT_FINE, NO_RIVAL, " By the same setting, nmiwatch is off too.");
	else if (!state->dry && cover_of(cpus, &why) == COVER_NONE)
		conclude(takeover, EXIT_FINDING, NO_RIVAL " Not every CPU is watched: ", why);
	else if (would_be_on(state, KNOB_SHADOW, "0"))
		conclude(takeover, EXIT_FINE, NO_RIVAL, " nmiwatch stays in shadow mode.");
	else
		conclude(takeover, EXIT_FINE, NO_RIVAL " nmiwatch is in charge",
			 would_be_on(state, KNOB_PANIC, kernel->panic.value) ?
			 ", and from now on a lockup panics this machine." : ".");
	free(why);
}

/* With no stall to prove it, and no knob changed, it can tell only of what is in the way now. */
static void foretell(struct takeover *takeover, struct state *state,
		     const struct kernel_settings *kernel, const struct cpulist *cpus, bool changed)
{
	const char *against = state->instance ? objection(state, kernel) : NULL;
	char *why = NULL;

	if (!against && !changed && state->instance && cover_of(cpus, &why) < COVER_NEEDS_COUNTER)
		against = why;
	if (against) {
		disarm(state);
		if (state->replaced)
			turn_kernel_on(state);
		conclude(takeover, EXIT_FINDING, STAYS_ON, against);
	} else {
		if (!state->replaced)
			turn_kernel_off(state);
		arm(state, kernel);
		conclude(takeover, EXIT_FINE, "That is, if every CPU passes the selftest.", "");
	}
	free(why);
}

static void load(struct state *state)
{
	if (!state->dry)
		load_in_shadow();
	puts("module: loaded");
	state->instance = module_instance();
	state->loaded = true;
	state_save(state);
}

void take_over(struct takeover *takeover, struct state *state)
{
	struct kernel_settings kernel;
	bool rival, new_cpus, switched;
	struct cpulist cpus;
	int stuck;

	if (!state->instance)
		load(state);
	else if (!state->exists && !state->dry && module_was_loaded_to_profile())
		apply_sysctl_d();
	kernel_settings_read(&kernel);
	rival = state->replaced || kernel_detector_is_on();
	new_cpus = carry_settings(state, &kernel);
	if (!rival && is_nil(&kernel.on))
		switched = carry(state, KNOB_ON, "0", kernel.on.origin);
	else
		switched = carry(state, KNOB_ON, "1", NULL);
	if (kernel.cpumask.value) {
		mask_parse(&cpus, kernel.cpumask.value);
	} else {
		char *mask = knob_text("watchdog_cpumask");

		mask_parse(&cpus, mask);
		free(mask);
	}

	/* A panic that is called off must not wait for anything. */
	if (is_nil(&kernel.panic))
		carry(state, KNOB_PANIC, "0", kernel.panic.origin);
	stuck = takeover->verdict && !new_cpus && !switched ? stuck_cpu() : wait_until_settled();

	if (!rival || is_nil(&kernel.thresh)) {
		stand_alone(takeover, state, &kernel, &cpus);
	} else if (state->dry) {
		foretell(takeover, state, &kernel, &cpus, new_cpus || switched);
	} else if (stuck < 0) {
		replace(takeover, state, &kernel, &cpus, new_cpus);
	} else if (state->replaced && !objection(state, &kernel)) {
		arm(state, &kernel);
		if (!takeover->verdict)
			conclude(takeover, EXIT_FINDING, "A CPU is stuck; see nmiwatch status.", "");
	} else if (!takeover->verdict) {
		conclude(takeover, EXIT_FINDING, STAYS_ON, "a CPU is stuck; see nmiwatch status.");
	}
	kernel_settings_free(&kernel);
}

int release(struct state *state)
{
	int stuck = state->replaced || state->loaded ? wait_until_settled() : -1;

	if (stuck >= 0) {
		printf("Nothing is released: cpu %d is stuck, and the kernel would wait for it. Try again when it has recovered.\n",
		       stuck);
		return EXIT_FINDING;
	}
	if (state->replaced)
		turn_kernel_on(state);
	for (int knob = NR_KNOBS; knob--;)
		put_back(state, knob);
	if (state->loaded && !state->dry && syscall(SYS_delete_module, "nmiwatch", O_NONBLOCK))
		puts("module: stays loaded, because it is in use");
	else if (state->loaded)
		puts("module: unloaded");
	state_delete(state);
	return EXIT_FINE;
}
