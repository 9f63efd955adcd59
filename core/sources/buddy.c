// SPDX-License-Identifier: GPL-2.0
/*
 * The CPUs that have a heartbeat form a ring. Each is the buddy of the next,
 * its ward, and takes over the wards of those that are overdue.
 *
 * One that is stuck has no heartbeat to do that from. But if it has a counter, it
 * still sends NMIs from its own, so that no CPU has to be healthy.
 */
#include <linux/panic_notifier.h>
#include <linux/suspend.h>

#include "core/arch.h"
#include "core/cpu.h"

/* However many wards are stuck, their buddy keeps most of its time for itself. */
#define REST_PER_WARD_NS	(20 * NSEC_PER_USEC)

/* A counter that has missed this many periods is helped out with NMIs. */
#define MISSED_PERIODS		3

/* Each CPU writes its own bit. */
static struct cpumask ring __read_mostly;
static bool suspending __read_mostly;
static bool panicking __read_mostly;

bool nw_system_in_panic(void)
{
	return READ_ONCE(panicking);
}

bool nw_system_in_transition(void)
{
	return READ_ONCE(suspending) || nw_system_in_panic() || system_state > SYSTEM_RUNNING;
}

static unsigned int next_in_ring(unsigned int cpu)
{
	cpu = cpumask_next(cpu, &ring);
	return cpu < nr_cpu_ids ? cpu : cpumask_first(&ring);
}

/* When a heartbeat that has not come counts as overdue; never, if none is expected. */
static u64 overdue_at_ns(const struct nw_cpu *c)
{
	u64 deadline_ns = READ_ONCE(c->deadline_ns);

	return deadline_ns ? deadline_ns + READ_ONCE(c->beat_ns) / 2 : U64_MAX;
}

bool nw_is_overdue(unsigned int cpu, u64 now)
{
	return now >= overdue_at_ns(nw_cpu(cpu));
}

bool nw_is_healthy(unsigned int cpu, u64 now)
{
	return !nw_is_stuck(nw_cpu(cpu)) && !nw_is_overdue(cpu, now);
}

/* Returns nr_cpu_ids if there is none. */
static unsigned int healthy_other(unsigned int cpu, u64 now)
{
	unsigned int other;

	for_each_cpu(other, &ring) {
		if (other != cpu && nw_is_healthy(other, now))
			return other;
	}
	return nr_cpu_ids;
}

bool nw_has_buddy(unsigned int cpu, u64 now)
{
	return healthy_other(cpu, now) < nr_cpu_ids;
}

static bool counter_is_alive(const struct nw_cpu *c, u64 now)
{
	return READ_ONCE(c->source) == NW_SOURCE_CYCLES &&
	       now <= READ_ONCE(c->cycles.overflow_ns) +
		      MISSED_PERIODS * max(nw_period_ns(c), READ_ONCE(c->watch_ns));
}

static bool has_sender(unsigned int cpu, u64 now)
{
	unsigned int other;

	for_each_cpu(other, &ring) {
		if (other != cpu &&
		    (nw_is_healthy(other, now) || counter_is_alive(nw_cpu(other), now)))
			return true;
	}
	return false;
}

bool nw_takes_nmis(unsigned int cpu)
{
	if (nw_source(cpu) != NW_SOURCE_TIMER)
		return nw_source(cpu) == NW_SOURCE_CYCLES;
	return nw_arch_can_send_nmi && has_sender(cpu, nw_now());
}

void nw_rouse_buddy(void)
{
	unsigned int other = healthy_other(smp_processor_id(), nw_now());

	if (other < nr_cpu_ids)
		nw_kick(other);
}

/* Overdue by more than a busy host usually explains. */
bool nw_any_cpu_stuck(u64 now)
{
	unsigned int cpu;

	for_each_cpu(cpu, &ring) {
		if (now > NSEC_PER_SEC && nw_is_overdue(cpu, now - NSEC_PER_SEC))
			return true;
	}
	return false;
}

static bool has_no_pulse(const struct nw_cpu *c, u64 now)
{
	return now > READ_ONCE(c->last_pulse_ns) + MISSED_PERIODS * READ_ONCE(c->watch_ns);
}

bool nw_is_deaf(unsigned int cpu, u64 now)
{
	const struct nw_cpu *c = nw_cpu(cpu);

	return nw_is_overdue(cpu, now) && READ_ONCE(c->watch_ns) && has_no_pulse(c, now) &&
	       nw_takes_nmis(cpu);
}

/* The one before it in the ring, or itself if there is no other. */
unsigned int nw_buddy_of(unsigned int cpu)
{
	unsigned int buddy = find_last_bit(cpumask_bits(&ring), cpu);

	if (buddy >= cpu)
		buddy = cpumask_last(&ring);
	return buddy < nr_cpu_ids ? buddy : cpu;
}

/* This CPU has joined or left the ring, or has new needs: its buddy should look again. */
void nw_buddy_announce(struct nw_cpu *c)
{
	unsigned int buddy;

	if (c->beat_ns)
		cpumask_set_cpu(c->cpu, &ring);
	else
		cpumask_clear_cpu(c->cpu, &ring);
	/* Of two CPUs that join at once, one must see the other. Pairs with itself. */
	smp_mb__after_atomic();

	buddy = nw_buddy_of(c->cpu);
	if (buddy != c->cpu)
		nw_kick(buddy);
}

