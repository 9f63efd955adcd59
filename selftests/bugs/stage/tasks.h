/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_TASKS_H
#define BUGS_TASKS_H

#include <linux/seq_file.h>
#include <linux/types.h>

/* The task itself calls these, round all that it does for a part. */
void tasks_enter(int part, int cpu, bool killed);
void tasks_leave(int part);

/* Whether the last task to enter that part is asleep or has exited. */
bool tasks_last_sleeps(int part);
/* Gives that CPU something else to run. A waiter that spins on a lock's owner then sleeps. */
void tasks_disturb(int cpu);
/* Ends the killable waits of those that entered as @killed. May be called in an interrupt. */
void tasks_kill(void);

/* A line "part=N pid=N state=LETTER left=0|1" for each task. */
void tasks_show(struct seq_file *to);

void tasks_init(void);
/* When every task has left. */
void tasks_forget(void);

#endif
