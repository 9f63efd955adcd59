/* SPDX-License-Identifier: GPL-2.0 */
/* The core's state for one CPU, and what the core's files offer each other. */
#ifndef NW_CPU_H
#define NW_CPU_H

#include <linux/cpumask.h>
#include <linux/hrtimer.h>
#include <linux/mutex.h>
#include <linux/percpu.h>

#include "core.h"
#include "knob.h"

#define NW_HISTORY_LEN 8

/* A gap between pulses is this CPU's own work, and no paused VM, up to this length at least. */
#define NW_MIN_PAUSE_NS	(20 * NSEC_PER_MSEC)

/* How many times slower than was last measured a CPU's clock may be. */
#define NW_MAX_SLOWDOWN	6

/* The source knob. */
enum nw_wish {
	NW_WISH_AUTO,
	NW_WISH_CYCLES,
	NW_WISH_TIMER,
};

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
	NW_FAULT_SILENT,
	NW_FAULT_STOPPED,
};

/**
 * struct nw_speed - how fast a counter counts; speed.c writes it, on the counter's CPU
 * @khz: the estimate
 * @known_ns: when that was last put to the test
 * @window: the start of the interval between overflows that is being measured, and whether
 *	the counter has run through all of it so far
 */
struct nw_speed {
	u32 khz;
	u64 known_ns;
	struct {
		u64 ns;
		u64 count;
		bool fair;
	} window;
};

/**
 * struct nw_cycles - the cycles source. Only its own CPU writes it.
 * @event: the counter; written by the thread
 * @fault: why there is none; written by the thread
 * @retry_ns: when to try for one again, zero for never; written by the thread
 * @failures: how many tries in a row got a counter that never overflows; likewise
 * @checkup: what the heartbeat saw of it last time, and for how many in a row it was mute
 * @overflow_ns: time of the last overflow. The handler writes it and all below.
 * @nmi: that overflow was an NMI
 * @throttled: perf has throttled @event
 * @running: the period that is being counted, or zero if perf has loaded another
 * @seed: for nw_jitter()
 * @last: where the last overflow found the CPU
 * @stayed: it had been there since the one before
 * @late_ns: how much later it came than the slowest clock explains
 * @handler_ns: how long its handler took
 * @speed: see there
 */
struct nw_cycles {
	struct perf_event *event;
	enum nw_fault fault;
	u64 retry_ns;
	unsigned int failures;
	struct {
		u64 overflow_ns;
		u64 count;
		unsigned int strikes;
	} checkup;
	u64 overflow_ns;
	bool nmi;
	bool throttled;
	u64 running;
	u32 seed;
	struct {
		pid_t tid;
		unsigned long switches;
		unsigned int stuck_seq;
	} last;
	bool stayed;
	u64 late_ns;
	u64 handler_ns;
	struct nw_speed speed;
};

/**
 * struct nw_cpu - one CPU. Only that CPU writes a field, unless it says otherwise.
 * @cpu: its number
 * @todo: bits for its thread; set by anyone, atomically
 * @wanted: counts requests to apply; raised by anyone
 * @applied: the value of @wanted that has been applied
 * @lock: orders the thread with the hotplug callbacks; covers @online and applying
 * @online: between those callbacks
 * @source: what makes its pulses
 * @watch_ns: as demanded
 * @sample_ns: as demanded
 * @idle_ns: as demanded
 * @hurry_ns: see nw_hurry()
 * @stuck_seq: counts calls to nw_set_stuck(), so it is odd while the CPU is stuck
 * @beat_ns: the longest time between heartbeats; zero when there is none
 * @deadline_ns: when the next heartbeat is due; zero when there is none
 * @timer: the heartbeat
 * @next_own_ns: when the heartbeat is to take a sample, where no buddy can
 * @seed: for the heartbeat's nw_jitter()
 * @next_nmi_ns: when a buddy is to send it an NMI; written by buddies, and two
 *	that overlap cost one early or late NMI
 * @heartbeat_sp: the stack pointer in the last heartbeat, which is on the IRQ stack
 * @cycles: the cycles source
 * @idle: the kernel's count of idle time at the last heartbeat, when that was last seen to
 *	grow, and the part of it that pulses have stood for
 * @pulse_seq: odd in a pulse and while pulses are held off
 * @last_pulse_ns: time of the last pulse
 * @weighed_ns: time of the last pulse that had a weight
 * @nmi_pulses: how many pulses were NMIs
 * @reading: the counters at the last pulse
 * @counted: any were wanted then
 * @pulses: how many there were; the next goes to this index of @history
 * @history: the latest samples; see nw_history()
 */
struct nw_cpu {
	unsigned int cpu;
	unsigned long todo;
	atomic_t wanted;
	int applied;
	struct mutex lock;	/* see above */
	bool online;

	enum nw_source source;
	u64 watch_ns;
	u64 sample_ns;
	u64 idle_ns;
	u64 hurry_ns;
	unsigned int stuck_seq;
	u64 beat_ns;
	u64 deadline_ns;

