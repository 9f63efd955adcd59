/* SPDX-License-Identifier: GPL-2.0 */
/* What the core offers to its users, the watchdog and the sampler. */
#ifndef NW_CORE_H
#define NW_CORE_H

#include <linux/ptrace.h>
#include <linux/timekeeping.h>

#include "counts.h"
#include "sample.h"

enum nw_source {
	NW_SOURCE_NONE,
	NW_SOURCE_CYCLES,
	NW_SOURCE_TIMER,
};

/**
 * struct nw_demand - what the users ask of one CPU; zero asks for nothing
 * @watch_ns: a pulse this often, by an NMI only where that is free or needed
 * @sample_ns: a pulse this often, jittered, and by an NMI wherever possible
 * @idle_ns: a pulse this often even in idle, where a counter stops
 * @beat_ns: a heartbeat this often, because this CPU may be needed as a buddy
 */
struct nw_demand {
	u64 watch_ns;
	u64 sample_ns;
	u64 idle_ns;
	u64 beat_ns;
};

/**
 * struct nw_pulse - one look at this CPU
 * @regs: the interrupted registers
 * @outer_regs: where the registers of the code that those interrupted in turn are; or zero
 * @sample: the task and the stack
 * @reading: the counters
 * @period_ns: the mean time between pulses at present
 * @weight_ns: the time that it stands for; zero if it is no fair sample
 */
struct nw_pulse {
	struct pt_regs *regs;
	unsigned long outer_regs;
	const struct nw_sample *sample;
	const struct nw_reading *reading;
	u64 period_ns;
	u64 weight_ns;
};

enum nw_state {
	NW_STATE_OFF,
	NW_STATE_PENDING,
	NW_STATE_WATCHING,
	NW_STATE_DEGRADED,
	NW_STATE_STALLED,
};

/**
 * struct nw_row - the users' part of a CPU's row in /proc/nmiwatch/status
 * @state: any but NW_STATE_PENDING
 * @reason: why it is not watching
 * @exempt: it is not meant to be watched
 * @sees_touches: touch_nmi_watchdog() is honoured
 * @lockups: reported since the module was loaded
 * @stalls: logged since then
 */
struct nw_row {
	enum nw_state state;
	const char *reason;
	bool exempt;
	bool sees_touches;
	u64 lockups;
	u64 stalls;
};

/**
 * struct nw_user - a consumer of pulses; all but @demand and @pulse may be NULL
 * @demand: lower the fields to what this CPU should do. Pulses are held off.
 * @pulse: NMI or hard interrupt, on the CPU that was looked at
 * @beat: this CPU's heartbeat ran or was stopped. Interrupts are off.
 * @overdue: the heartbeat of @cpu is overdue. Hard interrupt, on a buddy.
 *	Returns how soon to be called again, or zero for no sooner than usual.
 * @work: after nw_queue_work(), in the same CPU's thread. May sleep.
 * @stop: after this CPU's last pulse, as it goes offline or the core stops.
 *	On that CPU. May sleep.
 * @describe: fill in the row for @cpu. Any CPU; must not wait for @cpu.
 */
struct nw_user {
	void (*demand)(struct nw_demand *demand);
	void (*pulse)(const struct nw_pulse *pulse);
	void (*beat)(void);
	u64 (*overdue)(unsigned int cpu, u64 now);
	void (*work)(void);
	void (*stop)(void);
	void (*describe)(unsigned int cpu, struct nw_row *row);
};

/* CLOCK_MONOTONIC in any context. In an NMI it may step back by a few ns. */
static inline u64 nw_now(void)
{
	return ktime_get_mono_fast_ns();
}

/* @period_ns give or take a quarter, so that no workload stays in step with us. */
static inline u64 nw_jitter(u32 *seed, u64 period_ns)
{
	*seed = *seed * 1664525 + 1013904223;
	return period_ns - period_ns / 4 + (period_ns / 2 * (*seed >> 16) >> 16);
}

/**
 * nw_refresh() - have every CPU ask the users again, and apply the answer
 *
 * Context: Any but NMI. Waits for no CPU.
 */
void nw_refresh(void);

/**
 * nw_settle() - give the CPUs that respond a moment to finish nw_refresh()
 *
 * Context: May sleep, for a second at most.
 */
void nw_settle(void);

/**
 * nw_refresh_here() - both of those, for this CPU and its buddy alone
 *
 * Context: May sleep, for a second at most, but must not migrate.
 */
void nw_refresh_here(void);

/**
 * nw_queue_work() - run the users' work() in this CPU's own thread
 *
 * A shared worker could be woken on a stuck CPU; this one cannot.
 *
 * Context: Interrupts off, but not NMI.
 */
void nw_queue_work(void);

/**
 * nw_rouse_buddy() - have another CPU that is healthy take a heartbeat soon
 *
 * Context: Interrupts off, but not NMI.
 */
void nw_rouse_buddy(void);

/**
 * nw_hurry() - pulse this CPU by NMI at least this often, whatever was demanded
 * @period_ns: zero to end it
 *
 * Context: In a pulse, or with pulses held off.
 */
void nw_hurry(u64 period_ns);

/**
 * nw_abandon_counter() - stop this CPU's cycle counter for good, before a panic
 *
 * Nothing else does, and a kdump kernel would take its overflow for an unknown NMI.
 *
 * Context: In a pulse.
 */
void nw_abandon_counter(void);

/**
 * nw_set_stuck() - say that this CPU takes no interrupts, or that it does again
 * @stuck: which
 *
 * Nobody wakes its thread meanwhile, so follow the end with nw_catch_up().
 *
 * Context: In a pulse, or with pulses held off.
 */
