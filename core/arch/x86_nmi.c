// SPDX-License-Identifier: GPL-2.0
/*
 * x86-64: sending NMIs, and telling ours from everybody else's.
 *
 * An NMI does not say who sent it. A sender first posts a flag, and whichever NMI comes next finds
 * it. As long as each NMI finds one flag, the numbers add up: if one from outside takes ours, ours
 * stands in for it. But an NMI can find two. Then either they have merged, or one is still on its
 * way and will find nothing, and an unknown NMI can panic the machine. So each flag too many, in
 * an NMI that has one of ours, is a credit for one such stray. It lasts until our sender has sent,
 * and for as long as another's vCPU may be held up. No other NMI is ever claimed.
 */
#include <asm/apic.h>
#include <asm/mach_traps.h>
#include <asm/nmi.h>

#include "arch/nmi.h"
#include "clock.h"
#include "compat/nmi_claims.h"
#include "compat/task.h"
#include "sleep.h"

#define STRAY_NS	(100 * NSEC_PER_MSEC)
/* Few senders share a CPU, and each has one NMI on its way. Any more have merged. */
#define MAX_CREDITS	4
#define DRAIN_US	10000
#define DRAIN_TRIES	100

struct mailbox {
	atomic_t posted;	/* set by the sender, cleared by the NMI that claims it */
	atomic_t senders;	/* how many CPUs are between posting and sending */
	atomic_t awaited;	/* set by the target: a credit counts from when they are done */
	u64 strays_until_ns;	/* both sides write it */
	/* Only the target's NMIs write the rest. */
	int credits;
	bool latched;		/* the posted NMI was sent before the last one had ended */
	u64 claimed_ns;		/* when the last NMI ended, if we claimed it; else zero */
};

static DEFINE_PER_CPU_ALIGNED(struct mailbox, mailboxes);
static const struct nw_nmi_ops *ops __read_mostly;

/* AMD's driver claims every NMI for 100 ms after an overflow. */
bool nw_arch_counter_hides_nmis(unsigned int cpu)
{
	return nw_gets_outside_nmis(cpu) && (boot_cpu_data.x86_vendor == X86_VENDOR_AMD ||
					     boot_cpu_data.x86_vendor == X86_VENDOR_HYGON);
}

static bool is_idle(unsigned int cpu, bool may_poll)
{
	const struct task_struct *task;
	bool idle;

	rcu_read_lock();
	task = nw_running_task(cpu);
	idle = is_idle_task(task) &&
	       (may_poll || !test_bit(TIF_POLLING_NRFLAG, &task->thread_info.flags)) &&
	       !(READ_ONCE(per_cpu(nw_preempt_count, cpu)) & (HARDIRQ_MASK | SOFTIRQ_MASK));
	rcu_read_unlock();
	return idle;
}

bool nw_arch_is_idle(unsigned int cpu)
{
	return is_idle(cpu, true);
}

/* One that polls is woken without an interrupt. */
bool nw_arch_is_asleep(unsigned int cpu)
{
	return is_idle(cpu, false);
}

/*
 * This NMI may have interrupted another sender. Sending to a mask of CPUs would use its
 * scratch space, and an xAPIC has it write the destination first and the command then.
 */
static void send_from_nmi(unsigned int cpu)
{
	bool two_steps = !x2apic_enabled();
	u32 destination = two_steps ? apic->read(APIC_ICR2) : 0;

	apic->send_IPI(cpu, NMI_VECTOR);
	if (two_steps) {
		if (apic->safe_wait_icr_idle)
			apic->safe_wait_icr_idle();
		apic->write(APIC_ICR2, destination);
	}
}

void nw_arch_send_nmi(unsigned int cpu)
{
	struct mailbox *box = per_cpu_ptr(&mailboxes, cpu);

	atomic_inc(&box->senders);
	/* Fully ordered, so an NMI that finds the flag in claim_nmi() finds us in @senders too. */
	if (!atomic_xchg(&box->posted, 1)) {
		if (in_nmi())
			send_from_nmi(cpu);
		else
			__apic_send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
		if (atomic_read(&box->awaited) && atomic_xchg(&box->awaited, 0))
			WRITE_ONCE(box->strays_until_ns, nw_now() + STRAY_NS);
	}
	/* Pairs with the acquire in has_credit(). */
	atomic_dec_return_release(&box->senders);
}

bool nw_arch_nmi_is_posted(void)
{
	return atomic_read(&this_cpu_ptr(&mailboxes)->posted);
}

static bool has_credit(struct mailbox *box)
{
	/* Pairs with the release in nw_arch_send_nmi(). */
	return READ_ONCE(box->credits) &&
	       ((atomic_read_acquire(&box->senders) && atomic_read(&box->awaited)) ||
		nw_now() < READ_ONCE(box->strays_until_ns));
}

