/* SPDX-License-Identifier: GPL-2.0 */
/* The cycles source. A function that takes no CPU is about the one that calls it. */
#ifndef NW_CYCLES_H
#define NW_CYCLES_H

#include <linux/limits.h>
#include <linux/ptrace.h>

/* Why a CPU cannot use its cycle counter. */
enum nw_fault {
	NW_FAULT_NONE,
	NW_FAULT_NO_PERF,
	NW_FAULT_NO_PMU,
	NW_FAULT_NOT_NMI,
	NW_FAULT_NO_MEMORY,
	NW_FAULT_POSTPONED,
	NW_FAULT_BUSY,
	NW_FAULT_THROTTLED,
	NW_FAULT_NO_OVERFLOW,
	NW_FAULT_STOPPED,
};

#ifdef CONFIG_PERF_EVENTS
/* Count the raw PMU event @config instead of cycles. Only before the core starts. */
void nw_use_raw_event(u64 config);

/* These may sleep, and wait for @cpu. A start leaves a counter that works, or none. */
int nw_cycles_setup(void);
enum nw_fault nw_cycles_start(unsigned int cpu);
void nw_cycles_stop(unsigned int cpu);

/* Whether a start or a stop would now call no stuck CPU. A start asks by itself. May sleep. */
bool nw_cycles_can_change(unsigned int cpu);

/* With interrupts off. The period can be set while there is no fault. */
enum nw_fault nw_cycles_fault(void);
void nw_cycles_set_period(void);

/* In the heartbeat. Returns when to be called again. */
u64 nw_cycles_sample_idle(struct pt_regs *regs, u32 *seed, u64 now);

/* In the heartbeat. Returns what has gone wrong with a counter that worked, if anything. */
enum nw_fault nw_cycles_check(u64 now);

/* In the counter's pulse. How long its NMIs seem to keep this CPU, each. */
u64 nw_cycles_lag_ns(void);

/* Before a panic, or a kdump kernel would take the next overflow for an unknown NMI. */
void nw_cycles_abandon(void);
#else
static inline void nw_use_raw_event(u64 config) { }
static inline int nw_cycles_setup(void) { return 0; }
static inline enum nw_fault nw_cycles_start(unsigned int cpu) { return NW_FAULT_NO_PERF; }
static inline enum nw_fault nw_cycles_fault(void) { return NW_FAULT_NO_PERF; }
static inline void nw_cycles_set_period(void) { }
static inline void nw_cycles_stop(unsigned int cpu) { }
static inline bool nw_cycles_can_change(unsigned int cpu) { return true; }
static inline u64 nw_cycles_sample_idle(struct pt_regs *r, u32 *seed, u64 now) { return U64_MAX; }
static inline enum nw_fault nw_cycles_check(u64 now) { return NW_FAULT_NONE; }
static inline u64 nw_cycles_lag_ns(void) { return 0; }
static inline void nw_cycles_abandon(void) { }
#endif

#endif
