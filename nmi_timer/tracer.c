// SPDX-License-Identifier: GPL-2.0
/*
 * The nmiwatch:sample tracepoint: a reader of samples that needs no session.
 *
 * Tracing knows the event from before the module's init until after its exit,
 * and can enable or disable it at any time in between.
 */
#include <linux/mutex.h>
#include <linux/percpu.h>

#include "kick.h"
#include "pace.h"
#include "tracer.h"

#define PERIOD_NS (NSEC_PER_SEC / 997)

static DEFINE_PER_CPU(struct nw_pace, paces);

/* The lock covers both flags, and writes to the start, which is zero unless both are set. */
static DEFINE_MUTEX(lock);
static bool enabled, core_runs;
u64 nw_tracer_start_ns __read_mostly;

static void set_flag(bool *flag, bool value)
{
	mutex_lock(&lock);
	*flag = value;
	WRITE_ONCE(nw_tracer_start_ns, enabled && core_runs ? nw_now() : 0);
	if (core_runs) {
		nw_kick_all();
		/* So that the first thing traced is sampled too. */
		if (enabled)
			nw_settle();
	}
	mutex_unlock(&lock);
}

static int nw_tracer_enable(void)
{
	set_flag(&enabled, true);
	return 0;
}

static void nw_tracer_disable(void)
{
	set_flag(&enabled, false);
}

/* The kernel frames after the first, and then zeros. */
static void nw_sample_callers(const struct nw_sample *sample, unsigned long *callers,
			      unsigned int count)
{
	unsigned int done = 0;

	for (unsigned int i = 1; i < sample->nr_frames && done < count; i++) {
		unsigned int kind = nmiwatch_frame_kind(sample->frames[i]);

		/* Only a look-up, too slow here, tells whether a link register is a caller. */
		if (kind != NMIWATCH_FRAME_LINK)
			callers[done++] = nmiwatch_frame_address(sample->frames[i]) -
					  (kind == NMIWATCH_FRAME_RETURN);
	}
	while (done < count)
		callers[done++] = 0;
}

#define CREATE_TRACE_POINTS
#include <trace/nmiwatch_sampler.h>

void nw_tracer_demand(struct nw_demand *demand)
{
	if (!READ_ONCE(nw_tracer_start_ns))
		return;
	demand->beat_ns = min_not_zero(demand->beat_ns, (u64)NW_SAMPLER_BEAT_NS);
	demand->sample_ns = min_not_zero(demand->sample_ns, (u64)PERIOD_NS);
}

void nw_tracer_offer(const struct nw_pulse *pulse)
{
	u64 start_ns = READ_ONCE(nw_tracer_start_ns);
	u64 weight_ns = nw_pace_take(this_cpu_ptr(&paces), pulse, start_ns, PERIOD_NS);

	if (weight_ns)
		trace_sample(pulse, weight_ns);
}

void nw_tracer_setup(void)
{
	set_flag(&core_runs, true);
}

void nw_tracer_shutdown(void)
{
	set_flag(&core_runs, false);
}
