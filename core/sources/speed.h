/* SPDX-License-Identifier: GPL-2.0 */
/* How fast a CPU's cycle counter counts. Only for that CPU. */
#ifndef NW_SPEED_H
#define NW_SPEED_H

#include <linux/perf_event.h>

struct nw_speed {
	u32 khz;	/* the estimate */
	u64 known_ns;	/* when that was last put to the test */
	/* The start of the interval between overflows that is being measured. */
	struct {
		u64 ns;
		u64 count;
		bool fair;	/* the counter has run through all of it so far */
	} window;
};

/* For a new counter. */
void nw_speed_start(struct nw_speed *speed);

/* In an overflow's handler. @busy: the CPU has run one task since the last, and at no fast rate. */
void nw_speed_overflow(struct nw_speed *speed, struct perf_event *event, bool busy, u64 period_ns,
		       u64 handler_ns, u64 now);

/* The count of a counter that is active. Interrupts are off. */
u64 nw_read_cycles(struct perf_event *event);

/* Time a counter that is active, for some microseconds. Interrupts are off. */
void nw_speed_measure(struct nw_speed *speed, struct perf_event *event);
bool nw_speed_is_stale(const struct nw_speed *speed, u64 now);

#endif