	struct hrtimer timer;
	u64 next_own_ns;
	u32 seed;
	u64 next_nmi_ns;
	unsigned long heartbeat_sp;

	struct nw_cycles cycles;
	struct {
		u64 total_ns;
		u64 seen_ns;
		u64 weighed_ns;
	} idle;

	unsigned int pulse_seq;
	u64 last_pulse_ns;
	u64 weighed_ns;
	u64 nmi_pulses;
	struct nw_reading reading;
	bool counted;
	u64 pulses;
	struct nw_sample history[NW_HISTORY_LEN];
};

extern struct nw_cpu __percpu *nw_cpus;

static inline struct nw_cpu *nw_cpu(unsigned int cpu)
{
	return per_cpu_ptr(nw_cpus, cpu);
}

static inline struct nw_cpu *nw_this_cpu(void)
{
	return this_cpu_ptr(nw_cpus);
}

static inline bool nw_is_stuck(const struct nw_cpu *c)
{
	return READ_ONCE(c->stuck_seq) & 1;
}

/* The period of the pulses that must be fair samples; zero at rest. */
static inline u64 nw_fast_period_ns(const struct nw_cpu *c)
{
	return min_not_zero(READ_ONCE(c->sample_ns), READ_ONCE(c->hurry_ns));
}

/* The period of all pulses; zero if there are to be none. */
static inline u64 nw_period_ns(const struct nw_cpu *c)
{
	if (READ_ONCE(c->source) == NW_SOURCE_NONE)
		return 0;
	return min_not_zero(nw_fast_period_ns(c), READ_ONCE(c->watch_ns));
}

/* main.c; ends with NULL */
extern const struct nw_user *const nw_users[];

/* cpu.c */
int nw_cpus_setup(void);
void nw_cpus_shutdown(void);
void nw_kick(unsigned int cpu);
bool nw_is_pending(unsigned int cpu);

/* pulse.c: NMI or hard interrupt */
void nw_pulse_cycles(struct nw_cpu *c, struct pt_regs *regs, u64 now, u64 period_ns, u64 weight_ns);
void nw_pulse_timed(struct nw_cpu *c, struct pt_regs *regs, u64 now);
void nw_pulse_unweighted(struct nw_cpu *c, struct pt_regs *regs, u64 now);

/* cycles.c: on the CPU itself; all but the last three may sleep */
bool nw_cycles_start(struct nw_cpu *c);
void nw_cycles_set_period(struct nw_cpu *c);
void nw_cycles_stop(struct nw_cpu *c);
void nw_cycles_check(struct nw_cpu *c, u64 now);
bool nw_cycles_need_attention(const struct nw_cpu *c, u64 now);
u64 nw_overflow_period_ns(const struct nw_cpu *c);

/* speed.c and idle.c: on the CPU itself, with interrupts off */
void nw_speed_overflow(struct nw_cpu *c, struct perf_event *event, u64 period_ns, u64 now);
void nw_speed_measure(struct nw_cycles *cy);
bool nw_speed_is_stale(const struct nw_cpu *c, u64 now);
void nw_idle_start(struct nw_cpu *c);
u64 nw_idle_sample(struct nw_cpu *c, struct pt_regs *regs, u64 now);

/* perf_limit.c: the first in an overflow's handler; the others may sleep */
void nw_perf_limit_exempt(void);
void nw_perf_limit_setup(void);
void nw_perf_limit_shutdown(void);

/* timer.c: on the CPU itself, but for the first */
void nw_timer_init(struct nw_cpu *c);
void nw_timer_start(struct nw_cpu *c);
void nw_timer_stop(struct nw_cpu *c);
u64 nw_next_sample_ns(u32 *seed, u64 due_ns, u64 period_ns, u64 now);

/* buddy.c */
void nw_buddy_setup(void);
void nw_buddy_shutdown(void);
bool nw_is_healthy(unsigned int cpu, u64 now);
bool nw_any_cpu_stuck(u64 now);
unsigned int nw_buddy_of(unsigned int cpu);
void nw_buddy_announce(struct nw_cpu *c);
u64 nw_buddy_walk(struct nw_cpu *c, u64 now, bool *alone);
void nw_buddy_stand_in(struct nw_cpu *c, u64 now);

/* knock.c: hard interrupt; the second may sleep, once nothing can call the first */
void nw_knock(unsigned int cpu);
void nw_knocks_drain(void);

/* counters.c; all but the last may sleep */
extern bool nw_counters_wanted;
void nw_counters_setup(void);
void nw_counters_shutdown(void);
void nw_counters_refresh(void);
void nw_counters_read(struct nw_reading *reading);

/* settings.c */
extern struct nw_knob *const nw_core_knobs[];
extern unsigned int nw_wish;
extern unsigned int nw_max_stack;

/* knob.c; both levels of @sets end with NULL */
int nw_knobs_setup(struct nw_knob *const *const *sets);
void nw_knobs_shutdown(void);

/* status.c */
int nw_status_setup(void);
void nw_status_shutdown(void);
const char *nw_fault_text(enum nw_fault fault);

#endif
