// SPDX-License-Identifier: GPL-2.0
/*
 * An NMI from an operator or a watchdog device, on which the kernel may be about to panic.
 *
 * If a CPU seems stuck and has no report yet, this CPU stays in the NMI for a moment. It gives all
 * such CPUs a burst of pulses, itself included, has them report at once, and logs that.
 */
#include <linux/delay.h>

#include "arch/nmi.h"
#include "clock.h"
#include "compat/uart.h"
#include "detect/haste.h"
#include "detect/knobs.h"
#include "health.h"
#include "history.h"
#include "incident/life_cycle.h"
#include "outside.h"
#include "pulse.h"
#include "report/printer.h"
#include "system.h"

/* A round is a pulse for each. It ends after 1 ms if all have answered. */
#define ROUNDS		12
#define ROUND_MS	20
/* For other CPUs that have got the same NMI. */
#define FOLLOW_MS	3000

/* The owner of the haste writes it: how many pulses each CPU had when the round began. */
static DEFINE_PER_CPU(u64, pulses_before);

static bool is_suspect(unsigned int cpu, u64 now)
{
	const struct nw_incident *stall = nw_incident(cpu, NW_KIND_STALL);
	const struct nw_incident *hog = nw_incident(cpu, NW_KIND_HOG);

	if (!nw_limits(cpu).thresh_ns || nw_has_reached(stall, NW_LOCKUP))
		return false;
	return !nw_is_healthy(cpu, now) || (nw_has_reached(hog, NW_TRACKED) &&
					    READ_ONCE(hog->length.ns) >= NW_EARLY_NS);
}

/* A further report could only say that it has lasted longer. */
static bool has_report(unsigned int cpu, u64 now)
{
	const struct nw_incident *stall = nw_incident(cpu, NW_KIND_STALL);

	if (nw_is_healthy(cpu, now))
		return nw_has_reached(nw_incident(cpu, NW_KIND_HOG), NW_REPORTED);
	return nw_has_reached(stall, NW_REPORTED) && !nw_misses_pulses(cpu, now);
}

static bool is_report_wanted(u64 now)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		if (is_suspect(cpu, now) && !has_report(cpu, now))
			return true;
	}
	return false;
}

static bool have_all_answered(void)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		if (READ_ONCE(nw_history_of(cpu)->pulses) == per_cpu(pulses_before, cpu))
			return false;
	}
	return true;
}

/* @regs is NULL if this CPU was well, and has only stalled by being here. */
static void pulse_all(struct pt_regs *regs)
{
	u64 now = nw_keep_time();
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		per_cpu(pulses_before, cpu) = U64_MAX;
		if (cpu == smp_processor_id() || !is_suspect(cpu, now))
			continue;
		per_cpu(pulses_before, cpu) = READ_ONCE(nw_history_of(cpu)->pulses);
		nw_arch_send_nmi(cpu);
	}
	if (regs)
		nw_pulse_unweighted(regs, now);
}

static void run_rounds(struct pt_regs *regs)
{
	for (int round = 0; round < ROUNDS; round++) {
		int ms = 0;

		pulse_all(regs);
		do {
			udelay(USEC_PER_MSEC);
		} while (++ms < ROUND_MS && !have_all_answered());
	}
}

void nw_on_outside_nmi(struct pt_regs *regs)
{
	u64 now = nw_keep_time_since_mark();

	if (nw_system_in_panic())
		return;
	if (nw_is_healthy(smp_processor_id(), now) && !is_suspect(smp_processor_id(), now))
		regs = NULL;
	if (is_report_wanted(now) && nw_change_haste(NW_HASTE_NONE, NW_HASTE_LOOK)) {
		run_rounds(regs);
		nw_change_haste(NW_HASTE_LOOK, NW_HASTE_REPORT);
		run_rounds(regs);
		nw_change_haste(NW_HASTE_REPORT, NW_HASTE_NONE);
	}
	for (int ms = 0; ms < FOLLOW_MS && nw_haste(); ms++) {
		if (regs)
			nw_pulse_unweighted(regs, nw_keep_time());
		udelay(USEC_PER_MSEC);
	}
	nw_print_now();
	/* The kernel may go on, or straight to kdump. */
	if (regs && !nw_other_is_healthy(smp_processor_id(), nw_now()))
		nw_flush_uarts();
}
