// SPDX-License-Identifier: GPL-2.0
/* x86-64: the buddy's NMI, the kernel's own unwinder, and registers. */
#include <linux/delay.h>
#include <linux/kernel_stat.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>
#include <asm/apic.h>
#include <asm/nmi.h>
#include <asm/text-patching.h>
#include <asm/unwind.h>

#include "core/arch.h"
#include "core/cpu.h"

#define STRAY_NS	(100 * NSEC_PER_MSEC)
#define DRAIN_MS	10
#define DRAIN_TRIES	100

#define MAX_LEAF_BYTES	1024

/* As in an oops, for scripts/decodecode. */
#define CODE_BYTES	64
#define CODE_BEFORE	42

/**
 * struct mailbox - the NMI that is on its way to a CPU
 * @posted: set by the sender, cleared by the NMI that claims it
 * @senders: how many CPUs are between posting and sending
 * @strays_until_ns: STRAY_NS after the latest send or claim; written by both sides
 *
 * An NMI does not say who sent it. If another sender's NMI claims @posted, ours
 * comes after it and finds nothing, and an unknown NMI can panic the machine.
 * Ours can do the same to any other sender, and one NMI can do it to several.
 * So for a short time the NMI_UNKNOWN handler takes every stray, however many.
 */
struct mailbox {
	atomic_t posted;
	atomic_t senders;
	u64 strays_until_ns;
};

static DEFINE_PER_CPU_ALIGNED(struct mailbox, mailboxes);

const bool nw_arch_can_send_nmi = true;

/* AMD's do, before Zen 4. */
const bool nw_arch_counts_in_handler = true;

/* AMD's driver claims every NMI for 100 ms after an overflow. External ones go to CPU 0. */
bool nw_arch_counter_hides_nmis(unsigned int cpu)
{
	return !cpu && (boot_cpu_data.x86_vendor == X86_VENDOR_AMD ||
			boot_cpu_data.x86_vendor == X86_VENDOR_HYGON);
}

