// SPDX-License-Identifier: GPL-2.0
/*
 * The tasks that play a sleeping bug. Which worker runs a work item is known only once it runs, so
 * each task enters itself here. The controller starts one at a time, and waits for it to arrive.
 */
#include <linux/percpu.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "contexts.h"
#include "tasks.h"

/* Each task writes its own. */
static struct player {
	/*
	 * The reference also outlasts a task that exits with a lock held. Its waiters read its
	 * task_struct, which would be a use after free.
	 */
	struct task_struct *task;
	bool killed, left;
} players[STAGE_MAX_PARTS][STAGE_MAX_CROWD];
static int nr_players[STAGE_MAX_PARTS];

/* Where the worker of an unbound queue may run, while it is kept on its part's CPU. */
static struct cpumask home_cpus[STAGE_MAX_PARTS];
static DEFINE_PER_CPU(struct work_struct, disturbance);

static int count(int part)
{
	/* Pairs with tasks_enter(). */
	return smp_load_acquire(&nr_players[part]);
}

void tasks_enter(int part, int cpu, bool killed)
{
	int number = count(part);

	/* A work item that has queued itself again. */
	if (number && current_work())
		return;
	if (!cpumask_equal(current->cpus_ptr, cpumask_of(cpu))) {
		cpumask_copy(&home_cpus[part], current->cpus_ptr);
		WARN_ON(set_cpus_allowed_ptr(current, cpumask_of(cpu)));
	}
	if (killed)
		allow_signal(SIGKILL);
	players[part][number] = (struct player){ get_task_struct(current), killed };
	/* Pairs with count(). */
	smp_store_release(&nr_players[part], number + 1);
}

void tasks_leave(int part)
{
	for (int i = 0; i < count(part); i++) {
		struct player *player = &players[part][i];

		if (player->task != current || player->left)
			continue;
		WRITE_ONCE(player->left, true);
		/* This drops a signal that is pending, and any that comes later. */
		if (player->killed)
			disallow_signal(SIGKILL);
		if (current_work() && !cpumask_empty(&home_cpus[part]))
			WARN_ON(set_cpus_allowed_ptr(current, &home_cpus[part]));
	}
}

bool tasks_last_sleeps(int part)
{
	struct task_struct *task = players[part][count(part) - 1].task;

	return !task_is_running(task) && !READ_ONCE(task->on_cpu);
}

static void do_nothing(struct work_struct *work)
{
}

void tasks_disturb(int cpu)
{
	queue_work_on(cpu, system_highpri_wq, &per_cpu(disturbance, cpu));
}

void tasks_kill(void)
{
	for (int part = 0; part < STAGE_MAX_PARTS; part++) {
		for (int i = 0; i < count(part); i++) {
			const struct player *player = &players[part][i];

			if (player->killed && !READ_ONCE(player->left))
				send_sig(SIGKILL, player->task, 1);
		}
	}
}

void tasks_show(struct seq_file *to)
{
	for (int part = 0; part < STAGE_MAX_PARTS; part++) {
		for (int i = 0; i < count(part); i++) {
			struct task_struct *task = players[part][i].task;

			seq_printf(to, "part=%d pid=%d state=%c left=%d\n", part, task->pid,
				   task_state_to_char(task), READ_ONCE(players[part][i].left));
		}
	}
}

void tasks_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		INIT_WORK(&per_cpu(disturbance, cpu), do_nothing);
}

void tasks_forget(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		flush_work(&per_cpu(disturbance, cpu));
	for (int part = 0; part < STAGE_MAX_PARTS; part++) {
		while (nr_players[part])
			put_task_struct(players[part][--nr_players[part]].task);
		cpumask_clear(&home_cpus[part]);
	}
}
