/* SPDX-License-Identifier: GPL-2.0 */
/* A session is one open device that has been set up. */
#ifndef NW_SESSION_H
#define NW_SESSION_H

#include <linux/cache.h>
#include <linux/cpumask.h>

#include "client.h"
#include "modules.h"
#include "pace.h"
#include "ring.h"
#include "sections.h"
#include "stack_copy.h"

/* Whether a CPU keeps up with a session's rate. */
struct nw_overload {
	unsigned int count;	/* how many more samples were too much than were not, of late */
	struct nw_task_mark task;
	u64 time_ns;		/* of the last sample */
};

/* Only that CPU's pulses write it. */
struct nw_session_cpu {
	struct nw_pace pace;
	struct nw_overload overload;
	u64 primed_ns;		/* the start that the ring's counters belong to */
	u64 steady_ns;		/* the start that has had a sample, if it is @only_samples */
	struct nw_sections *sections;	/* NULL unless the session asks for them */
	struct nw_ring ring;	/* has no page if the CPU is not sampled */
} ____cacheline_aligned;

/* session.c writes it, but for the parts that have a header of their own. */
struct nw_session {
	u64 period_ns;		/* the mean time between samples; any CPU's pulse may double it */
	u64 start_ns;		/* zero while it is stopped; written under the file's lock */
	u32 ring_bytes;		/* constant, like @format */
	bool only_samples;	/* likewise: it wants nothing else of a pulse */
	struct nw_ring_format format;
	struct nw_copies *copies;	/* NULL unless user stacks are copied */
	struct nw_module_queue modules;
	struct nw_session_cpu cpus[];
};

extern const struct nw_client nw_sampler_client;

/* For nw_probes_setup(). */
u64 nw_sessions_probed(struct pt_regs *regs, bool is_timer);

/* These may sleep, but none waits for a stuck CPU. */
struct nw_session *nw_session_setup(const struct nmiwatch_setup *setup, const struct cpumask *cpus,
				    const struct nmiwatch_counter *counters);
void nw_session_start(struct nw_session *session);
void nw_session_stop(struct nw_session *session);
void nw_session_shutdown(struct nw_session *session);

#endif
