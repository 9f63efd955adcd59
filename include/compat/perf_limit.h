/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps our NMIs from lowering kernel.perf_event_max_sample_rate. */
#ifndef NW_PERF_LIMIT_H
#define NW_PERF_LIMIT_H

#if defined(CONFIG_PERF_EVENTS) && defined(CONFIG_KPROBES)
/* In an overflow's handler. */
void nw_perf_limit_exempt(void);

/* Without the hook a machine is still better off watched, so this cannot fail. */
void nw_perf_limit_setup(void);
void nw_perf_limit_shutdown(void);
#else
static inline void nw_perf_limit_exempt(void) { }
static inline void nw_perf_limit_setup(void) { }
static inline void nw_perf_limit_shutdown(void) { }
#endif

#endif
