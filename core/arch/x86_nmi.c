// SPDX-License-Identifier: GPL-2.0
/*
 * x86-64: the buddy's NMI.
 *
 * An NMI does not say who sent it, so the sender first posts a flag in the target's mailbox. If
 * another sender's NMI claims that flag, ours comes after it and finds nothing, and an unknown
 * NMI can panic the machine. Ours can do the same to any other sender, and one NMI can do it to
 * several. So for a short time the NMI_UNKNOWN handler takes every stray, however many.
 */
#include <linux/delay.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include "arch/nmi.h"
#include "clock.h"

#define STRAY_NS	(100 * NSEC_PER_MSEC)
#define DRAIN_MS	10
#define DRAIN_TRIES	100

struct mailbox {
	atomic_t posted;	/* set by the sender, cleared by the NMI that claims it */
	atomic_t senders;	/* how many CPUs are between posting and sending */
	u64 strays_until_ns;	/* STRAY_NS after the latest send or claim; both sides write it */
};

static DEFINE_PER_CPU_ALIGNED(struct mailbox, mailboxes);
static void (*on_nmi)(struct pt_regs *regs, u64 now) __read_mostly;

/* AMD's driver claims every NMI for 100 ms after an overflow. External ones go to CPU 0. */
bool nw_arch_counter_hides_nmis(unsigned int cpu)
{
	return !cpu && (boot_cpu_data.x86_vendor == X86_VENDOR_AMD ||
			boot_cpu_data.x86_vendor == X86_VENDOR_HYGON);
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
		WRITE_ONCE(box->strays_until_ns, nw_now() + STRAY_NS);
	}
	/* Pairs with the acquire in claim_stray(). */
	atomic_dec_return_release(&box->senders);
}

bool nw_arch_nmi_is_posted(void)
{
	return atomic_read(&this_cpu_ptr(&mailboxes)->posted);
}

static int claim_nmi(unsigned int type, struct pt_regs *regs)
{
	struct mailbox *box = this_cpu_ptr(&mailboxes);

	if (!atomic_read(&box->posted))
		return NMI_DONE;
	on_nmi(regs, nw_now());
	WRITE_ONCE(box->strays_until_ns, nw_now() + STRAY_NS);
	/* Only now, or NMIs that come faster than they end would starve this CPU. */
	atomic_set(&box->posted, 0);
	return NMI_HANDLED;
}

static int claim_stray(unsigned int type, struct pt_regs *regs)
{
	struct mailbox *box = this_cpu_ptr(&mailboxes);

	/* Pairs with the release in nw_arch_send_nmi(). */
	if (atomic_read_acquire(&box->senders) || nw_now() < READ_ONCE(box->strays_until_ns))
		return NMI_HANDLED;
	return NMI_DONE;
}

/* An offline CPU drops NMIs, and would leave its mailbox posted for good. */
void nw_arch_nmi_cpu_online(void)
{
	atomic_set(&raw_cpu_ptr(&mailboxes)->posted, 0);
}

int nw_arch_nmi_setup(void (*handler)(struct pt_regs *regs, u64 now))
{
	int err;

	on_nmi = handler;
	err = register_nmi_handler(NMI_LOCAL, claim_nmi, 0, "nmiwatch");
	if (err)
		return err;
	err = register_nmi_handler(NMI_UNKNOWN, claim_stray, 0, "nmiwatch");
	if (err)
		unregister_nmi_handler(NMI_LOCAL, "nmiwatch");
	return err;
}

static bool nmi_in_flight(void)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		if (atomic_read(&per_cpu(mailboxes, cpu).posted))
			return true;
	}
	return false;
}

void nw_arch_nmi_shutdown(void)
{
	for (int try = 0; try < DRAIN_TRIES && nmi_in_flight(); try++)
		msleep(DRAIN_MS);
	/* Its grace period lets a straggler in, while strays are still claimed. */
	unregister_nmi_handler(NMI_LOCAL, "nmiwatch");
	unregister_nmi_handler(NMI_UNKNOWN, "nmiwatch");
}
