// SPDX-License-Identifier: GPL-2.0
/*
 * Brings in a bug's parts in their order, and ends it. The controller calls in on CPU 0, which no
 * part uses. A timer there does the releasing, because stop_machine() stops the controller too.
 */
#include <linux/delay.h>
#include <linux/panic.h>

#include "compat.h"
#include "play.h"
#include "props.h"
#include "tasks.h"

#define ARRIVAL_MS	3000
#define SPINNING_MS	30
#define REPEAT_MS	20
#define OVERDUE_MS	5000
#define HOPELESS_MS	20000
/* So that the bystander's end does not look like the cause of the waiters'. */
#define APART_MS	120

/* The controller writes these. */
static const struct stage_bug *playing;
static int turn;
/* Each part writes its own. The controller clears it between the threads of a crowd. */
static enum progress { ABSENT, ARRIVED, GONE_ON } progress[STAGE_MAX_PARTS];
/* The timer's, once it is started. */
static struct hrtimer release_timer;
static unsigned int releases;

/* msleep() could leave its timer to a CPU that is stuck. */
static void sleep_ms(unsigned int ms)
{
	usleep_range(ms * USEC_PER_MSEC, ms * USEC_PER_MSEC + 100);
}

void stage_enter(int part)
{
	tasks_enter(part, playing->parts[part].cpu, playing->parts[part].killed);
}

void stage_leave(int part)
{
	/* A look at a leaker that is released, but has yet to wake, must not see an unlock. */
	if (playing->parts[part].mend && !tasks_last_sleeps(part))
		playing->parts[part].mend();
	tasks_leave(part);
}

void stage_arrive(int part)
{
	/* What it has taken comes first. Pairs with await(). */
	smp_store_release(&progress[part], ARRIVED);
	while (READ_ONCE(turn) < playing->parts[part].go) {
		if (playing->sleeping)
			sleep_ms(1);
		else
			cpu_relax();
	}
	WRITE_ONCE(progress[part], GONE_ON);
}

static bool await(int part, enum progress wanted)
{
	/* Counted, because the time in which stop_machine() stops us is no part's fault. */
	for (int ms = 0; ms < ARRIVAL_MS; ms++) {
		/* Pairs with stage_arrive(). */
		if (smp_load_acquire(&progress[part]) >= wanted)
			return true;
		sleep_ms(1);
	}
	return false;
}

/* Waits until the part's last task has gone on to its deed, and sleeps if it is to. */
static bool settle(int number)
{
	const struct stage_part *part = &playing->parts[number];

	if (!await(number, GONE_ON))
		return false;
	for (int ms = 0; part->settles != STAGE_RUNS && !tasks_last_sleeps(number); ms++) {
		if (part->settles == STAGE_MAY_SPIN && ms == SPINNING_MS)
			break;
		if (ms == ARRIVAL_MS)
			return false;
		if (ms)
			tasks_disturb(part->cpu);
		sleep_ms(1);
	}
	return true;
}

static bool launch(int part)
{
	for (int i = 0; i < playing->parts[part].others; i++) {
		context_launch(part);
		if (!settle(part))
			return false;
		WRITE_ONCE(progress[part], ABSENT);
	}
	context_launch(part);
	return await(part, ARRIVED);
}

/* It repeats, for the sake of a part that comes after the first release. */
static enum hrtimer_restart release(struct hrtimer *timer)
{
	if (++releases > HOPELESS_MS / REPEAT_MS)
		panic("bug %u does not end when it is released", playing->seed);
	WRITE_ONCE(turn, INT_MAX);
	playing->release();
	tasks_kill();
	/* The others may be waiting for something that is queued on its CPU. */
	if (releases > OVERDUE_MS / REPEAT_MS)
		playing->dismiss();
	hrtimer_forward_now(timer, ms_to_ktime(REPEAT_MS));
	return HRTIMER_RESTART;
}

static void release_in(unsigned int ms)
{
	hrtimer_start(&release_timer, ms_to_ktime(ms), HRTIMER_MODE_REL_PINNED);
}

static int take_turn(int now, ktime_t *paused, unsigned int pause_ms)
{
	for (int i = 0; i < playing->nr_parts; i++) {
		const struct stage_part *part = &playing->parts[i];
		bool pauses = part->go > part->start + 1;

		if (part->start == now) {
			WRITE_ONCE(turn, pauses ? now : part->go);
			if (!launch(i))
				return -ETIME;
			paused[i] = ktime_get();
		} else if (part->go == now) {
			WRITE_ONCE(turn, now);
			if (!settle(i))
				return -ETIME;
			if (pauses && ktime_ms_delta(ktime_get(), paused[i]) > pause_ms)
				return -EAGAIN;
			if (now < 2 * playing->nr_parts)
				sleep_ms(playing->gap_ms);
		}
	}
	return 0;
}

int play_begin(const struct stage_bug *bug, unsigned int limit_ms, unsigned int pause_ms)
{
	ktime_t paused[STAGE_MAX_PARTS];
	int error = 0;

	playing = bug;
	turn = 0;
	releases = 0;
	memset(progress, 0, sizeof(progress));
	hrtimer_setup(&release_timer, release, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
	bug->setup();
	for (int i = 0; i < bug->nr_parts && !error; i++)
		error = context_prepare(i, bug->parts[i].cpu, 1 + bug->parts[i].others);
	for (int now = 1; now <= 2 * bug->nr_parts && !error; now++) {
		if (!READ_ONCE(releases))
			release_in(limit_ms);
		error = take_turn(now, paused, pause_ms);
	}
	return error;
}

void play_end(void)
{
	int last = playing->nr_parts - 1;

	release_in(0);
	for (int i = 0; i <= last; i++) {
		if (playing->parts[i].bystander && !playing->parts[i - 1].bystander) {
			sleep_ms(APART_MS);
			playing->dismiss();
		}
		context_join(i);
	}
	hrtimer_cancel(&release_timer);
	for (int i = 0; i <= last; i++)
		context_free(i);
	stage_free_all();
	tasks_forget();
}
