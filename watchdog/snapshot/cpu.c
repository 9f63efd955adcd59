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

static struct snapshots __percpu *snapshots;

/* Others read @to meanwhile, so what stays the same is never cleared. */
static void copy_stack(unsigned long *to, size_t size, unsigned long from)
{
	unsigned long base = (unsigned long)current->stack;
	unsigned long end = from - base < THREAD_SIZE ? base + THREAD_SIZE : PAGE_ALIGN(from + 1);
	size_t len = min(size, end - from);

	/* On the way into the kernel, the stack pointer is still whatever user space chose. */
	if (!nw_is_ram(from) || copy_from_kernel_nofault(to, (void *)from, len))
		len = 0;
	memset((void *)to + len, 0, size - len);
}

void nw_save_words(struct nw_saved_words *saved, struct pt_regs *regs, unsigned long outer_regs)
{
	memcpy(saved->own, regs, sizeof(*regs));
	copy_stack(saved->own + sizeof(*regs) / sizeof(long), sizeof(saved->own) - sizeof(*regs),
		   kernel_stack_pointer(regs));
	/* Those registers were saved on top of their own stack. */
	copy_stack(saved->interrupted, sizeof(saved->interrupted), outer_regs);
}

void nw_take_snapshot(const struct nw_pulse *pulse)
{
	struct snapshots *own = this_cpu_ptr(snapshots);
	struct nw_snapshot *next = &own->last[(own->count + 1) % 2];
	const struct nw_sample *sample = pulse->sample;

	nw_assert_pulse_locked();
	if (sample->time_ns < own->last[own->count % 2].time_ns + REFRESH_NS)
		return;
	/* Pairs with the smp_rmb() in nw_copy_snapshot(): the last count comes before these. */
	smp_wmb();
	next->time_ns = sample->time_ns;
	next->nested = nw_interrupted_frame(sample->frames, sample->nr_frames) < sample->nr_frames;
	next->nested_lock = next->nested && (preempt_count() & PREEMPT_MASK) > PREEMPT_OFFSET;
	nw_stack_of(&next->stack, sample);
	nw_save_words(&own->saved, pulse->regs, pulse->outer_regs);
	BUILD_BUG_ON(sizeof(next->words) > sizeof(own->saved.own));
	memcpy(next->words, own->saved.own, sizeof(next->words));
	/* Pairs with the acquire in nw_copy_snapshot(). */
	smp_store_release(&own->count, own->count + 1);
}

bool nw_copy_snapshot(unsigned int cpu, struct nw_snapshot *to)
{
	const struct snapshots *its = per_cpu_ptr(snapshots, cpu);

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

const struct nw_saved_words *nw_saved_words_of(unsigned int cpu)
{
	return &per_cpu_ptr(snapshots, cpu)->saved;
}

int nw_snapshot_setup(void)
{
	snapshots = nw_alloc_percpu(struct snapshots);
	return snapshots ? 0 : -ENOMEM;
}
