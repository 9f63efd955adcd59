// SPDX-License-Identifier: GPL-2.0
/*
 * Brings in a bug's parts in their order, and ends it. The controller calls in on CPU 0, which no
 * part uses. A timer there does the releasing, because stop_machine() stops the controller too.
 */
#include <linux/delay.h>
#include <linux/panic.h>

#include "play.h"
#include "props.h"

#define ARRIVAL_MS	3000
#define REPEAT_MS	20
#define OVERDUE_MS	5000
#define HOPELESS_MS	20000
/* So that the bystander's end does not look like the cause of the waiters'. */
#define APART_MS	120

/* The controller writes these. */
static const struct stage_bug *playing;
static int turn;
/* Each part writes its own. */
static enum progress { ABSENT, ARRIVED, GONE_ON } progress[STAGE_MAX_PARTS];
/* The timer's, once it is started. */
static struct hrtimer release_timer;
static unsigned int releases;

void stage_arrive(int part)
{
	/* What it has taken comes first. Pairs with await(). */
	smp_store_release(&progress[part], ARRIVED);
	while (READ_ONCE(turn) < playing->parts[part].go)
		cpu_relax();
	WRITE_ONCE(progress[part], GONE_ON);
}

/* msleep() could leave its timer to a CPU that is stuck. */
static void sleep_ms(unsigned int ms)
{
	usleep_range(ms * USEC_PER_MSEC, ms * USEC_PER_MSEC + 100);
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

/* It repeats, for the sake of a part that comes after the first release. */
static enum hrtimer_restart release(struct hrtimer *timer)
{
	if (++releases > HOPELESS_MS / REPEAT_MS)
		panic("bug %u does not end when it is released", playing->seed);
	WRITE_ONCE(turn, INT_MAX);
	playing->release();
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
			context_launch(i);
			if (!await(i, ARRIVED))
				return -ETIME;
			paused[i] = ktime_get();
		} else if (part->go == now) {
			WRITE_ONCE(turn, now);
			if (!await(i, GONE_ON))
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
	hrtimer_init(&release_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
	release_timer.function = release;
	bug->setup();
	for (int i = 0; i < bug->nr_parts && !error; i++)
		error = context_prepare(i, bug->parts[i].cpu);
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
		if (playing->parts[i].bystander) {
			sleep_ms(APART_MS);
			playing->dismiss();
		}
		context_join(i);
	}
	hrtimer_cancel(&release_timer);
	for (int i = 0; i <= last; i++)
		context_free(i);
	stage_free_all();
}
