// SPDX-License-Identifier: GPL-2.0
/*
 * arm64 does not export a CPU's current task, so a probe on sched_switch notes it. A search of
 * all tasks would keep interrupts off for longer the more there are, and no thread can be counted
 * on to make it beside a stuck CPU.
 */
#include <linux/sched/signal.h>
#include <linux/smp.h>
#include <linux/tracepoint.h>

#include "compat/task.h"

/* Without the probe, a search gives up after so many threads. */
#define MAX_SEARCHED 512

/*
 * Each CPU writes its own, with interrupts off. It does so before the last task can be freed,
 * which then takes a grace period. NULL if the CPU has come online and run nothing yet.
 */
static DEFINE_PER_CPU(struct task_struct *, running);

/* Written as the module comes. NULL if there is no probe. */
static struct tracepoint *sched_switch;

static const struct task_struct *search(unsigned int cpu)
{
	struct task_struct *process, *thread;
	unsigned int searched = 0;

	for_each_process_thread(process, thread) {
		if (READ_ONCE(thread->on_cpu) && task_cpu(thread) == cpu)
			return thread;
		if (++searched == MAX_SEARCHED)
			return ERR_PTR(-E2BIG);
	}
	return NULL;
}

const struct task_struct *nw_running_task(unsigned int cpu)
{
	return sched_switch ? READ_ONCE(per_cpu(running, cpu)) : search(cpu);
}

#ifdef CONFIG_TRACEPOINTS
static void note_next(void *unused, bool preempt, struct task_struct *prev,
		      struct task_struct *next, unsigned int prev_state)
{
	WRITE_ONCE(*this_cpu_ptr(&running), next);
}

static void note_current(void *unused)
{
	WRITE_ONCE(*this_cpu_ptr(&running), current);
}

static void match_sched_switch(struct tracepoint *tracepoint, void *found)
{
	if (!strcmp(tracepoint->name, "sched_switch"))
		*(struct tracepoint **)found = tracepoint;
}

void nw_task_setup(void)
{
	struct tracepoint *found = NULL;

	for_each_kernel_tracepoint(match_sched_switch, &found);
	if (!found || tracepoint_probe_register(found, note_next, NULL))
		return;
	/* A CPU may never switch again. */
	on_each_cpu(note_current, NULL, true);
	sched_switch = found;
}

void nw_task_shutdown(void)
{
	if (!sched_switch)
		return;
	tracepoint_probe_unregister(sched_switch, note_next, NULL);
	tracepoint_synchronize_unregister();
}
#endif
