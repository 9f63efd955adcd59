// SPDX-License-Identifier: GPL-2.0
/* What a CPU that may be stuck leaves of itself, for another CPU's report. */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "watchdog/watchdog.h"

/* Between the slow path and the instruction can lie a hypervisor's wait and its callers. */
#define WAIT_FRAMES	4

/* A waiter with interrupts on is now and then found on its way into one. */
#define MAX_STRAYS	2

#define REFRESH_NS	(NSEC_PER_MSEC / 2)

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

void nw_take_traces(struct nw_traces *traces, struct pt_regs *regs, unsigned long outer_regs)
{
	memcpy(traces->own, regs, sizeof(*regs));
	copy_stack(traces->own + sizeof(*regs) / sizeof(long), sizeof(traces->own) - sizeof(*regs),
		   kernel_stack_pointer(regs));
	/* Those registers were saved on top of their own stack. */
	copy_stack(traces->interrupted, sizeof(traces->interrupted), outer_regs);
}

static bool is_in_lock(const struct nw_sample *sample, unsigned int first)
{
	for (unsigned int i = first; i < min_t(int, first + WAIT_FRAMES, sample->nr_frames); i++) {
		if (in_lock_functions(nmiwatch_frame_address(sample->frames[i])))
			return true;
	}
	return false;
}

static void note_waiting(struct nw_pose *pose, const struct nw_sample *sample, unsigned int outer)
{
	if (is_in_lock(sample, 0) || (pose->waiting_ns && is_in_lock(sample, outer))) {
		pose->strays = 0;
		WRITE_ONCE(pose->waiting_ns, pose->waiting_ns ?: sample->time_ns);
	} else if (++pose->strays > MAX_STRAYS) {
		WRITE_ONCE(pose->waiting_ns, 0);
	}
}

void nw_pose_pulse(struct nw_watch *watch, const struct nw_pulse *pulse)
{
	const struct nw_sample *sample = pulse->sample;
	struct nw_pose *pose = &watch->pose;
	struct nw_look *next = &pose->looks[(pose->seq + 1) % 2];
	unsigned int outer;
	bool nested, passing;

	if (watch->hog.switched || !sample->nr_frames || sample->context == NMIWATCH_CONTEXT_IDLE)
		WRITE_ONCE(pose->waiting_ns, 0);
	if (!sample->nr_frames ||
	    (!watch->stall.open && (!watch->hog.since_ns || watch->hog.switched)))
		return;

	outer = nw_interrupted_frame(sample->frames, sample->nr_frames);
	nested = outer < sample->nr_frames;
	passing = nested && !pose->was_nested && !watch->stall.known;
	pose->was_nested = nested;
	note_waiting(pose, sample, outer);
	if (passing || (!watch->stall.known && !watch->hog.lingering) ||
	    sample->time_ns < nw_last_look_ns(pose) + REFRESH_NS)
		return;

	/* Both pair with copy_look(). */
	smp_wmb();
	next->time_ns = sample->time_ns;
	next->nested = nested;
	next->nested_lock = nested && (preempt_count() & PREEMPT_MASK) > PREEMPT_OFFSET;
	nw_stack_of(&next->stack, sample);
	nw_take_traces(&pose->traces, pulse->regs, pulse->outer_regs);
	BUILD_BUG_ON(sizeof(next->words) > sizeof(pose->traces.own));
	memcpy(next->words, pose->traces.own, sizeof(next->words));
	smp_store_release(&pose->seq, pose->seq + 1);	/* as above */
}
