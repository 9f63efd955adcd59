/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The flight recorder, as the rest of the watchdog sees it. It writes to memory that outlives a
 * reset, as things happen, and so needs no console, disk or healthy CPU:
 *
 *	region.c	finds that memory
 *	bank.c		takes a part of it for this boot; include/flight_format.h has the layout
 *	samples.c	each CPU's last seconds, in its checks
 *	ongoing.c	the incidents in progress, by whichever CPU is stuck
 *	verdicts.c	the latest of the incident log
 *	modules.c	whose code was where
 *	ending.c	a shutdown, a suspend or a panic
 *	files.c		hands it all to "nmiwatch last"
 *
 * Without that memory, each of these calls does nothing.
 */
#ifndef NW_FLIGHT_H
#define NW_FLIGHT_H

#include "samples.h"

void nw_flight_record(const struct nw_check *check);

/* In a check, after the detectors. */
static inline void nw_flight_pulse(const struct nw_check *check)
{
	if (nw_is_record_due(check))
		nw_flight_record(check);
}

/* Under the pulse lock, outside a check. */
void nw_flight_state(enum nw_flight_change change);

/* In a buddy's heartbeat, for a CPU that is overdue. */
void nw_flight_overdue(unsigned int cpu);

/* In a heartbeat. It has the CPU's thread call the next. */
void nw_flight_beat(void);

/* In a thread, after the incident log may have changed. */
void nw_flight_work(void);

/* Before our own panic, which may go to kdump without a word. */
void nw_flight_panic(void);

/* These may sleep. */
int nw_flight_setup(void);
void nw_flight_shutdown(void);

#endif
