// SPDX-License-Identifier: GPL-2.0
/*
 * Decides in each round whether the module or the kernel's detector is in charge.
 *
 * One detector is in charge at a time. While the kernel's is, the module gets its threshold
 * and CPUs, which the selftest needs, but neither leaves shadow mode nor is told to panic.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "carry.h"
#include "coverage.h"
#include "explicit.h"
#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/message.h"
#include "module/kmod.h"
#include "module/load.h"
#include "module/status.h"
#include "takeover.h"

/* The module asks for a counter every 2 s. */
#define COUNTER_TRIES	150
#define COUNTER_US	100000

/* Failed selftests are from 2 s to over half an hour apart. */
#define MAX_DOUBLINGS	11

#define NOT_RUNNING	"The kernel's hard-lockup detector is not running."
#define REPLACED	"nmiwatch has replaced the kernel's hard-lockup detector."
#define STAYS_ON	"The kernel's hard-lockup detector stays in charge: "
#define TOUCHES_UNSEEN \
	"nmiwatch cannot see touch_nmi_watchdog() on this kernel, and would panic where the kernel does not. Set nmiwatch.hardlockup_panic=0 to take over without panics."

static void set_result(struct takeover *takeover, int status, const char *result, const char *why)
{
	char *text = xasprintf("%s%s", result, why);

	if (!takeover->result || strcmp(text, takeover->result) != 0)
		puts(text);
	free(takeover->result);
	takeover->result = text;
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
	carry_over(state, KNOB_PANIC, kernel->panic.value, kernel->panic.origin);
	carry_over(state, KNOB_SHADOW, "0", NULL);
}

static void disarm(struct state *state)
{
	restore_knob(state, KNOB_SHADOW);
	restore_knob(state, KNOB_PANIC);
}

static bool sees_touches(void)
{
	size_t count = 0;
	struct cpu_status *rows = status_read(&count);
	bool seen = rows && !strcmp(rows->touches, "seen");

	status_free(rows, count);
	return seen;
}

/* What, beside its coverage, makes the module worse than the kernel's detector. */
static const char *why_not_replace(struct state *state, const struct kernel_settings *kernel)
{
	if (would_be_on(state, KNOB_SHADOW, "0"))
		return "nmiwatch.shadow is set to 1.";
	if (would_be_on(state, KNOB_PANIC, kernel->panic.value) && !sees_touches())
		return TOUCHES_UNSEEN;
	return NULL;
}

/* A CPU that has just lost its NMIs passes the selftest without them. */
static char *verify_coverage(const struct cpulist *cpus)
{
	char *why = selftest_cpus(cpus);

	if (!why)
		worst_coverage(cpus, &why);
	return why;
}

/* The kernel's detector may hold the last counter. The timer watches while it changes hands. */
static char *verify_with_kernel_counter(struct state *state, const struct cpulist *cpus)
{
	char *why = selftest_cpus(cpus);

	if (why)
		return why;
	puts("No PMU counter is free: trying the one that the kernel's detector holds.");
	turn_kernel_off(state);
	for (int try = 0; worst_coverage(cpus, &why) != COVERAGE_FULL; try++) {
		if (try == COUNTER_TRIES)
			return why;
		free(why);
		usleep(COUNTER_US);
	}
	return verify_coverage(cpus);
}

