/* SPDX-License-Identifier: GPL-2.0 */
/* Events that perf samples for us, on each of a set of CPUs. */
#ifndef RECORD_EVENT_SAMPLER_H
#define RECORD_EVENT_SAMPLER_H

#include "lib/clock.h"
#include "lib/stack_copy.h"
#include "profile/profile.h"

#define EVENT_POLL_NS (25 * NSEC_PER_MSEC)

struct event_sampler;

/* @sample has no name, and its weight is what @event has counted since its last on @cpu. */
typedef void event_sample_fn(void *arg, size_t event, unsigned int cpu,
			     struct nmiwatch_sample *sample, const struct stack_copy *copy);

/*
 * Refuses what cannot be sampled. Clocks and hardware events without a period aim at @hz.
 * If it @copies, samples in 64-bit programs come with a copy of their stack.
 */
struct event_sampler *event_sampler_open(const struct events *events, const struct cpulist *cpus,
					 unsigned int hz, bool copies);
void event_sampler_start(struct event_sampler *sampler);
void event_sampler_stop(struct event_sampler *sampler);
void event_sampler_close(struct event_sampler *sampler);

/* Hands over the samples up to @until_ns, in order of time. Call it every EVENT_POLL_NS. */
void event_sampler_drain(struct event_sampler *sampler, uint64_t until_ns, event_sample_fn *consume,
			 void *arg);

/* All CPUs' together, as of the last drain. */
struct sampling event_sampler_totals(const struct event_sampler *sampler, size_t event);

#endif