static void grant(struct mailbox *box, int credits, u64 since_ns)
{
	WRITE_ONCE(box->credits, min(credits + (has_credit(box) ? box->credits : 0), MAX_CREDITS));
	if (since_ns + STRAY_NS > READ_ONCE(box->strays_until_ns))
		WRITE_ONCE(box->strays_until_ns, since_ns + STRAY_NS);
}

/* An error that the chipset reports is no stray, and would stay latched if it were claimed. */
static bool is_stray(struct mailbox *box)
{
	if (!has_credit(box) || x86_platform.get_nmi_reason() & NMI_REASON_MASK)
		return false;
	/* Blind to the others' claims, we cannot tell which NMI it was. */
	WRITE_ONCE(box->credits, box->credits - NW_SEES_CLAIMS);
	return true;
}

/* That can take long. All that was raised meanwhile has merged into one NMI, which comes next. */
static void pass_on(struct mailbox *box, struct pt_regs *regs)
{
	ops->outside(regs);
	if (ops->timer_has_fired(false))
		nw_arch_send_nmi(smp_processor_id());
	/* Pairs with the exchange in nw_arch_send_nmi(). */
	box->latched = atomic_read_acquire(&box->posted) && !atomic_read(&box->senders);
}

static noinline int claim_nmi(struct mailbox *box, struct pt_regs *regs)
{
	struct nw_claims others = nw_take_claims();
	bool posted = atomic_read(&box->posted), fired;
	bool merged = box->latched && others.overflowed;
	int ours, spare;

	box->latched = false;
	if (box->claimed_ns && others.later)
		grant(box, others.later, box->claimed_ns);
	/* A counter's NMI can take another sender's flag too, and leave that one's NMI over. */
	if (others.shared)
		grant(box, others.shared, others.shared_ns);
	fired = ops->timer_has_fired(!posted && !others.earlier);
	ours = posted + fired;
	spare = ours + others.earlier - merged - NW_SEES_CLAIMS;
	if (posted && spare && atomic_read(&box->senders))
		atomic_set(&box->awaited, 1);
	if (posted) {
		ops->ours(regs);
		/* Only now, or NMIs that come faster than they end would starve this CPU. */
		atomic_set(&box->posted, 0);
	}
	/*
	 * A PIC can raise several while it waits, and the counter may have overflowed only just
	 * now. Those merge with this one, which has a flag.
	 */
	if (fired || merged)
		nw_arch_send_nmi(smp_processor_id());

	if (ours && spare)
		grant(box, spare, nw_now());
	if (!ours && !others.earlier) {
		ours = is_stray(box);
		if (!ours && NW_SEES_CLAIMS)
			pass_on(box, regs);
	}
	box->claimed_ns = ours ? nw_now() : 0;
	/*
	 * The kernel adds these up. After a sum above one it drops unknown NMIs for as long as they
	 * find the CPU on the same instruction, which a stuck one may never leave.
	 */
	return (ours && !others.earlier) - others.baseless;
}

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	struct mailbox *box = this_cpu_ptr(&mailboxes);

	/* Most are for our counter alone. Whatever was raised during that one comes next. */
	if (!atomic_read(&box->posted) && !box->latched && !box->claimed_ns &&
	    nw_claimed_for_overflow() && !ops->timer_was_due())
		return NMI_DONE;
	return claim_nmi(box, regs);
}

/* An offline CPU drops NMIs, and would leave its mailbox posted for good. */
void nw_arch_nmi_cpu_online(void)
{
	atomic_set(&raw_cpu_ptr(&mailboxes)->posted, 0);
}

int nw_arch_nmi_setup(const struct nw_nmi_ops *its_ops)
{
	int err = nw_claims_setup(on_nmi, nw_arch_counter_hides_nmis(0));

	if (err)
		return err;
	ops = its_ops;
	err = register_nmi_handler(NMI_LOCAL, on_nmi, 0, "nmiwatch");
	if (err)
		nw_claims_shutdown();
	return err;
}

static bool nmi_in_flight(void)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		struct mailbox *box = per_cpu_ptr(&mailboxes, cpu);

		if (atomic_read(&box->posted) || has_credit(box))
			return true;
	}
	return false;
}

void nw_arch_nmi_shutdown(void)
{
	for (int try = 0; try < DRAIN_TRIES && nmi_in_flight(); try++)
		nw_sleep_us(DRAIN_US, 2 * DRAIN_US);
	unregister_nmi_handler(NMI_LOCAL, "nmiwatch");
	nw_claims_shutdown();
}
