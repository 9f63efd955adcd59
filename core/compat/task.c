// SPDX-License-Identifier: GPL-2.0
/*
 * arm64 keeps each CPU's current task in per-CPU variables, and exports none of them. So the setup
 * looks for one: a word near an exported variable that points at the reader, for two readers. A
 * search of all tasks would keep interrupts off for longer the more there are, and a probe on the
 * scheduler would slow every context switch.
 */
#include <linux/kernel_stat.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>

#include "arch/inspect.h"
#include "compat/task.h"

#define MAX_DISTANCE	SZ_128K
#define MAX_CANDIDATES	8

/* Distances from kstat. Written as the module comes. */
static long candidates[MAX_CANDIDATES];
static unsigned int nr_candidates;

static const struct task_struct *word_at(unsigned int cpu, long distance)
{
	void *address = (void *)&kstat_cpu(cpu) + distance;
	struct task_struct *word;

	if (!nw_is_ram((unsigned long)address) ||
	    copy_from_kernel_nofault(&word, address, sizeof(word)))
		return NULL;
	return word;
}

const struct task_struct *nw_running_task(unsigned int cpu)
{
	return nr_candidates ? word_at(cpu, candidates[0]) : ERR_PTR(-ENOENT);
}

static void consider(long distance)
{
	if (word_at(get_cpu(), distance) == current && nr_candidates < MAX_CANDIDATES)
		candidates[nr_candidates++] = distance;
	put_cpu();
}

static void consider_again(struct work_struct *work)
{
	unsigned int count = nr_candidates;

	nr_candidates = 0;
	for (unsigned int i = 0; i < count; i++)
		consider(candidates[i]);
}

void nw_task_setup(void)
{
	static DECLARE_WORK(second_reader, consider_again);

	for (long distance = -MAX_DISTANCE; distance < MAX_DISTANCE; distance += sizeof(long))
		consider(distance);
	queue_work(system_dfl_wq, &second_reader);
	flush_work(&second_reader);
}
