/* SPDX-License-Identifier: GPL-2.0 */
/* Events that perf samples for us, on each of a set of CPUs. */
#ifndef TAP_H
#define TAP_H

#include "profile/profile.h"

#define TAP_POLL_NS (25 * NSEC_PER_MSEC)

struct tap;

/* @sample has no name, and its weight is what @event has counted since its last on @cpu. */
typedef void tapped_fn(void *arg, size_t event, unsigned int cpu, struct nmiwatch_sample *sample);

/* Refuses what cannot be sampled. Clocks and hardware events without a period aim at @hz. */
struct tap *tap_open(const struct events *events, const struct cpulist *cpus, unsigned int hz);
void tap_start(struct tap *tap);
void tap_stop(struct tap *tap);
void tap_close(struct tap *tap);

/* Hands over the samples up to @until_ns, in order of time. Call it every TAP_POLL_NS. */
void tap_drain(struct tap *tap, uint64_t until_ns, tapped_fn *consume, void *arg);

/* All CPUs' together, as of the last drain. */
struct sampling tap_sampling(const struct tap *tap, size_t event);

#endif
