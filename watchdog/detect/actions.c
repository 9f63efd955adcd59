// SPDX-License-Identifier: GPL-2.0
/*
 * At a lockup the kernel's detector ejects a BPF scheduler, which may be the cause, and prints
 * what hardlockup_sys_info asks for. This does the same, by SysRq keys.
 *
 * Whoever finds the lockup only asks for the keys. Their handlers take locks that the stuck CPU
 * may hold, such as its runqueue's, so a heartbeat presses them: after the report, and only if the
 * panic can do without that CPU. If no heartbeat does, the stuck CPU's NMI ejects the scheduler,
 * where that takes no lock.
 *
 * The panic waits, for one threshold at most, by a clock that depends on none of this.
 */
#include "actions.h"
#include "clock.h"
#include "compat/sysrq.h"
#include "grace.h"
#include "health.h"
#include "knobs.h"
#include "log.h"
#include "rate.h"
#include "thread.h"
#include "watchdog/incident/pending.h"

/* How long a heartbeat waits for the report, and an NMI for a heartbeat. */
#define HEARTBEAT_WAITS_NS	(250 * NSEC_PER_MSEC)
#define NMI_WAITS_NS		(500 * NSEC_PER_MSEC)

#define MIN_REPRIEVE_NS		(2ULL * NSEC_PER_SEC)

/* A key that the kernel lacks would print SysRq's help. */
static const u8 sys_info_keys[NW_SYS_INFO_KINDS] = {
	[NW_SYS_INFO_TASKS] = 't',
	[NW_SYS_INFO_MEM] = 'm',
	[NW_SYS_INFO_TIMERS] = 'q',
	[NW_SYS_INFO_LOCKS] = IS_ENABLED(CONFIG_LOCKDEP) ? 'd' : 0,
	[NW_SYS_INFO_FTRACE] = IS_ENABLED(CONFIG_TRACING) ? 'z' : 0,
	[NW_SYS_INFO_BLOCKED_TASKS] = 'w',
};

/* Bits of @due, after those of enum nw_sys_info. Only the holder of PRESSING clears any. */
enum { EJECT = NW_SYS_INFO_KINDS, PRESSING };
static unsigned long due;

/* The latest request. Whoever moves @asked_ns on writes the rest. */
static u64 asked_ns;
static unsigned int asked_for_cpu;

/* For a CPU's latest lockup. Its own NMI and its buddy may both write the same here. */
struct reprieve {
	u64 since_ns;
	bool for_scheduler;
	bool has_helper;	/* another CPU was healthy then; printing the report can end that */
};

static DEFINE_PER_CPU(struct reprieve, reprieves);

/* CPUs that were stuck by the time of a request share it. */
static void ask(const struct nw_incident *incident, bool eject, u64 now)
{
	unsigned long keys = READ_ONCE(nw_sys_info) | (eject ? BIT(EJECT) : 0);
	u64 last_ns = READ_ONCE(asked_ns);

	if (!keys || last_ns > incident->start_ns || cmpxchg(&asked_ns, last_ns, now) != last_ns)
		return;
	if (!sysrq_mask()) {
		nw_log(KERN_WARNING,
		       "cannot %s, because SysRq is off. kernel.sysrq=512 allows it, and enables no key.",
		       eject ? "eject the BPF scheduler" : "print hardlockup_sys_info");
		return;
	}
	WRITE_ONCE(asked_for_cpu, incident->cpu);
	set_mask_bits(&due, 0, keys);
}

static void eject_if_due(void)
{
	if (!test_and_clear_bit(EJECT, &due))
		return;
	nw_log(KERN_CRIT, "ejecting the BPF scheduler, which may be why cpu %u has locked up",
	       READ_ONCE(asked_for_cpu));
	nw_press_sysrq('S', SYSRQ_ENABLE_RTNICE);
}

static void eject_from_nmi(u64 now)
{
	if (!NW_SYSRQ_EJECTS_IN_NMI || !test_bit(EJECT, &due))
		return;
	if (now < READ_ONCE(asked_ns) + NMI_WAITS_NS &&
	    nw_other_is_healthy(smp_processor_id(), now))
		return;
	if (test_and_set_bit_lock(PRESSING, &due))
		return;
	eject_if_due();
	clear_bit_unlock(PRESSING, &due);
}

static bool is_being_served(const struct reprieve *reprieve)
{
	return test_bit(PRESSING, &due) || (READ_ONCE(due) && READ_ONCE(reprieve->has_helper));
}

enum nw_verdict nw_actions_ask(const struct nw_incident *incident, const struct nw_limits *limits,
			       enum nw_verdict verdict)
{
	struct reprieve *reprieve = per_cpu_ptr(&reprieves, incident->cpu);
	u64 now;

	if (verdict < NW_VERDICT_LOCKUP || READ_ONCE(nw_shadow))
		return verdict;
	now = nw_now();
	if (READ_ONCE(reprieve->since_ns) < incident->start_ns) {
		bool eject = nw_has_bpf_scheduler();

		WRITE_ONCE(reprieve->for_scheduler, eject && sysrq_mask());
		WRITE_ONCE(reprieve->has_helper, nw_other_is_healthy(incident->cpu, now));
		WRITE_ONCE(reprieve->since_ns, now);
		ask(incident, eject, now);
	}
	if (in_nmi())
		eject_from_nmi(now);
	if (now >= READ_ONCE(reprieve->since_ns) + max(limits->thresh_ns, MIN_REPRIEVE_NS))
		return verdict;
	if (READ_ONCE(reprieve->for_scheduler) || is_being_served(reprieve))
		return NW_VERDICT_LOCKUP;
	return verdict;
}

/* If this CPU hangs, a panic takes its own counter, the dead-man timer, or another buddy. */
static bool may_hang(unsigned int stuck, u64 now)
{
	unsigned int cpu = raw_smp_processor_id();

	return !nw_limits(stuck).panic_ns || nw_has_deadman() || nw_other_is_healthy(cpu, now) ||
	       (nw_source(cpu) == NW_SOURCE_CYCLES && nw_limits(cpu).panic_ns);
}

static bool is_time_to_press(void)
{
	unsigned int stuck = READ_ONCE(asked_for_cpu);
	u64 now = nw_now();

	return (nw_pending_has(nw_pending(stuck, NW_HARD), NW_LOGGED) ||
		now >= READ_ONCE(asked_ns) + HEARTBEAT_WAITS_NS) && may_hang(stuck, now);
}

static void dump_what_is_due(void)
{
	for (int kind = 0; kind < NW_SYS_INFO_KINDS; kind++) {
		if (test_and_clear_bit(kind, &due) && sys_info_keys[kind])
			nw_press_sysrq(sys_info_keys[kind], SYSRQ_ENABLE_DUMP);
	}
}

static bool begin_pressing(void)
{
	return READ_ONCE(due) && is_time_to_press() && !test_and_set_bit_lock(PRESSING, &due);
}

void nw_actions_run(void)
{
	lockdep_assert_irqs_disabled();
	if (!begin_pressing())
		return;
	nw_grace_for_printing(true);
	eject_if_due();
	/* With PREEMPT_RT, the dumps take locks that sleep. */
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		dump_what_is_due();
	nw_grace_for_printing(false);
	clear_bit_unlock(PRESSING, &due);
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && READ_ONCE(due) && !nw_in_real_time_task())
		nw_queue_work();
}

void nw_actions_work(void)
{
	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || !begin_pressing())
		return;
	dump_what_is_due();
	clear_bit_unlock(PRESSING, &due);
}
