// SPDX-License-Identifier: GPL-2.0
/*
 * A softirq's callback that keeps coming back. Three things tell it from load:
 *
 *  - ksoftirqd never sleeps. It does whenever nothing is pending, so this misses no break. Work
 *    that a task of this CPU raises is done in that task, and leaves such breaks.
 *  - Nothing feeds it: one softirq runs far more often than interrupts and packets come. A flooded
 *    network card raises no interrupt, but its poll delivers packets.
 *  - That softirq takes time, and one of its callbacks has more samples than all the others.
 *
 * The first two cost a few counts. Only what passes them gets an incident and fast pulses.
 * All of it runs on that CPU, in a pulse.
 */
#include <linux/kernel_stat.h>
#include <linux/netdevice.h>

#include "arch/inspect.h"
#include "callback.h"
#include "compat/next_timer.h"
#include "loop.h"
#include "memory.h"
#include "softirq.h"

#define THREAD_NAME	"ksoftirqd/"

/* An honest callback may need a few runs for what one interrupt brings. */
#define RUNS_PER_FEED	4

/* A heartbeat and a pulse. */
#define OWN_PER_PERIOD	2

/* How long before a report is due the search for the callback begins, at most. */
#define SEARCH_NS	(500 * NSEC_PER_MSEC)

#define MIN_LEAD	16
#define MAX_SAMPLES	4096

/* Around a callback that does next to nothing, most of the time goes to getting there. */
#define MIN_SHARE	8

struct counts {
	unsigned int runs[NR_SOFTIRQS];
	unsigned int interrupts;
	unsigned int timers;	/* of those */
	unsigned int packets;
};

struct search {
	unsigned int vector;	/* the softirq that runs most often */
	u64 samples;
	u64 hits;		/* the samples in that softirq */
	u64 callback;		/* the one that leads */
	u64 lead;		/* by how many samples */
};

struct softirqs {
	struct nw_loop loop;
	unsigned long sleeps;	/* ksoftirqd's, when the loop began */
	struct counts first;	/* at that time too */
	struct search search;
};

static struct softirqs __percpu *softirqs __read_mostly;

/* The kernel does not tell a module which task that is. */
static bool is_ksoftirqd(const struct nw_sample *sample)
{
	return current->flags & PF_KTHREAD && sample->context != NMIWATCH_CONTEXT_HARDIRQ &&
	       !memcmp(sample->comm, THREAD_NAME, strlen(THREAD_NAME));
}

static void read_counts(struct counts *counts, unsigned int cpu)
{
	for (unsigned int vector = 0; vector < NR_SOFTIRQS; vector++)
		counts->runs[vector] = kstat_softirqs_cpu(vector, cpu);
	counts->interrupts = nw_interrupt_count();
	counts->timers = nw_timer_interrupt_count();
	counts->packets = 0;
#ifdef CONFIG_NET
	counts->packets = per_cpu(softnet_data, cpu).processed;
#endif
}

/* Leaves the softirq that has run most often in the search. */
static bool is_fed(struct softirqs *own, const struct nw_check *check)
{
	u64 span_ns = check->now - own->loop.start_ns, runs = 0, interrupts, routine;
	struct counts now;

	read_counts(&now, check->cpu);
	for (unsigned int vector = 0; vector < NR_SOFTIRQS; vector++) {
		unsigned int its = now.runs[vector] - own->first.runs[vector];

		if (nw_has_callbacks(vector) && its > runs) {
			runs = its;
			own->search.vector = vector;
		}
	}
	interrupts = now.interrupts - own->first.interrupts;
	routine = div_u64(span_ns, TICK_NSEC) +
		  OWN_PER_PERIOD * div64_u64(span_ns, check->limits.period_ns);
	/* A vCPU that is held up misses ticks. Those must not be made up from other interrupts. */
	routine = min_t(u64, routine, now.timers - own->first.timers);
	interrupts -= min(interrupts, routine);
	return runs <= RUNS_PER_FEED * (interrupts + (now.packets - own->first.packets));
}

static bool is_decided(const struct search *search)
{
	return search->lead >= MIN_LEAD && search->hits * MIN_SHARE >= search->samples;
}

/* Returns whether @sample is in the callback that leads. */
static bool vote(struct search *search, const struct nw_sample *sample)
{
	u64 callback;

	search->samples++;
	if (!nw_find_callback(sample, search->vector, &callback))
		return false;
	search->hits++;
	if (!callback)
		return false;
	if (!search->lead)
		search->callback = callback;
	if (callback != search->callback) {
		search->lead--;
		return false;
	}
	search->lead++;
	return true;
}

/* For a further sample of ksoftirqd. Returns false if this is no loop after all. */
static bool follow(struct softirqs *own, const struct nw_check *check)
{
	const struct nw_incident *incident = nw_loop_incident(check->cpu);
	u64 thresh_ns = check->limits.thresh_ns, report_ns = nw_hog_thresh_ns(&check->limits);
	struct nw_loop *loop = &own->loop;
	bool in_leader;

	nw_loop_advance(loop, check);
	/* Fast pulses bring interrupts of their own, so the feeding is judged before those. */
	if (!nw_loop_has_incident(loop, check)) {
		if (loop->length.ns >= thresh_ns / 2 && is_fed(own, check))
			return false;
		if (loop->length.ns < report_ns - min_t(u64, thresh_ns / 2, SEARCH_NS))
			return true;
	}
	if (!nw_loop_sample(loop, check) || nw_has_reached(incident, NW_REPORTED))
		return true;
	in_leader = vote(&own->search, check->sample);
	if (!is_decided(&own->search))
		return own->search.samples < MAX_SAMPLES;
	/* The report's trace should show the callback. */
	if (in_leader && nw_loop_is_due(loop, check)) {
		nw_incident_set_loop(incident, NW_LOOP_SOFTIRQ, own->search.callback);
		nw_incident_report(incident, check->pulse, report_ns);
	}
	return true;
}

static bool goes_on(struct softirqs *own, const struct nw_check *check)
{
	if (check->sample->context == NMIWATCH_CONTEXT_IDLE || nw_loop_is_lost(&own->loop, check) ||
	    nw_is_reported_otherwise(check))
		return false;
	return !is_ksoftirqd(check->sample) ||
	       (current->nvcsw == own->sleeps && follow(own, check));
}

static noinline void look(struct softirqs *own, const struct nw_check *check)
{
	if (own->loop.kind && goes_on(own, check))
		return;
	if (nw_loop_has_incident(&own->loop, check))
		nw_incident_close(nw_loop_incident(check->cpu), false);
	own->loop.kind = NW_LOOP_NONE;
	if (!is_ksoftirqd(check->sample) || !check->limits.thresh_ns)
		return;
	nw_loop_begin(&own->loop, check, NW_LOOP_SOFTIRQ);
	own->sleeps = current->nvcsw;
	read_counts(&own->first, check->cpu);
	own->search = (struct search) {};
}

void nw_softirq_check(const struct nw_check *check)
{
	struct softirqs *own = this_cpu_ptr(softirqs);

	if (own->loop.kind || is_ksoftirqd(check->sample))
		look(own, check);
}

int nw_softirq_setup(void)
{
	softirqs = nw_alloc_percpu(struct softirqs);
	return softirqs ? 0 : -ENOMEM;
}
