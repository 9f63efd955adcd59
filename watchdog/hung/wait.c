// SPDX-License-Identifier: GPL-2.0
/* The innermost frames say how a task waits, and the words on its stack say for what. */
#include <linux/hrtimer.h>
#include <linux/timer.h>

#include "compat/workers.h"
#include "wait.h"
#include "watchdog/incident/symbol.h"

#define MAX_WITHIN_WAIT 8

/* Of the call that @walk has reached. Returns false if that goes through a pointer. */
static bool find_callee(struct nw_symbol *callee, const struct nw_walk *walk)
{
	nw_lookup(callee, nw_call_target(nmiwatch_frame_address(walk->frame)));
	/* On arm64 one that has no name is a veneer. */
	return callee->address && !nw_is_frameless(callee->text) &&
	       (callee->size || !IS_ENABLED(CONFIG_X86_64));
}

static bool is_plain_function(const struct nw_symbol *callee)
{
	return callee->size && callee->start == callee->address && callee->role == NW_ROLE_OTHER;
}

/*
 * A function whose last act is to wait jumps there, and leaves no frame. The call that @walk has
 * reached may name it. If not, the caller is not to be blamed in its stead.
 */
static noinline_for_stack void find_place(struct nw_wait *wait, const struct nw_walk *walk,
					  const struct nw_image *image)
{
	struct nw_symbol callee;

	wait->place = walk->symbol.address;
	if (nmiwatch_frame_kind(walk->frame) != NMIWATCH_FRAME_RETURN)
		return;
	if (!find_callee(&callee, walk)) {
		wait->nameless = !image->entry || !nw_is_outermost(walk->symbol.text);
		wait->place = wait->nameless ? wait->place : image->entry;
	} else if (!nw_is_in_module(&callee) && nw_wait_kind_of(callee.text)) {
		wait->kind = nw_join_waits(wait->kind, nw_wait_kind_of(callee.text));
	} else if (is_plain_function(&callee)) {
		wait->place = callee.start;
	}
}

/* @function has called @inner, or jumped there. */
static void note_caller(struct nw_wait *wait, const struct nw_walk *walk, u64 function, u64 inner)
{
	if (!nw_if_in_module(function) || nw_in_same_module(function, inner))
		return;
	wait->caller = function;
	wait->caller_at = walk->next - 1;
}

/* The function at the pointer may be a driver that is built in, or a part of the helper. */
static void find_far_caller(struct nw_wait *wait, struct nw_walk *walk)
{
	do {
		if (nw_is_in_module(&walk->symbol)) {
			wait->far_caller = walk->symbol.start;
			return;
		}
		cond_resched();
	} while (nw_walk_next(walk) && nmiwatch_frame_kind(walk->frame) == NMIWATCH_FRAME_RETURN);
}

/*
 * What a driver calls in the kernel, or in another module, waits on that driver's behalf. That ends
 * at a call through a pointer, since the callee may be a driver in its own right.
 */
static noinline_for_stack void find_caller(struct nw_wait *wait, struct nw_walk *walk,
					   const struct nw_image *image)
{
	bool more = !nw_symbol_has(&walk->symbol, wait->place) || nw_walk_next(walk);
	u64 inner = wait->place;
	struct nw_symbol callee;

	for (; more && nmiwatch_frame_kind(walk->frame) == NMIWATCH_FRAME_RETURN;
	     more = nw_walk_next(walk)) {
		if (!find_callee(&callee, walk)) {
			if (nw_is_outermost(walk->symbol.text))
				note_caller(wait, walk, image->entry, inner);
			else if (!wait->caller && !nw_if_in_module(inner))
				find_far_caller(wait, walk);
			return;
		}
		if (is_plain_function(&callee) && nw_is_in_module(&callee)) {
			note_caller(wait, walk, callee.start, inner);
			inner = callee.start;
		}
		note_caller(wait, walk, walk->symbol.address, inner);
		inner = walk->symbol.address;
		cond_resched();
	}
}

/* For a task that runs: how many frames are only on the way into a wait, or out of it. */
static unsigned int count_within_wait(struct nw_walk *walk)
{
	while (walk->next < MAX_WITHIN_WAIT && nw_walk_next(walk) &&
	       !nw_is_in_module(&walk->symbol)) {
		if (nw_wait_kind_of(walk->symbol.text))
			return walk->next - 1;
	}
	return 0;
}

static noinline_for_stack void read_frames(struct nw_wait *wait, const struct nw_image *image)
{
	const struct nw_stack *stack = &image->stack;
	unsigned int own = nw_interrupted_frame(stack->frames, stack->nr_frames);
	struct nw_walk walk = { stack->frames, own };
	const char *name = walk.symbol.text;

	if (image->state == TASK_RUNNING)
		walk.next = count_within_wait(&walk);
	wait->in_passing = walk.next;
	while (!wait->place && nw_walk_next(&walk)) {
		enum nw_wait_kind kind = nw_is_in_module(&walk.symbol) ? 0 : nw_wait_kind_of(name);

		if (kind) {
			wait->kind = nw_join_waits(wait->kind, kind);
			wait->depth++;
		} else if (wait->kind && walk.symbol.role != NW_ROLE_HELPER) {
			find_place(wait, &walk, image);
		} else if (walk.symbol.role == NW_ROLE_LOCK) {
			wait->depth++;
		} else if (walk.symbol.role != NW_ROLE_HELPER) {
			wait->place = walk.symbol.address;
		}
	}
	if (wait->place && !wait->nameless)
		find_caller(wait, &walk, image);
	nw_lookup(&walk.symbol, wait->place);
	if (wait->kind > NW_WAIT_COMPLETION || wait->nameless || nw_is_in_module(&walk.symbol))
		return;
	wait->at_rest = nw_is_at_rest(name);
	wait->for_process = nw_waits_for_process(name);
	wait->for_input = nw_waits_for_input(name);
}

