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
#include "losses.h"
#include "module/kmod.h"
#include "module/load.h"
#include "module/status.h"
#include "takeover.h"

/* The module asks for a counter every 2 s. */
#define COUNTER_TRIES	150
#define COUNTER_US	100000

/* The module holds itself for a moment after a stall, such as the selftest's. */
#define UNLOAD_TRIES	20
#define UNLOAD_US	50000

/* Failed selftests are from 2 s to over half an hour apart. */
#define MAX_DOUBLINGS	11

#define NOT_RUNNING	"The kernel's hard-lockup detector is not running."
#define REPLACED	"nmiwatch has replaced the kernel's hard-lockup detector."
#define STAYS_ON	"The kernel's hard-lockup detector stays in charge: "
#define WOULD_BE_ON	"The kernel's hard-lockup detector would be left in charge: "
#define OFF_AND_STUCK \
	"The kernel's hard-lockup detector is off, and cannot be turned on while a CPU is stuck. It is needed: "
#define HELD_OFF \
	"The kernel's hard-lockup detector does not run until kernel.watchdog is 1. It is needed: "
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
	takeover->gave_up = false;
}

static void give_up(struct takeover *takeover, const char *result, const char *why)
{
	set_result(takeover, EXIT_FINDING, result, why);
	takeover->gave_up = true;
}

static void turn_kernel_off(struct state *state)
{
	state->replaced = true;
	state_save(state);
	if (!state->dry)
		kernel_detector_switch(false);
	puts("kernel.nmi_watchdog: 1 -> 0");
}

static void restore_source(struct state *state)
{
	const char *before = state->knobs[KNOB_SOURCE].before;

	if (!before)
		return;
	state_set_knob(state, KNOB_SOURCE, before);
	state_forget_knob(state, KNOB_SOURCE);
	state_save(state);
}

