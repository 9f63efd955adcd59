/* SPDX-License-Identifier: GPL-2.0 */
/* What a task waits for, and where, told from its image. */
#ifndef NW_HUNG_WAIT_H
#define NW_HUNG_WAIT_H

#include "analysis/sleep_names.h"
#include "compat/locks.h"
#include "image.h"
#include "watchdog/incident/finding.h"

/**
 * struct nw_wait - one sleep of a task
 * @kind: the way in which it waits; NW_WAIT_NONE if it runs, or could
 * @resource: what for, as users know it
 * @place: the caller of the kernel's functions that wait
 * @caller: the driver's function that has called @place, if that is another's code; or zero
 * @caller_at: the index of the frame that shows that
 * @far_caller: failing that, a driver's that has got there through a pointer; or zero
 * @depth: how many frames lie inside @place, but for helpers
 * @nameless: @place has called through a pointer, and the callee has left no frame
 * @in_passing: it runs, in something that such a function has called
 * @timed: it gives up after a time
 * @at_rest: it has nothing to do, or is in user space
 * @for_process: it waits for a process, by design
 * @for_input: it reads from a pipe, a socket or a terminal
 * @lock_type: of @address, if that is a lock
 * @address: the lock; or the completion of a flush or a stop; or the queue. Zero if not known.
 * @work: the work item, if it has no completion
 * @timer: its timer_list, or zero
 * @expires: when that does, in jiffies
 * @deadline_ns: or when its hrtimer expires, by CLOCK_MONOTONIC; or zero
 * @filesystem: the device of one that is frozen
 */
struct nw_wait {
	enum nw_wait_kind kind;
	enum nw_resource resource;
	u64 place;
	u64 caller;
	unsigned int caller_at;
	u64 far_caller;
	unsigned int depth;
	bool nameless;
	bool in_passing;
	bool timed;
	bool at_rest;
	bool for_process;
	bool for_input;
	enum nw_lock_type lock_type;
	u64 address;
	u64 work;
	u64 timer;
	unsigned long expires;
	u64 deadline_ns;
	char filesystem[NW_DEVICE_LEN];
};

/* May sleep. */
void nw_read_wait(struct nw_wait *wait, const struct nw_image *image);

/*
 * For a task that has woken once. The block layer wakes its waiters now and then, only so that the
 * kernel's detector leaves them alone. If it was that, @wait is brought up to date.
 */
bool nw_still_waits_for_io(struct nw_wait *wait);

#endif