/* Returns whether there is one, and it is pending. */
static bool note_timer(struct nw_wait *wait, u64 timer)
{
	if (!timer || nw_word_at(nw_field_of(timer, struct timer_list, entry.pprev)) != timer)
		return false;
	wait->timer = timer;
	wait->expires = nw_field_of(timer, struct timer_list, expires);
	return true;
}

bool nw_still_waits_for_io(struct nw_wait *wait)
{
	return wait->kind == NW_WAIT_IO && time_after_eq(jiffies, wait->expires) &&
	       note_timer(wait, wait->timer);
}

/* A timer that wakes a task is followed by that, on its stack. */
static void find_timer(struct nw_wait *wait, const struct nw_image *image)
{
	const struct nw_sleeper *sleeper = &image->sleeper;

	for (unsigned int i = 0; i < nw_near_words(sleeper); i++) {
		u64 at = sleeper->sp + i * sizeof(u64), timer = at - sizeof(struct timer_list);
		u64 hrtimer = at - offsetof(struct hrtimer_sleeper, task);
		struct nw_symbol symbol;

		if (sleeper->words[i] != sleeper->task)
			continue;
		if (note_timer(wait, timer))
			return;
		/* One that is not queued links to itself. */
		if (wait->deadline_ns || nw_word_at(hrtimer) == hrtimer)
			continue;
		nw_lookup(&symbol, nw_field_of(hrtimer, struct hrtimer, function));
		if (nw_name_is(symbol.text, "hrtimer_wakeup"))
			wait->deadline_ns = nw_field_of(hrtimer, struct hrtimer, node.expires);
	}
}

static void find_lock(struct nw_wait *wait, const struct nw_image *image)
{
	wait->address = nw_find_awaited_lock(wait->lock_type, &image->sleeper);
	if (image->in_spinlock)
		wait->resource = NW_RESOURCE_SPINLOCK;
	if (wait->lock_type == NW_LOCK_PERCPU_RWSEM &&
	    nw_is_frozen_filesystem(wait->address, wait->filesystem, sizeof(wait->filesystem)))
		wait->resource = NW_RESOURCE_FREEZE;
}

static void find_object(struct nw_wait *wait, const struct nw_image *image)
{
	static const enum nw_lock_type lock_types[NW_WAIT_KINDS] = {
		[NW_WAIT_RT_MUTEX] = NW_LOCK_RT_MUTEX,
		[NW_WAIT_MUTEX] = NW_LOCK_MUTEX,
		[NW_WAIT_RWSEM] = NW_LOCK_RWSEM,
		[NW_WAIT_PERCPU_RWSEM] = NW_LOCK_PERCPU_RWSEM,
		[NW_WAIT_SEMAPHORE] = NW_LOCK_SEMAPHORE,
	};

	wait->lock_type = lock_types[wait->kind];
	if (wait->lock_type)
		find_lock(wait, image);
	else if (wait->kind >= NW_WAIT_WORK && wait->kind <= NW_WAIT_KTHREAD)
		wait->address = nw_awaited_completion(&image->sleeper);
	else if (nw_is_ownerless(wait->resource))
		find_timer(wait, image);
	wait->timed = wait->kind == NW_WAIT_TIME ||
		      (wait->kind != NW_WAIT_IO && (wait->timer || wait->deadline_ns));

	if (wait->kind == NW_WAIT_WORKQUEUE && wait->address)
		wait->address = nw_flushed_queue(wait->address, &image->sleeper);
	if (wait->kind == NW_WAIT_WORK && !wait->address)
		wait->work = nw_cancelled_work(&image->sleeper);
}

void nw_read_wait(struct nw_wait *wait, const struct nw_image *image)
{
	*wait = (struct nw_wait) { .at_rest = image->in_user };
	if (image->in_user)
		return;
	read_frames(wait, image);
	if (image->state == TASK_RUNNING && !image->sleeper.rt_waiter) {
		/* It may be spinning for a lock, or have been woken. */
		wait->kind = wait->kind >= NW_WAIT_RT_MUTEX ? wait->kind : NW_WAIT_NONE;
		wait->resource = NW_RESOURCE_CPU;
		return;
	}
	wait->kind = nw_join_waits(wait->kind, image->in_iowait ? NW_WAIT_IO : NW_WAIT_EVENT);
	if (image->sleeper.rt_waiter)
		wait->kind = nw_join_waits(wait->kind, NW_WAIT_RT_MUTEX);
	wait->resource = nw_resource_of_wait(wait->kind);
	find_object(wait, image);
}