/* How often @ward needs an NMI from us; zero at rest. */
static u64 nmi_period_ns(const struct nw_cpu *ward, bool overdue, u64 now)
{
	if (overdue)
		return counter_is_alive(ward, now) ? 0 : nw_period_ns(ward);
	return READ_ONCE(ward->source) == NW_SOURCE_CYCLES ? 0 : nw_fast_period_ns(ward);
}

static u64 send_nmis(struct nw_cpu *c, struct nw_cpu *ward, bool overdue, u64 now)
{
	u64 period_ns = nmi_period_ns(ward, overdue, now);
	u64 due_ns;

	if (!period_ns)
		return U64_MAX;
	due_ns = READ_ONCE(ward->next_nmi_ns);
	if (now < due_ns && due_ns < now + 2 * period_ns)
		return due_ns;
	nw_arch_send_nmi(ward->cpu);
	due_ns = nw_next_sample_ns(&c->seed, due_ns, period_ns, now);
	WRITE_ONCE(ward->next_nmi_ns, due_ns);
	return due_ns;
}

/* If it is only its timer that is dead, nothing else wakes its thread, or takes its pulse. */
static bool needs_knock(const struct nw_cpu *ward, u64 now)
{
	return READ_ONCE(ward->todo) ||
	       (!nw_arch_can_send_nmi && READ_ONCE(ward->watch_ns) && has_no_pulse(ward, now));
}

/* Returns when to visit again. */
static u64 visit(struct nw_cpu *c, struct nw_cpu *ward, u64 overdue_ns, u64 now)
{
	u64 next_ns = now + (READ_ONCE(ward->beat_ns) ?: c->beat_ns);
	bool overdue = now >= overdue_ns;

	if (nw_arch_can_send_nmi)
		next_ns = min(next_ns, send_nmis(c, ward, overdue, now));
	if (overdue && needs_knock(ward, now))
		nw_knock(ward->cpu);
	/* Nothing else watches such a ward, so be there the moment that it is overdue. */
	if (!overdue && READ_ONCE(ward->source) == NW_SOURCE_TIMER)
		return min(next_ns, overdue_ns);

	for (const struct nw_user *const *user = nw_users; overdue && *user; user++) {
		u64 again_ns = (*user)->overdue ? (*user)->overdue(ward->cpu, now) : 0;

		if (again_ns)
			next_ns = min(next_ns, now + again_ns);
	}
	return next_ns;
}

/**
 * nw_buddy_walk() - visit this CPU's wards, up to the first healthy one
 * @c: this CPU
 * @now: the time
 * @alone: set if no other CPU is healthy
 *
 * Context: Hard interrupt. A ward cannot finish going offline meanwhile,
 * because that takes stop_machine().
 * Return: When to walk again.
 */
u64 nw_buddy_walk(struct nw_cpu *c, u64 now, bool *alone)
{
	unsigned int cpu = c->cpu, visited = 0;
	u64 next_ns = U64_MAX;

	*alone = true;
	if (nw_system_in_transition())
		return next_ns;

	for (unsigned int step = 0; *alone && step < nr_cpu_ids; step++) {
		u64 overdue_ns;

		cpu = next_in_ring(cpu);
		if (cpu >= nr_cpu_ids || cpu == c->cpu)
			break;
		overdue_ns = overdue_at_ns(nw_cpu(cpu));
		next_ns = min(next_ns, visit(c, nw_cpu(cpu), overdue_ns, now));
		*alone = now >= overdue_ns;
		visited++;
	}
	return max(next_ns, now + visited * REST_PER_WARD_NS);
}

/**
 * nw_buddy_stand_in() - send the NMIs that this CPU's heartbeat would, were it not stuck
 * @c: this CPU
 * @now: the time
 *
 * Context: Its counter's NMI. The walk ends at a ward that can do the same.
 */
void nw_buddy_stand_in(struct nw_cpu *c, u64 now)
{
	unsigned int cpu = c->cpu;

	if (!nw_arch_can_send_nmi || nw_system_in_transition())
		return;
	for (unsigned int step = 0; step < nr_cpu_ids; step++) {
		cpu = next_in_ring(cpu);
		if (cpu >= nr_cpu_ids || cpu == c->cpu || !nw_is_overdue(cpu, now) ||
		    counter_is_alive(nw_cpu(cpu), now))
			return;
		send_nmis(c, nw_cpu(cpu), true, now);
	}
}

static int on_power_event(struct notifier_block *block, unsigned long event, void *unused)
{
	bool begins = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
		      event == PM_RESTORE_PREPARE;

	WRITE_ONCE(suspending, begins);
	return NOTIFY_DONE;
}

static int on_panic(struct notifier_block *block, unsigned long event, void *unused)
{
	WRITE_ONCE(panicking, true);
	return NOTIFY_DONE;
}

static struct notifier_block power_notifier = { .notifier_call = on_power_event };
static struct notifier_block panic_notifier = { .notifier_call = on_panic, .priority = INT_MAX };

void nw_buddy_setup(void)
{
	register_pm_notifier(&power_notifier);
	atomic_notifier_chain_register(&panic_notifier_list, &panic_notifier);
}

void nw_buddy_shutdown(void)
{
	nw_knocks_drain();
	atomic_notifier_chain_unregister(&panic_notifier_list, &panic_notifier);
	unregister_pm_notifier(&power_notifier);
}
