// SPDX-License-Identifier: GPL-2.0
/* Snapshots of a CPU that may be stuck. The header has the protocol. */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "arch/inspect.h"
#include "cpu.h"
#include "memory.h"
#include "pulse_lock.h"
#include "watchdog/incident/symbol.h"

#define REFRESH_NS	(NSEC_PER_MSEC / 2)

/* A try fails only if another snapshot is completed during it. */
#define COPY_TRIES	16

struct snapshots {
	unsigned int count;
	struct nw_snapshot last[2];
	struct nw_saved_words saved;
};

/* A CPU's own, and where its buddy reads stacks, that one's. */
static struct snapshots __percpu *snapshots;

static struct snapshots *snapshots_of(unsigned int cpu, bool remote)
{
	return per_cpu_ptr(snapshots, cpu) + (NW_CAN_READ_STACKS && remote);
}

/* Others read @to meanwhile, so what stays the same is never cleared. */
static void copy_stack(unsigned long *to, size_t size, unsigned long from)
{
	unsigned long base = (unsigned long)current->stack;
	size_t len = size;

	/* Any other stack ends at a page that is not there. */
	if (from - base < THREAD_SIZE)
		len = min(size, base + THREAD_SIZE - from);
	else if (!nw_is_ram(from + size - 1))
		len = min(size, PAGE_ALIGN(from + 1) - from);

	/* On the way into the kernel, the stack pointer is still whatever user space chose. */
	if (!nw_is_ram(from) || copy_from_kernel_nofault(to, (void *)from, len))
		len = 0;
	memset((void *)to + len, 0, size - len);
}

static void copy_words(unsigned long *to, size_t size, struct pt_regs *regs)
{
	memcpy(to, regs, sizeof(*regs));
	copy_stack(to + sizeof(*regs) / sizeof(long), size - sizeof(*regs),
		   kernel_stack_pointer(regs));
}

/* Out of line, so that a test can stop a CPU here. */
noinline void nw_save_words(struct nw_saved_words *saved, struct pt_regs *regs,
			    unsigned long outer_regs)
{
	copy_words(saved->own, sizeof(saved->own), regs);
	/* Those registers were saved on top of their own stack. */
	copy_stack(saved->interrupted, sizeof(saved->interrupted), outer_regs);
}

void nw_save_stack_words(struct nw_saved_words *saved, unsigned long sp, unsigned long outer_regs)
{
	copy_stack(saved->own, sizeof(saved->own), sp);
	copy_stack(saved->interrupted, sizeof(saved->interrupted), outer_regs);
}

static struct nw_snapshot *begin_write(struct snapshots *its, u64 now, const struct nw_view *view)
{
	struct nw_snapshot *next = &its->last[(its->count + 1) % 2];

	/* Pairs with the smp_rmb() in nw_copy_snapshot(): the last count comes before these. */
	smp_wmb();
	next->time_ns = now;
	if (next->view.time_ns != view->time_ns)
		next->view = *view;
	return next;
}

static void end_write(struct snapshots *its, struct nw_snapshot *next)
{
	next->nested = nw_interrupted_frame(next->stack.frames, next->stack.nr_frames) <
		       next->stack.nr_frames;
	/* Pairs with the acquire in nw_copy_snapshot(). */
	smp_store_release(&its->count, its->count + 1);
}

void nw_take_snapshot(const struct nw_pulse *pulse, const struct nw_view *view, bool passing)
{
	struct snapshots *own = snapshots_of(smp_processor_id(), false);
	const struct nw_sample *sample = pulse->sample;
	struct nw_snapshot *next;

	nw_assert_pulse_locked();
	if (sample->time_ns < own->last[own->count % 2].time_ns + REFRESH_NS &&
	    sample->time_ns != view->time_ns)
		return;
	next = begin_write(own, sample->time_ns, view);
	next->several_locks = (preempt_count() & PREEMPT_MASK) > PREEMPT_OFFSET;
	nw_stack_of(&next->stack, sample);
	copy_words(next->words, sizeof(next->words), pulse->regs);
	if (passing)
		nw_save_stack_words(&own->saved, 0, pulse->outer_regs);
	else
		nw_save_words(&own->saved, pulse->regs, pulse->outer_regs);
	end_write(own, next);
}

void nw_take_remote_snapshot(unsigned int cpu, const struct nw_stack *stack, unsigned long sp,
			     unsigned long outer_regs, const struct nw_view *view)
{
	struct snapshots *its = snapshots_of(cpu, true);
	struct nw_snapshot *next = begin_write(its, view->time_ns, view);

	next->stack = *stack;
	nw_save_stack_words(&its->saved, sp, outer_regs);
	end_write(its, next);
}

bool nw_copy_snapshot(unsigned int cpu, bool remote, struct nw_snapshot *to)
{
	const struct snapshots *its = snapshots_of(cpu, remote);

	for (int try = 0; try < COPY_TRIES; try++) {
		/* Pairs with the release in nw_take_snapshot(). */
		unsigned int count = smp_load_acquire(&its->count);

		/* A torn copy is caught below. */
		data_race(*to = its->last[count % 2]);
		/* Pairs with the smp_wmb() in nw_take_snapshot(). */
		smp_rmb();
		if (READ_ONCE(its->count) == count)
			return count;
	}
	return false;
}

const struct nw_saved_words *nw_saved_words_of(unsigned int cpu, bool remote)
{
	return &snapshots_of(cpu, remote)->saved;
}

int nw_snapshot_setup(void)
{
	snapshots = nw_alloc_percpu_bytes((1 + NW_CAN_READ_STACKS) * sizeof(*snapshots),
					  __alignof__(*snapshots));
	return snapshots ? 0 : -ENOMEM;
}
