/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracepoint adds to the sampler's demand and to its pulses. */
#ifndef NW_TRACER_H
#define NW_TRACER_H

#include "pulse.h"

#ifdef CONFIG_EVENT_TRACING
/* Between these two, and within the life of the core, nmiwatch:sample starts sampling. */
void nw_tracer_setup(void);
void nw_tracer_shutdown(void);

/* This and nw_tracer_pulse() are as for the same members of struct nw_client. */
void nw_tracer_demand(struct nw_demand *demand);

/* When the tracepoint began to sample; zero while it does not. Only tracer.c writes it. */
extern u64 nw_tracer_start_ns;

void nw_tracer_offer(const struct nw_pulse *pulse);

static inline void nw_tracer_pulse(const struct nw_pulse *pulse)
{
	if (READ_ONCE(nw_tracer_start_ns) && pulse->weight_ns)
		nw_tracer_offer(pulse);
}
#else
static inline void nw_tracer_setup(void) { }
static inline void nw_tracer_shutdown(void) { }
static inline void nw_tracer_demand(struct nw_demand *demand) { }
static inline void nw_tracer_pulse(const struct nw_pulse *pulse) { }
#endif

#endif
