// SPDX-License-Identifier: GPL-2.0
/*
 * The thread has an ordinary priority, and any CPU may get stuck. So it is bound to one CPU, which
 * has its timer too, and it is never woken from another. If it is overdue, or the knob has changed,
 * a CPU that is evidently well brings it over:
 *
 *	that CPU's heartbeat	finds it overdue, and wakes the CPU's own thread
 *	which			binds it to this CPU, and wakes it
 *
 * The knob's writer does the same at once, where its own CPU will do.
 */
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/sched/isolation.h>

#include "clock.h"
#include "code.h"
#include "compat/any_task.h"
#include "detector.h"
#include "health.h"
#include "history.h"
#include "hung_thread.h"
#include "knob.h"
#include "thread.h"
#include "watchdog/flight/flight.h"
#include "watchdog/incident/symbol.h"

#define MIN_THRESH_MS	100
#define MAX_THRESH_MS	3600000

#define OVERDUE_NS	(100 * NSEC_PER_MSEC)

static unsigned int thresh_ms = 60000;

/* Covers @thread, and moving that. */
static DEFINE_MUTEX(lock);
static struct task_struct *thread;
static bool enabled;

/* The thread writes these: the threshold that it has, and when it should have come round again. */
static unsigned int applied_ms;
static u64 overdue_ns = U64_MAX;

static bool is_wanted(void)
{
	return READ_ONCE(enabled) && (READ_ONCE(applied_ms) != READ_ONCE(thresh_ms) ||
				      nw_now() > READ_ONCE(overdue_ns));
}

static bool is_good_home(void)
{
	unsigned int cpu = raw_smp_processor_id();

	return housekeeping_cpu(cpu, HK_TYPE_DOMAIN) && housekeeping_cpu(cpu, HK_TYPE_TIMER) &&
	       cpu_active(cpu);
}

static void bind_here(struct task_struct *task)
{
	set_cpus_allowed_ptr(task, cpumask_of(raw_smp_processor_id()));
}

static int run(void *unused)
{
	while (!kthread_should_stop()) {
		unsigned int ms = READ_ONCE(thresh_ms);
		ktime_t gap;

		/* Hotplug unbinds it, and so does its start in a newer kernel. */
		if (current->nr_cpus_allowed > 1 && is_good_home())
			bind_here(current);
		WRITE_ONCE(applied_ms, ms);
		WRITE_ONCE(overdue_ns, nw_now() + NSEC_PER_SEC);
		gap = nw_detect_hangs((u64)ms * NSEC_PER_MSEC);
		nw_flight_work();
		WRITE_ONCE(overdue_ns, gap ? nw_now() + gap + OVERDUE_NS : U64_MAX);

		set_current_state(TASK_IDLE);
		if (!kthread_should_stop() && ms == READ_ONCE(thresh_ms))
			schedule_hrtimeout(gap ? &gap : NULL, HRTIMER_MODE_REL_PINNED_HARD);
		__set_current_state(TASK_RUNNING);
	}
	nw_forget_hangs();
	return 0;
}

static noinline_for_stack bool is_stuck_in_scheduler(unsigned int cpu)
{
	static struct nw_sample sample;
	struct nw_walk walk = { sample.frames };

	lockdep_assert_held(&lock);
	if (nw_is_healthy(cpu, nw_now()) || !nw_history(cpu, 0, &sample))
		return false;
	for (walk.end = sample.nr_frames; nw_walk_next(&walk);) {
		if (nw_has_runqueue_lock(walk.symbol.text))
			return true;
	}
	return false;
}

/* A move takes the lock of the task's runqueue, and waits for a task that cannot move at once. */
static bool is_safe_to_move(void)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		if (is_stuck_in_scheduler(cpu))
			return false;
	}
	return !nw_is_on_cpu(thread) && READ_ONCE(thread->__state) != TASK_WAKING &&
	       !nw_is_migration_disabled(thread);
}

static void bring_here(void)
{
	if (!is_safe_to_move())
		return;
	bind_here(thread);
	wake_up_process(thread);
}

void nw_hung_beat(void)
{
	if (is_wanted() && is_good_home() && !nw_in_real_time_task())
		nw_queue_work();
}

void nw_hung_work(void)
{
	if (!is_wanted() || !is_good_home() || !mutex_trylock(&lock))
		return;
	if (thread)
		bring_here();
	mutex_unlock(&lock);
}

/* With the watchdog off there is no heartbeat, and the kick may find only real-time tasks. */
static int set_thresh(const struct nw_knob *knob, const char *text)
{
	int err = nw_knob_set_number(knob, text);

	nw_hung_work();
	return err;
}

NW_KNOB(hung_thresh_ms, "0, or 100 to 3600000", "Report a task that is blocked this long",
	.set = set_thresh, .value = &thresh_ms,
	.min = MIN_THRESH_MS, .max = MAX_THRESH_MS, .may_be_zero = true);

int nw_hung_setup(void)
{
	nw_add_knob(&hung_thresh_ms_knob);
	nw_hung_code_setup();
	return nw_image_setup() ?: nw_detector_setup();
}

int nw_hung_start(void)
{
	struct task_struct *task = kthread_create(run, NULL, "nmiwatch/hung");

	if (IS_ERR(task))
		return PTR_ERR(task);
	thread = task;
	return 0;
}

void nw_hung_enable(void)
{
	if (is_good_home())
		bind_here(thread);
	wake_up_process(thread);
	WRITE_ONCE(enabled, true);
}

void nw_hung_stop(void)
{
	WRITE_ONCE(enabled, false);
	mutex_lock(&lock);
	if (thread) {
		bind_here(thread);
		kthread_stop(thread);
	}
	thread = NULL;
	mutex_unlock(&lock);
}
