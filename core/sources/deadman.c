// SPDX-License-Identifier: GPL-2.0
/*
 * The dead-man timer: an NMI for CPU 0 that needs no healthy CPU.
 *
 * CPU 0's heartbeat keeps putting it off, so at rest it never fires. So do the NMIs that CPU 0 gets
 * from a buddy or its counter. When none of those come, it fires. That is a pulse, in which CPU 0
 * is the buddy of the other stuck CPUs, and arms it for the next.
 *
 * A session can also have it tick, as the clock of relay.c. It then needs no putting off.
 *
 * It is for virtual machines. Real ones have counters, and their firmware may use these timers.
 *
 * Only CPU 0 runs this, with interrupts off, but for the setup. An NMI inside the heartbeat costs
 * one early or late NMI.
 */
#include <linux/smp.h>
#include <asm/cpufeature.h>

#include "arch/deadman.h"
#include "buddy.h"
#include "clock.h"
#include "deadman.h"
#include "health.h"
#include "rate.h"
#include "relay.h"
#include "sleep.h"
#include "system.h"

/* Each NMI costs a hypervisor a dozen exits, and can collide with one from outside. */
#define FASTEST_NS	(4 * NSEC_PER_MSEC)
#define TRIAL_MS	200

static const struct nw_deadman_device *const devices[] = {
#ifdef CONFIG_ACPI
	&nw_hpet,
#endif
	&nw_pit,
};

static const struct nw_deadman_device *device __read_mostly;
static bool proven;	/* it has fired once */
static bool armed;
static bool fired;	/* and the pulse for that has yet to come */
static bool overran;	/* it was put off so late that it may have fired all the same */
static u64 due_ns;
static u32 seed;

static u64 tick_ns;	/* what the tick that it is armed for stands for; zero if it is for none */
static u64 tick_due_ns;
static bool for_others;	/* the last tick had no sample for CPU 0 */

const char *nw_deadman_name(void)
{
	return nw_has_deadman() ? device->name : NULL;
}

/* It may have just fired, so NMIs are asked about until the end. */
static void disarm(void)
{
	nw_set_deadman(false);
	device->disarm();
	WRITE_ONCE(armed, false);
	WRITE_ONCE(tick_ns, 0);
}

static void arm(u64 ns, u64 now)
{
	u64 last_ns = due_ns;

	WRITE_ONCE(tick_ns, 0);
	WRITE_ONCE(armed, true);
	if (!device->arm(ns)) {
		disarm();
		return;
	}
	/* A timer's clock is not quite ours. */
	WRITE_ONCE(due_ns, now + ns - ns / 64);
	if (nw_now() >= last_ns)
		WRITE_ONCE(overran, true);
	nw_set_deadman(proven);
}

/* As long as a buddy leaves it. */
static u64 resting_ns(void)
{
	return min(device->longest_ns, nw_own_rates()->beat_ns * 3 / 2);
}

/* Returns false if no tick is needed. */
static bool arm_tick(u64 now)
{
	u64 period_ns = min(nw_relay_period_ns(now), resting_ns() * 3 / 4);

	if (!period_ns)
		return false;
	tick_due_ns = nw_next_sample_ns(&seed, tick_due_ns, period_ns, now);
	arm(tick_due_ns - now, now);
	WRITE_ONCE(tick_ns, armed ? period_ns : 0);
	return true;
}

static bool is_in_use(void)
{
	return !smp_processor_id() && READ_ONCE(proven);
}

void nw_deadman_stop(void)
{
	if (is_in_use() && armed)
		disarm();
}

u64 nw_deadman_beat(u64 now, u64 next_ns)
{
	bool ticks;
	u64 ns;

	if (!is_in_use())
		return next_ns;
	if (nw_system_in_transition()) {
		nw_deadman_stop();
		return next_ns;
	}
	ns = resting_ns();
	ticks = (READ_ONCE(tick_ns) && now < tick_due_ns + ns) || arm_tick(now);
	/* Heartbeats can come much faster than it needs them. */
	if (!ticks && (!armed || due_ns < next_ns + ns / 4 || due_ns > now + ns))
		arm(ns, now);
	return armed ? min(next_ns, now + ns - ns / 4) : next_ns;
}

bool nw_deadman_has_fired(bool unclaimed)
{
	if (smp_processor_id() || !READ_ONCE(armed) ||
	    (!unclaimed && !overran && nw_now() < due_ns))
		return false;
	overran = false;
	/* Asking the device takes long, and others would pile up behind a lock that CPU 0 holds. */
	if (tick_ns && (unclaimed || nw_now() >= due_ns))
		for_others = !nw_relay_tick(xchg(&tick_ns, 0), nw_now());
	if (!device->has_fired())
		return false;
	due_ns = U64_MAX;
	WRITE_ONCE(fired, true);
	return true;
}

bool nw_deadman_was_due(void)
{
	return !smp_processor_id() && READ_ONCE(armed) &&
	       (overran || this_cpu_read(nw_cpu_health.overflow_ns) >= due_ns);
}

bool nw_deadman_is_for_others(u64 now)
{
	return !smp_processor_id() && fired && xchg(&for_others, false) && !nw_is_overdue(0, now);
}

void nw_deadman_pulsed(u64 now)
{
	const struct nw_rates *rates = nw_own_rates();
	u64 ns;

	/* That is false while this NMI has interrupted the first arming, or a disarming. */
	if (!is_in_use() || !nw_has_deadman())
		return;
	ns = resting_ns();
	if (nw_system_in_transition()) {
		/* The kernel that comes next would not know it. */
		disarm();
	} else if (!xchg(&fired, false)) {
		if (due_ns < now + ns / 2 && nw_is_overdue(0, now))
			arm(ns, now);
	} else if (nw_is_overdue(0, now) || !arm_tick(now)) {
		u64 next_ns = min(now + ns, nw_buddy_stand_in(&seed, now));
		u64 least_ns = min_not_zero((u64)FASTEST_NS, rates->watch_ns);

		if (nw_period_ns(rates) && !nw_counter_is_alive(0, now))
			next_ns = min(next_ns, now + nw_period_ns(rates));
		/* A buddy that is healthy takes over, and puts it off from then on. */
		if (nw_other_is_healthy(0, now))
			next_ns = now + ns;
		arm(nw_jitter(&seed, max(next_ns - now, least_ns) * 4 / 5), now);
	}
}

static void begin_trial(void *unused)
{
	arm(NSEC_PER_MSEC, nw_now());
}

static void end_trial(void *unused)
{
	disarm();
	WRITE_ONCE(proven, xchg(&fired, false));
}

static bool passes_trial(void)
{
	if (smp_call_function_single(0, begin_trial, NULL, true))
		return false;
	for (int ms = 0; ms < TRIAL_MS && READ_ONCE(armed) && !READ_ONCE(fired); ms++)
		nw_sleep_us(1000, 1100);
	smp_call_function_single(0, end_trial, NULL, true);
	return proven;
}

void nw_deadman_setup(void)
{
	if (!boot_cpu_has(X86_FEATURE_HYPERVISOR) || boot_cpu_has(X86_FEATURE_XENPV))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
		device = devices[i];
		if (!device->take())
			continue;
		if (passes_trial())
			return;
		device->give_back();
	}
}

void nw_deadman_shutdown(void)
{
	if (proven)
		device->give_back();
}
