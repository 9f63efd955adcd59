/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracepoint adds to the sampler's demand and to its pulses. */
#ifndef NW_TRACER_H
#define NW_TRACER_H

#include "pulse.h"

#ifdef CONFIG_EVENT_TRACING
/* Between these two, and within the life of the core, nmiwatch:sample starts sampling. */
void nw_tracer_setup(void);
void nw_tracer_shutdown(void);

/* As for the same members of struct nw_client. */
void nw_tracer_demand(struct nw_demand *demand);
void nw_tracer_pulse(const struct nw_pulse *pulse);
#else
static inline void nw_tracer_setup(void) { }
static inline void nw_tracer_shutdown(void) { }
static inline void nw_tracer_demand(struct nw_demand *demand) { }
static inline void nw_tracer_pulse(const struct nw_pulse *pulse) { }
#endif

#endif