void nw_set_stuck(bool stuck);

/* Wake this CPU's thread if it has anything to do. Context: Interrupts off, but not NMI. */
void nw_catch_up(void);

/**
 * nw_pulse_hold() - drop this CPU's pulses until nw_pulse_release()
 *
 * Context: Interrupts off, and not in a pulse.
 */
void nw_pulse_hold(void);
void nw_pulse_release(void);

/**
 * nw_pulse_sync() - wait for the pulses that are under way on any CPU
 *
 * Pulses are short, so unlike an RCU grace period this ends beside a stuck CPU.
 *
 * Context: May sleep.
 */
void nw_pulse_sync(void);

/**
 * nw_history() - copy one of a CPU's latest samples
 * @cpu: any possible CPU
 * @age: zero for the latest
 * @sample: where to
 *
 * Context: Any.
 * Return: Whether there was such a sample.
 */
bool nw_history(unsigned int cpu, unsigned int age, struct nw_sample *sample);

/* Context: In a pulse, which has age zero. Returns NULL if there is no such sample. */
const struct nw_sample *nw_own_history(unsigned int age);

/* Context: In a counter's pulse. How long its NMIs seem to keep this CPU, each. */
u64 nw_own_lag_ns(void);

/* Context: Any, on the way from the exception that saved @regs. Returns as for outer_regs. */
unsigned long nw_take_sample(struct nw_sample *sample, struct pt_regs *regs);

/**
 * struct nw_user_stack - the user-space part of a stack
 * @nr_frames: how many of @frames are valid; none for a task that is only ever in the kernel
 * @truncated: they and the kernel's frames have reached max_stack
 * @frames: innermost first, encoded as in the device ABI
 */
struct nw_user_stack {
	u8 nr_frames;
	bool truncated;
	u64 frames[NMIWATCH_MAX_STACK];
};

/* Context: In @pulse. */
void nw_unwind_user(const struct nw_pulse *pulse, struct nw_user_stack *stack);

/**
 * nw_counters_choose() - have every pulse read these events, instead of those of @set
 * @set: all zeros at first; unchanged on failure
 * @what: the events
 * @count: how many, NMIWATCH_MAX_COUNTERS at most; zero cannot fail
 * @refused: on failure, the index of the event that it is about
 *
 * Context: May sleep, but waits for no CPU. They count a moment later.
 * Return: Zero, or -ENOENT if the machine lacks it, -EOPNOTSUPP if an NMI cannot read
 * it, -EEXIST if it is there twice, -ENOSPC if no slot is left, or -EAGAIN beside a
 * stuck CPU.
 */
int nw_counters_choose(struct nw_counter_set *set, const struct nmiwatch_counter *what,
		       unsigned int count, unsigned int *refused);

/* Wait for that moment, for 5 s at most. May sleep. */
void nw_counters_settle(void);

/* Facts about any CPU, for any context. */
enum nw_source nw_source(unsigned int cpu);
const char *nw_source_name(enum nw_source source);
u64 nw_last_pulse_ns(unsigned int cpu);
u64 nw_deadline_ns(unsigned int cpu);	/* of its next heartbeat; zero if it has none */
bool nw_is_overdue(unsigned int cpu, u64 now);
bool nw_has_buddy(unsigned int cpu, u64 now);
bool nw_takes_nmis(unsigned int cpu);

/* Whether @cpu is overdue, and takes no NMI though it should. Context: Any. */
bool nw_is_deaf(unsigned int cpu, u64 now);

/* Suspend, hibernation, a reboot or a panic is under way: CPUs may stand still. */
bool nw_system_in_transition(void);
bool nw_system_in_panic(void);

/* Refuse changes to max_stack while any hold is left. May sleep. */
void nw_max_stack_hold(void);
void nw_max_stack_release(void);

/* Count the raw PMU event @config instead of cycles. Only before the core starts. */
void nw_use_raw_event(u64 config);

/**
 * nw_format_regs() - one line of a register dump, in the kernel's own layout
 * @regs: a copy will do
 * @line: which line, from zero
 * @buf: where to
 * @size: of @buf
 *
 * Context: Any.
 * Return: False once @line is past the last one.
 */
bool nw_format_regs(const struct pt_regs *regs, unsigned int line, char *buf, size_t size);

/* The rest is each architecture's own too, and for any context. */

/* The bytes around the instruction of @regs, each after a space; empty if they cannot be read. */
void nw_format_code(const struct pt_regs *regs, char *buf, size_t size);

/* Whether @address is in RAM, where a read has no side effect. */
bool nw_is_ram(unsigned long address);

/* The first register that calls preserve, where a function likes to keep its argument. */
unsigned long nw_saved_register(const struct pt_regs *regs);

/* How many interrupts this CPU has taken, ticks and heartbeats included. Interrupts are off. */
unsigned int nw_interrupt_count(void);

/**
 * nw_find_waiter() - the stack of a CPU whose counter stands still as it waits for a spinlock
 * @task: the one on that CPU; under RCU
 * @cpu: which gives no pulse
 * @frames: where to, as in a sample
 * @max: how many at most
 *
 * Return: How many frames; zero if its memory shows no such wait. The wait may have just ended.
 */
unsigned int nw_find_waiter(const struct task_struct *task, unsigned int cpu, u64 *frames,
			    unsigned int max);

/* In a kprobe's handler: whether the probed code runs in an NMI. */
bool nw_probe_is_in_nmi(void);

/* In an NMI: whether entry code may have held it up, and another interrupt is next in line. */
bool nw_is_between_interrupts(void);

#endif
