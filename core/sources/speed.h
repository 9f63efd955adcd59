/* SPDX-License-Identifier: GPL-2.0 */
/* How fast a CPU's cycle counter counts. Only for that CPU. */
#ifndef NW_SPEED_H
#define NW_SPEED_H

#include <linux/perf_event.h>

#define NW_SPEED_WINDOW_NS	(2 * NSEC_PER_MSEC)

struct nw_speed {
	u32 khz;	/* the estimate */
	u64 known_ns;	/* when that was last put to the test */
	/* The start of the interval between overflows that is being measured. */
	struct {
		u64 ns;
		u64 count;
		bool busy;	/* the CPU has run one task through all of it so far */
		bool fair;	/* and the counter has not stood still for long in its handler */
	} window;
};

/* For a new counter. */
void nw_speed_start(struct nw_speed *speed);

/* In an overflow's handler. @busy: the CPU has run one task since the last, and at no fast rate. */
void nw_speed_overflow(struct nw_speed *speed, struct perf_event *event, bool busy, u64 period_ns,
		       u64 handler_ns, u64 now);

/* Until then an overflow may leave that out. If the CPU was not busy, it says so instead. */
static inline u64 nw_speed_window_end(const struct nw_speed *speed)
{
	return speed->window.ns + NW_SPEED_WINDOW_NS;
}

static inline void nw_speed_note_switch(struct nw_speed *speed)
{
	speed->window.busy = false;
}

/* The count of a counter that is active. Interrupts are off. */
u64 nw_read_cycles(struct perf_event *event);

/* Time a counter that is active, for some microseconds. Interrupts are off. */
void nw_speed_measure(struct nw_speed *speed, struct perf_event *event);
bool nw_speed_is_stale(const struct nw_speed *speed, u64 now);

#endif
