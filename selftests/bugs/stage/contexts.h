/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_CONTEXTS_H
#define BUGS_CONTEXTS_H

#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/timer.h>
#include <linux/workqueue.h>

#define STAGE_MAX_PARTS 10
/* The threads that can play one part. */
#define STAGE_MAX_CROWD 40

/* A bug's set-up calls one of these for each part. stage_irq() returns the interrupt's number. */
void stage_task(int part, int (*run)(void *data), void *data);
void stage_syscall(int part, int (*run)(void *data), void *data);
void stage_work(int part, work_func_t run, struct work_struct *work);
void stage_timer(int part, void (*run)(struct timer_list *timer), struct timer_list *timer);
void stage_tasklet(int part, void (*run)(struct tasklet_struct *tasklet),
		   struct tasklet_struct *tasklet);
void stage_hrtimer(int part, enum hrtimer_restart (*run)(struct hrtimer *timer),
		   struct hrtimer *timer);
unsigned int stage_irq(int part, irq_handler_t run, void *data);
/* For a work item that the bug has initialised, so that lockdep can tell it from the others. */
void stage_queued(int part, struct workqueue_struct *queue, struct work_struct *work);

/* The thread of a part, for another part to stop. */
struct task_struct *stage_thread(int part);

/* After a sleep with a spinlock held, before the unlock. */
void stage_woken(void);

/*
 * In this order, with a launch for each of the @crowd. Only context_launch() and context_join() may
 * be called beside a stuck CPU.
 */
int context_prepare(int part, int cpu, int crowd);
void context_launch(int part);
void context_join(int part);
void context_free(int part);

/* A process waits here until a part is launched that is a system call, and then plays it. */
int context_serve(void);

#endif