/* The kernel's detector asks for a counter once, and fails in silence. So ours makes way. */
static void turn_kernel_on(struct state *state)
{
	if (!state->dry) {
		if (state->instance) {
			state_set_knob(state, KNOB_SOURCE, "timer");
			wait_until_settled();
		}
		kernel_detector_switch(true);
		restore_source(state);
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
	if (would_be_on(state, KNOB_PANIC, kernel->panic.value) && state->instance &&
	    !sees_touches())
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
			    const struct cpulist *cpus, const char *mask)
{
	bool proven = state->proven && !strcmp(state->proven, mask);
	char *why;
	enum coverage coverage = worst_coverage(cpus, &why);
	bool on;

	if (coverage < COVERAGE_NEEDS_COUNTER || (why && monotonic_ns() < takeover->retry_ns))
		return why;
	on = kernel_detector_is_on();
	if (!on && (why || proven))
		return why;
	free(why);
	why = coverage == COVERAGE_FULL ? verify_coverage(cpus) :
					  verify_with_kernel_counter(state, cpus);
	if (!why) {
		if (on && coverage == COVERAGE_FULL)
			turn_kernel_off(state);
		free(state->proven);
		state->proven = xstrdup(mask);
		state_save(state);
		takeover->failures = 0;
		return NULL;
	}
	takeover->failures += takeover->failures < MAX_DOUBLINGS;
	takeover->retry_ns = monotonic_ns() + (NSEC_PER_SEC << takeover->failures);
	return why;
}

static void hand_back(struct takeover *takeover, struct state *state, const char *why)
{
	bool was_off = state->replaced;

	/* Then the module is all that the machine has. */
	if (was_off && wait_until_settled() >= 0) {
		set_result(takeover, EXIT_FINDING, OFF_AND_STUCK, why);
		return;
	}
	disarm(state);
	if (was_off)
		turn_kernel_on(state);
	give_up(takeover, was_off && kernel_detector_is_held_off() ? HELD_OFF : STAYS_ON, why);
}

static void replace(struct takeover *takeover, struct state *state,
		    const struct kernel_settings *kernel, const struct cpulist *cpus)
{
	const char *obstacle = why_not_replace(state, kernel);
	char *why;

	if (!obstacle && !state->replaced && monotonic_ns() < takeover->retry_ns)
		return;
	why = obstacle ? xstrdup(obstacle) :
			 try_to_replace(takeover, state, cpus, kernel->cpumask.value ?: "");
	if (!why) {
		takeover->bad_rounds = 0;
		arm(state, kernel);
		set_result(takeover, EXIT_FINE, REPLACED, "");
		return;
	}
	if (obstacle || !state->replaced || monotonic_ns() < takeover->retry_ns ||
	    ++takeover->bad_rounds > takeover->max_bad_rounds)
		hand_back(takeover, state, why);
	free(why);
}

static bool is_zero(const struct kernel_setting *setting)
{
	return setting->value && (!*setting->value || !strcmp(setting->value, "0"));
}

static bool watches_no_cpu(const struct kernel_setting *cpumask)
{
	return cpumask->value && !has_online_cpu(cpumask->value);
}

/* Which of the operator's knobs leaves some of @cpus unwatched, to free, or NULL. */
static char *why_knobs_fall_short(struct state *state, const struct cpulist *cpus)
{
	struct cpulist watched, present;
	char *mask, *why = NULL;

	if (!would_be_on(state, KNOB_ON, "1"))
		return xstrdup("nmiwatch.nmi_watchdog is 0. Set it to 1.");
	if (!would_be_on(state, KNOB_THRESH, "1"))
		return xstrdup("nmiwatch.watchdog_thresh is 0. Give it a threshold.");
	mask = state->knobs[KNOB_CPUMASK].kept ? would_be(state, KNOB_CPUMASK, NULL) : NULL;
	if (mask && !*mask)
		why = xstrdup("nmiwatch.watchdog_cpumask is empty. Add CPUs to it.");
	cpulist_of_machine(&present, "present");
	/* A file may have a form that only the kernel reads. */
	if (mask && cpulist_parse(&watched, mask)) {
		for (unsigned int cpu = 0; cpu < MAX_CPUS && !why; cpu++) {
			if (cpulist_has(cpus, cpu) && cpulist_has(&present, cpu) &&
			    !cpulist_has(&watched, cpu))
				why = xasprintf("cpu %u: it is not in nmiwatch.watchdog_cpumask. Add it there.",
						cpu);
		}
	}
	free(mask);
	return why;
}

/*
 * Why the coverage of @cpus is less than @least, to free, or NULL. A dry run changes no knob, so
 * if it would have @changed one, the status says nothing of what is to come.
 */
static char *why_not_covered(struct state *state, const struct cpulist *cpus, enum coverage least,
			     bool changed)
{
	char *why = why_knobs_fall_short(state, cpus);

	if (why || (state->dry && (changed || !state->instance)) ||
	    worst_coverage(cpus, &why) < least)
		return why;
	free(why);
	return NULL;
}

/* The kernel's detector is not running, so the module need not prove that it is as good. */
static void run_without_detector(struct takeover *takeover, struct state *state,
				 const struct kernel_settings *kernel, const struct cpulist *cpus,
				 bool changed)
{
	bool disabled = (is_zero(&kernel->on) && !state->knobs[KNOB_ON].kept) ||
			(is_zero(&kernel->thresh) && !state->knobs[KNOB_THRESH].kept) ||
			(watches_no_cpu(&kernel->cpumask) && !state->knobs[KNOB_CPUMASK].kept);
	char *why = disabled ? NULL : why_not_covered(state, cpus, COVERAGE_NO_NMI, changed);
	const char *is = state->dry ? "would be" : "is";
	char *text;

	arm(state, kernel);
	if (disabled)
		text = xasprintf("By the same setting, nmiwatch %s off too.", is);
	else if (why)
		text = xasprintf("Not every CPU %s watched: %s", is, why);
	else if (would_be_on(state, KNOB_SHADOW, "0"))
		text = xasprintf("nmiwatch %s in shadow mode.", state->dry ? "would be" : "stays");
	else if (!would_be_on(state, KNOB_PANIC, kernel->panic.value))
		text = xasprintf("nmiwatch %s in charge.", is);
	else
		text = xasprintf("nmiwatch %s in charge, and %s this machine.", is,
				 state->dry ? "a lockup would panic" : "from now on a lockup panics");
	set_result(takeover, why ? EXIT_FINDING : EXIT_FINE, NOT_RUNNING " ", text);
	free(text);
	free(why);
}

/* A dry run has no selftest, so it sees only what is in the way now. */
static void predict(struct takeover *takeover, struct state *state,
		    const struct kernel_settings *kernel, const struct cpulist *cpus, bool changed)
{
	const char *obstacle = why_not_replace(state, kernel);
	char *why = obstacle ? xstrdup(obstacle) :
			       why_not_covered(state, cpus, COVERAGE_NEEDS_COUNTER, changed);

	if (why) {
		disarm(state);
		if (state->replaced)
			turn_kernel_on(state);
		give_up(takeover, WOULD_BE_ON, why);
	} else {
		if (!state->replaced)
			turn_kernel_off(state);
		arm(state, kernel);
		set_result(takeover, EXIT_FINE, "That is, if every CPU passes the selftest.", "");
	}
	free(why);
}

/* Nothing can be proven, and the kernel's detector cannot be switched. */
static void run_beside_stuck_cpu(struct takeover *takeover, struct state *state,
				 const struct kernel_settings *kernel)
{
	const char *obstacle = state->replaced ? why_not_replace(state, kernel) : NULL;

	if (obstacle) {
		set_result(takeover, EXIT_FINDING, OFF_AND_STUCK, obstacle);
	} else if (state->replaced) {
		arm(state, kernel);
		if (!takeover->result)
			set_result(takeover, EXIT_FINDING,
				   "A CPU is stuck; see nmiwatch status.", "");
	} else if (!takeover->result) {
		give_up(takeover, STAYS_ON, "a CPU is stuck; see nmiwatch status.");
	}
}

static void load(struct state *state)
{
	state->loaded = true;
	state_save(state);
	if (!state->dry)
		load_in_shadow();
	puts("module: loaded");
	state->instance = module_instance();
	state_save(state);
}

/* Somebody else's modprobe would have left it out of shadow mode. */
static bool looks_loaded_by_us(void)
{
	return explicit_find("shadow") || (!lacks_watchdog() && knob_read("shadow"));
}

void takeover_recover(struct state *state)
{
	if (state->was_loading && state->instance && looks_loaded_by_us()) {
		if (!state->dry)
			apply_sysctl_d();
		state->loaded = true;
		state_save(state);
	}
	restore_source(state);
	if (state->replaced && kernel_detector_is_on()) {
		state->replaced = false;
		state_save(state);
	}
}

static void name_losses(struct takeover *takeover, const struct kernel_settings *kernel,
			bool has_detector)
{
	char *losses = describe_losses(kernel, has_detector);

	if (!takeover->losses || strcmp(losses, takeover->losses) != 0)
		fputs(losses, stdout);
	free(takeover->losses);
	takeover->losses = losses;
}

/* The kernel's CPUs, or ours if it has none. */
static void cpus_to_cover(struct cpulist *cpus, const struct kernel_setting *cpumask)
{
	char *ours = knob_text("watchdog_cpumask");

	cpumask_parse(cpus, cpumask->value && !watches_no_cpu(cpumask) ? cpumask->value : ours);
	free(ours);
}

void takeover_round(struct takeover *takeover, struct state *state)
{
	struct kernel_settings kernel;
	bool has_detector, changed;
	struct cpulist cpus;
	int stuck;

	/* In this order, a file that was written before a sysctl was set is never missed. */
	kernel_settings_read(&kernel);
	explicit_reread();
	has_detector = state->replaced || kernel_detector_is_on();
	name_losses(takeover, &kernel, has_detector);

	if (!state->instance)
		load(state);
	else if (!state->exists && !state->dry && module_was_loaded_to_profile())
		apply_sysctl_d();
	changed = carry_over_settings(state, &kernel);
	if (!has_detector && is_zero(&kernel.on))
		changed |= carry_over(state, KNOB_ON, "0", kernel.on.origin);
	else
		changed |= carry_over(state, KNOB_ON, "1", NULL);
	cpus_to_cover(&cpus, &kernel.cpumask);

	/* A panic that is called off, by the kernel's sysctl or a file, must wait for nothing. */
	carry_over(state, KNOB_PANIC, is_zero(&kernel.panic) ? "0" : NULL, kernel.panic.origin);
	carry_over(state, KNOB_SHADOW, NULL, NULL);
	stuck = takeover->result && !changed ? first_stuck_cpu() : wait_until_settled();

	if (!has_detector || is_zero(&kernel.thresh) || watches_no_cpu(&kernel.cpumask))
		run_without_detector(takeover, state, &kernel, &cpus, changed);
	else if (state->dry)
		predict(takeover, state, &kernel, &cpus, changed);
	else if (stuck < 0)
		replace(takeover, state, &kernel, &cpus);
	else
		run_beside_stuck_cpu(takeover, state, &kernel);
	kernel_settings_free(&kernel);
}

static bool unload(void)
{
	for (int try = 0; module_remove("nmiwatch") && module_instance(); try++) {
		if (try == UNLOAD_TRIES)
			return false;
		usleep(UNLOAD_US);
	}
	return true;
}

void takeover_abandon(struct state *state)
{
	if (state->dry || !state->loaded || (state->replaced && !kernel_detector_is_on()))
		return;
	if (unload())
		state_delete(state);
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
	if (state->loaded && !state->dry && !unload())
		puts("module: stays loaded, because it is in use");
	else if (state->loaded)
		puts("module: unloaded");
	state_delete(state);
	return EXIT_FINE;
}
