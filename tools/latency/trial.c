// SPDX-License-Identifier: GPL-2.0
/* Times a loop with and without the session, so that the cost has a hypervisor's exits in it. */
#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lib/clock.h"
#include "lib/message.h"
#include "module/session.h"
#include "module/status.h"
#include "trial.h"

#define RUNS		5
#define PERIODS_PER_RUN	30
#define MAX_RUN_NS	(10 * NSEC_PER_MSEC)

#ifdef __x86_64__
#define BUDDIES_SEND_NMIS true
#else
#define BUDDIES_SEND_NMIS false
#endif

static uint64_t laps_in(uint64_t ns)
{
	uint64_t end_ns = monotonic_ns() + ns, laps = 0;

	while (monotonic_ns() < end_ns)
		laps++;
	return laps;
}

/* The best of a few runs, as other work can only slow one. */
static double speed(unsigned int hz)
{
	uint64_t most = 1;

	for (int run = 0; run < RUNS; run++) {
		uint64_t laps = laps_in(MIN(PERIODS_PER_RUN * NSEC_PER_SEC / hz, MAX_RUN_NS));

		most = MAX(most, laps);
	}
	return (double)most;
}

static void note_sources(struct trial *trial, const struct cpulist *cpus)
{
	size_t count = 0;
	struct cpu_status *rows = status_read(&count);

	for (size_t i = 0; i < count; i++) {
		if (!cpulist_has(cpus, rows[i].cpu) || strcmp(rows[i].source, "timer") != 0)
			continue;
		cpulist_add(&trial->needed, rows[(i ?: count) - 1].cpu);
		if (!BUDDIES_SEND_NMIS || count == 1)
			cpulist_add(&trial->unseen, rows[i].cpu);
	}
	status_free(rows, count);
}

void trial_run(struct trial *trial, const struct cpulist *cpus, unsigned int hz)
{
	cpu_set_t allowed[MAX_CPUS / CPU_SETSIZE];
	struct cpulist with_own = *cpus;
	struct session *session;
	int own = sched_getcpu();
	double before;

	/* Another may be stuck, or belong to a real-time task. */
	if (own < 0 || sched_getaffinity(0, sizeof(allowed), allowed) || !move_to_cpu(own))
		die("cannot stay on one CPU, to measure the cost: %m");
	cpulist_add(&with_own, own);
	session = session_setup(hz, &with_own, &(struct events) {}, NMIWATCH_SETUP_LATENCY);
	before = speed(hz);
	session_start(session);
	*trial = (struct trial) { .cost_percent = 100 * (1 - speed(hz) / before), .needed = *cpus };
	note_sources(trial, cpus);
	session_shutdown(session);
	if (sched_setaffinity(0, sizeof(allowed), allowed))
		die("cannot go back to the CPUs that this command was given: %m");
}
