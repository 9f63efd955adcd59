// SPDX-License-Identifier: GPL-2.0
/*
 * arm64: the stack of another CPU that waits for a spinlock, read from its memory.
 *
 * A waiter sits in WFE, where the cycle counter of many cores stops, so it takes no NMI.
 * Its frame records are there all the same: the slow path's own, and from that a chain to
 * the top of the stack in which each caller calls the function before it.
 *
 * The chain outlasts the wait until the next call overwrites it. So a CPU that has taken the
 * lock and hangs at once, in a device's register or in its host, looks the same.
 *
 * That CPU may run on meanwhile, and its stack may go, so every read can fail.
 */
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>
#include <asm/pointer_auth.h>

#include "arch/inspect.h"
#include "arch/unwind.h"
#include "arch/waiter.h"

#define BL_MASK		0xfc000000
#define BL		0x94000000
#define BLR_MASK	0xfffffc1f
#define BLR		0xd63f0000
#define BR_X16		0xd61f0200

/* A larger function breaks the chain, and the waiter goes unrecognised. */
#define MAX_FUNCTION_BYTES	SZ_16K

/* More than the heartbeat has above it on the IRQ stack, and less than a guard page. */
#define ABOVE_HEARTBEAT_BYTES	SZ_2K

#define MAX_DEPTH	64

/* What x29 points to. */
struct record {
	unsigned long fp;
	unsigned long lr;
};

/* Each CPU writes its own. */
static DEFINE_PER_CPU(unsigned long, heartbeat_sp);
static DEFINE_PER_CPU(struct task_struct *, idle_tasks);

void nw_arch_note_stacks(void)
{
	WRITE_ONCE(*this_cpu_ptr(&heartbeat_sp), (unsigned long)__builtin_frame_address(0));
	if (is_idle_task(current))
		WRITE_ONCE(*this_cpu_ptr(&idle_tasks), current);
}

static bool read_record(struct record *record, unsigned long address)
{
	if (copy_from_kernel_nofault(record, (void *)address, sizeof(*record)))
		return false;
	record->lr = ptrauth_strip_kernel_insn_pac(record->lr);
	return true;
}

/* Zero if there is none. The address is any word from a stack, and may be a device's. */
static u32 instruction_at(unsigned long address)
{
	__le32 word;

	if (address % sizeof(word) || !nw_is_ram(address) ||
	    copy_from_kernel_nofault(&word, (void *)address, sizeof(word)))
		return 0;
	return le32_to_cpu(word);
}

/* A module calls what is far away through ADRP, ADD and BR. */
static unsigned long past_veneer(unsigned long target)
{
	u32 adrp = instruction_at(target), add = instruction_at(target + 4);
	long pages = sign_extend64((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 20);

	if (instruction_at(target + 8) != BR_X16)
		return target;
	return ALIGN_DOWN(target, SZ_4K) + pages * SZ_4K + (add >> 10 & 0xfff);
}

/* The function that the BL before @lr calls; zero if that is no BL. */
static unsigned long callee_of(unsigned long lr)
{
	u32 call = instruction_at(lr - 4);

	return (call & BL_MASK) == BL ? past_veneer(lr - 4 + 4 * sign_extend64(call, 25)) : 0;
}

static bool may_have_called(unsigned long lr, unsigned long inner)
{
	return (instruction_at(lr - 4) & BLR_MASK) == BLR ||
	       inner - callee_of(lr) < MAX_FUNCTION_BYTES;
}

static bool is_slow_path(unsigned long function)
{
#ifdef CONFIG_QUEUED_RWLOCKS
	if (function == (unsigned long)queued_read_lock_slowpath ||
	    function == (unsigned long)queued_write_lock_slowpath)
		return true;
#endif
#ifdef CONFIG_QUEUED_SPINLOCKS
	return function == (unsigned long)queued_spin_lock_slowpath;
#else
	return false;
#endif
}

/* Of one stack. */
struct search {
	unsigned long low;	/* the lowest address at which to look for the slow path's record */
	unsigned long high;	/* no record lies at or above this */
	unsigned long end_low;	/* a whole chain ends in a pointer that is at least this */
	unsigned long end_high;	/* and at most this */
};

/* Returns how many frames there are from the record at @fp; zero unless it is a waiter's. */
static unsigned int follow(const struct search *search, unsigned long fp, u64 *frames,
			   unsigned int max)
{
	unsigned int count = 0;
	struct record record;
	unsigned long inner;

	if (!read_record(&record, fp) || record.fp <= fp || record.fp >= search->high)
		return 0;
	inner = callee_of(record.lr);
	if (!is_slow_path(inner))
		return 0;
	nw_push_frame(frames, &count, max, NMIWATCH_FRAME_PC, inner);
	while (count < MAX_DEPTH && may_have_called(record.lr, inner)) {
		nw_push_frame(frames, &count, max, NMIWATCH_FRAME_RETURN, record.lr);
		if (record.fp >= search->end_low && record.fp <= search->end_high)
			return min(count, max);
		if (record.fp <= fp || record.fp >= search->high)
			break;
		fp = record.fp;
		inner = record.lr;
		if (!read_record(&record, fp))
			break;
	}
	return 0;
}

/* From the top: what earlier waits have left lies below the frames that are in use. */
static unsigned int find(const struct search *search, u64 *frames, unsigned int max)
{
	unsigned int count = 0;

	for (unsigned long fp = ALIGN_DOWN(search->high, 16) - 16; !count && fp >= search->low;
	     fp -= 16)
		count = follow(search, fp, frames, max);
	return count;
}

unsigned int nw_find_waiter(const struct task_struct *task, unsigned int cpu, u64 *frames,
			    unsigned int max)
{
	const struct task_struct *running = task ?: READ_ONCE(per_cpu(idle_tasks, cpu));
	unsigned long base = running ? (unsigned long)READ_ONCE(running->stack) : 0;
	unsigned long top = base + THREAD_SIZE - sizeof(struct pt_regs) +
			    offsetof(struct pt_regs, stackframe);
	unsigned long irq_sp = READ_ONCE(per_cpu(heartbeat_sp, cpu));
	struct search own = { base, top, top, top };
	struct search irq = {
		irq_sp - IRQ_STACK_SIZE / 2, irq_sp + ABOVE_HEARTBEAT_BYTES, base, top
	};

	if (!base)
		return 0;
	/* An interrupt overwrites what the task has left behind, but not the other way round. */
	return find(&own, frames, max) ?: irq_sp ? find(&irq, frames, max) : 0;
}
