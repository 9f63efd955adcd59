/* SPDX-License-Identifier: GPL-2.0 */
/* Each CPU's last seconds of samples, with its state. */
#ifndef NW_FLIGHT_SAMPLES_H
#define NW_FLIGHT_SAMPLES_H

#include "flight_format.h"
#include "watchdog/detect/check.h"

/* When each CPU is to record its next. It writes its own, under its pulse lock. */
DECLARE_PER_CPU(u64, nw_next_record_ns);

/* A session brings more checks, and gets no more samples for them. A stall may be the end. */
static inline bool nw_is_record_due(const struct nw_check *check)
{
	return check->now >= this_cpu_read(nw_next_record_ns) ||
	       nw_has_reached(check->stall, NW_CONFIRMED);
}

/* In a check, after the detectors. Returns for how long the CPU has been stuck, or zero. */
u64 nw_record_sample(const struct nw_check *check);

enum nw_flight_change { NW_CHANGE_STALL_ENDED, NW_CHANGE_SETTINGS, NW_CHANGE_STOP };

/* Under the pulse lock, since no check need follow. */
void nw_record_state(enum nw_flight_change change);

/* As last recorded. Any context. */
enum nw_flight_state nw_recorded_state(unsigned int cpu);

/* May sleep. */
void nw_samples_start(void);

#endif