/* Returns why the kernel's detector has to be on, for the caller to free, or NULL. */
static char *try_to_replace(struct takeover *takeover, struct state *state,
			    const struct cpulist *cpus, bool new_cpus)
{
	char *why;
	enum coverage coverage = worst_coverage(cpus, &why);
	bool on;

	if (coverage < COVERAGE_NEEDS_COUNTER || (why && monotonic_ns() < takeover->retry_ns))
		return why;
	on = kernel_detector_is_on();
	if (!on && (why || !new_cpus))
		return why;
	free(why);
	why = coverage == COVERAGE_FULL ? verify_coverage(cpus) :
					  verify_with_kernel_counter(state, cpus);
	if (!why) {
		if (on && coverage == COVERAGE_FULL)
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
	const char *obstacle = why_not_replace(state, kernel);
	char *why;

	if (!obstacle && !state->replaced && monotonic_ns() < takeover->retry_ns)
		return;
	why = obstacle ? xstrdup(obstacle) : try_to_replace(takeover, state, cpus, new_cpus);
	if (!why) {
		takeover->bad_rounds = 0;
		arm(state, kernel);
		set_result(takeover, EXIT_FINE, REPLACED, "");
		return;
	}
	if (obstacle || !state->replaced || monotonic_ns() < takeover->retry_ns ||
	    ++takeover->bad_rounds > takeover->max_bad_rounds) {
		disarm(state);
		if (state->replaced && wait_until_settled() < 0)
			turn_kernel_on(state);
		set_result(takeover, EXIT_FINDING, STAYS_ON, why);
	}
	free(why);
}

static bool is_zero(const struct kernel_setting *setting)
{
	return setting->value && (!*setting->value || !strcmp(setting->value, "0"));
}

/* The kernel's detector is not running, so the module need not prove that it is as good. */
static void run_without_detector(struct takeover *takeover, struct state *state,
				 const struct kernel_settings *kernel, const struct cpulist *cpus)
{
	bool disabled = (is_zero(&kernel->on) && !state->knobs[KNOB_ON].kept) ||
			(is_zero(&kernel->thresh) && !state->knobs[KNOB_THRESH].kept);
	char *why = NULL;

	arm(state, kernel);
	if (disabled)
		set_result(takeover, EXIT_FINE, NOT_RUNNING,
			   " By the same setting, nmiwatch is off too.");
	else if (!state->dry && worst_coverage(cpus, &why) == COVERAGE_NONE)
		set_result(takeover, EXIT_FINDING, NOT_RUNNING " Not every CPU is watched: ", why);
	else if (would_be_on(state, KNOB_SHADOW, "0"))
		set_result(takeover, EXIT_FINE, NOT_RUNNING, " nmiwatch stays in shadow mode.");
	else
		set_result(takeover, EXIT_FINE, NOT_RUNNING " nmiwatch is in charge",
			   would_be_on(state, KNOB_PANIC, kernel->panic.value) ?
			   ", and from now on a lockup panics this machine." : ".");
	free(why);
}

/* A dry run has no selftest and changes no knob, so it sees only what is in the way now. */
static void predict(struct takeover *takeover, struct state *state,
		    const struct kernel_settings *kernel, const struct cpulist *cpus, bool changed)
{
	const char *obstacle = state->instance ? why_not_replace(state, kernel) : NULL;
	char *why = NULL;

	if (!obstacle && !changed && state->instance &&
	    worst_coverage(cpus, &why) < COVERAGE_NEEDS_COUNTER)
		obstacle = why;
	if (obstacle) {
		disarm(state);
		if (state->replaced)
			turn_kernel_on(state);
		set_result(takeover, EXIT_FINDING, STAYS_ON, obstacle);
	} else {
		if (!state->replaced)
			turn_kernel_off(state);
		arm(state, kernel);
		set_result(takeover, EXIT_FINE, "That is, if every CPU passes the selftest.", "");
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

void takeover_round(struct takeover *takeover, struct state *state)
{
	struct kernel_settings kernel;
	bool has_detector, new_cpus, switched;
	struct cpulist cpus;
	int stuck;

	if (!state->instance)
		load(state);
	else if (!state->exists && !state->dry && module_was_loaded_to_profile())
		apply_sysctl_d();
	kernel_settings_read(&kernel);
	has_detector = state->replaced || kernel_detector_is_on();
	new_cpus = carry_over_settings(state, &kernel);
	if (!has_detector && is_zero(&kernel.on))
		switched = carry_over(state, KNOB_ON, "0", kernel.on.origin);
	else
		switched = carry_over(state, KNOB_ON, "1", NULL);
	if (kernel.cpumask.value) {
		cpumask_parse(&cpus, kernel.cpumask.value);
	} else {
		char *mask = knob_text("watchdog_cpumask");

		cpumask_parse(&cpus, mask);
		free(mask);
	}

	/* A panic that is called off must not wait for anything. */
	if (is_zero(&kernel.panic))
		carry_over(state, KNOB_PANIC, "0", kernel.panic.origin);
	stuck = takeover->result && !new_cpus && !switched ? first_stuck_cpu() :
							     wait_until_settled();

	if (!has_detector || is_zero(&kernel.thresh)) {
		run_without_detector(takeover, state, &kernel, &cpus);
	} else if (state->dry) {
		predict(takeover, state, &kernel, &cpus, new_cpus || switched);
	} else if (stuck < 0) {
		replace(takeover, state, &kernel, &cpus, new_cpus);
	} else if (state->replaced && !why_not_replace(state, &kernel)) {
		arm(state, &kernel);
		if (!takeover->result)
			set_result(takeover, EXIT_FINDING,
				   "A CPU is stuck; see nmiwatch status.", "");
	} else if (!takeover->result) {
		set_result(takeover, EXIT_FINDING, STAYS_ON,
			   "a CPU is stuck; see nmiwatch status.");
	}
	kernel_settings_free(&kernel);
}

int takeover_release(struct state *state)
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
		restore_knob(state, knob);
	if (state->loaded && !state->dry && module_remove("nmiwatch"))
		puts("module: stays loaded, because it is in use");
	else if (state->loaded)
		puts("module: unloaded");
	state_delete(state);
	return EXIT_FINE;
}