/* The breakpoint itself counts as one. */
bool nw_probe_is_in_nmi(void)
{
	return nmi_count() > NMI_OFFSET;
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
	u64 now;

	if (!atomic_read(&box->posted))
		return NMI_DONE;
	now = nw_now();
	nw_pulse_timed(nw_this_cpu(), regs, now);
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
void nw_arch_cpu_online(void)
{
	atomic_set(&raw_cpu_ptr(&mailboxes)->posted, 0);
}

int nw_arch_setup(void)
{
	int err = register_nmi_handler(NMI_LOCAL, claim_nmi, 0, "nmiwatch");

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

void nw_arch_shutdown(void)
{
	for (int try = 0; try < DRAIN_TRIES && nmi_in_flight(); try++)
		msleep(DRAIN_MS);
	/* Its grace period lets a straggler in, while strays are still claimed. */
	unregister_nmi_handler(NMI_LOCAL, "nmiwatch");
	unregister_nmi_handler(NMI_UNKNOWN, "nmiwatch");
}

bool nw_arch_masked(const struct pt_regs *regs)
{
	return !(regs->flags & X86_EFLAGS_IF);
}

/* Frame pointers skip the caller of a function that has made no frame. Zero if it has one. */
static unsigned long frameless_caller(struct pt_regs *regs)
{
	struct {
		u8 opcode;
		s32 offset;
	} __packed call;
	unsigned long caller;

	if (!nw_is_ram(regs->sp) || get_kernel_nofault(caller, (unsigned long *)regs->sp))
		return 0;
	if (caller < __START_KERNEL_map + sizeof(call) || caller >= MODULES_END ||
	    copy_from_kernel_nofault(&call, (void *)caller - sizeof(call), sizeof(call)))
		return 0;
	if (call.opcode != CALL_INSN_OPCODE || regs->ip - (caller + call.offset) >= MAX_LEAF_BYTES)
		return 0;
	return caller;
}

/* The same calls serve ORC and frame pointers. Both start at the caller of @regs. */
unsigned int nw_arch_unwind(u64 *frames, unsigned int max, struct pt_regs *regs,
			    unsigned long *outer)
{
	unsigned long link = IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) ? frameless_caller(regs) : 0;
	struct unwind_state state;
	unsigned int count = 0;

	*outer = 0;
	nw_push_frame(frames, &count, max, NMIWATCH_FRAME_PC, regs->ip);
	if (link)
		nw_push_frame(frames, &count, max, NMIWATCH_FRAME_LINK, link);
	for (unwind_start(&state, current, regs, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		unsigned long address = unwind_get_return_address(&state);
		struct pt_regs *saved = unwind_get_entry_regs(&state, NULL);

		if (!address ||
		    !nw_push_frame(frames, &count, max,
				   saved ? NMIWATCH_FRAME_PC : NMIWATCH_FRAME_RETURN, address))
			break;
		*outer = *outer ?: (unsigned long)saved;
	}
	return count;
}

static bool follow_user_frame(struct nw_user_frame *frame)
{
	return !copy_from_user_nmi(frame, (void __user *)frame->fp, sizeof(*frame));
}

unsigned int nw_arch_user_callers(u64 *frames, unsigned int max, struct pt_regs *regs)
{
	struct nw_user_frame frame = { .fp = regs->bp };

	if (!user_64bit_mode(regs))
		return 0;
	if (copy_from_user_nmi(&frame.caller, (void __user *)regs->sp, sizeof(frame.caller)))
		frame.caller = 0;
	return nw_walk_user(frames, max, regs->sp, frame, follow_user_frame);
}

bool nw_is_ram(unsigned long address)
{
	unsigned long pfn;
	struct page *page;

	/* The first megabyte is mapped whole, its video memory too. */
	if (virt_addr_valid((void *)address))
		return __pa(address) >= SZ_1M;
	if (!is_vmalloc_addr((void *)address) &&
	    (address < MODULES_VADDR || address >= MODULES_END))
		return false;
	page = vmalloc_to_page((void *)address);
	pfn = page ? page_to_pfn(page) : 0;
	return page && pfn_valid(pfn) && !PageReserved(page);
}

unsigned long nw_saved_register(const struct pt_regs *regs)
{
	return regs->bx;
}

unsigned int nw_interrupt_count(void)
{
	unsigned int count = this_cpu_read(nw_irq_stat_timer) + this_cpu_read(nw_irq_stat_work);

#ifdef CONFIG_SMP
	count += this_cpu_read(nw_irq_stat_call);
#endif
	return kstat_this_cpu->irqs_sum + count;
}

/* Nothing holds an NMI up. */
bool nw_is_between_interrupts(void)
{
	return false;
}

/* A buddy's NMI wakes a waiter that has halted. */
unsigned int nw_find_waiter(const struct task_struct *task, unsigned int cpu, u64 *frames,
			    unsigned int max)
{
	return 0;
}

void nw_format_code(const struct pt_regs *regs, char *buf, size_t size)
{
	u8 code[CODE_BYTES];
	size_t len = 0;

	*buf = '\0';
	if (copy_from_kernel_nofault(code, (void *)regs->ip - CODE_BEFORE, sizeof(code)))
		return;
	for (int i = 0; i < CODE_BYTES; i++)
		len += scnprintf(buf + len, size - len, i == CODE_BEFORE ? " <%02x>" : " %02x",
				 code[i]);
}

bool nw_format_regs(const struct pt_regs *regs, unsigned int line, char *buf, size_t size)
{
	static const struct {
		char name[4];
		unsigned int offset;
	} table[] = {
#define REG(name, field) { name, offsetof(struct pt_regs, field) }
		REG("RAX", ax), REG("RBX", bx), REG("RCX", cx),
		REG("RDX", dx), REG("RSI", si), REG("RDI", di),
		REG("RBP", bp), REG("R08", r8), REG("R09", r9),
		REG("R10", r10), REG("R11", r11), REG("R12", r12),
		REG("R13", r13), REG("R14", r14), REG("R15", r15),
#undef REG
	};
	size_t len = 0;

	if (line == 0) {
		snprintf(buf, size, "RIP: %04x:%pS", (u16)regs->cs, (void *)regs->ip);
		return true;
	}
	if (line == 1) {
		snprintf(buf, size, "RSP: %04x:%016lx EFLAGS: %08lx", (u16)regs->ss, regs->sp,
			 regs->flags);
		return true;
	}
	for (unsigned int i = (line - 2) * 3; i < (line - 1) * 3 && i < ARRAY_SIZE(table); i++)
		len += scnprintf(buf + len, size - len, "%s%s: %016lx", len ? " " : "",
				 table[i].name, *(const unsigned long *)((const void *)regs +
									 table[i].offset));
	return len;
}
