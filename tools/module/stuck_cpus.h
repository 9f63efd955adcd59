/* SPDX-License-Identifier: GPL-2.0 */
/* What holders of perf events must know of CPUs. Every call on an event waits for its CPU. */
#ifndef MODULE_STUCK_CPUS_H
#define MODULE_STUCK_CPUS_H

#include <sys/types.h>

#include "lib/cpulist.h"

/* Changes each time that @cpu comes online, and is zero while it is offline. */
ino_t cpu_generation(unsigned int cpu);

/*
 * Those that the watchdog knows or suspects to be stalled. A stuck CPU shows as pending once a
 * session has been set up, started or stopped.
 */
struct cpulist stuck_cpus(void);

/* The same, after a short stall has had the time to end. */
struct cpulist stuck_cpus_after_wait(void);

/* Waits a little for CPUs that are only slow to take up a change, and would be suspected. */
void wait_for_pending_cpus(void);

/* @cpu is the one that closing @fd would wait for. */
struct held_event {
	int fd;
	unsigned int cpu;
};

/*
 * Leaves the last close of each to a process that waits for ours to end, and then for the
 * event's CPU. The caller closes too. Returns that process, or zero.
 */
pid_t defer_close(const struct held_event *events, size_t count);

#endif
