/* SPDX-License-Identifier: GPL-2.0 */
/* The watchdog's state for one CPU, and what its files offer each other. */
#ifndef NW_WATCHDOG_H
#define NW_WATCHDOG_H

#include <linux/irq_work.h>
#include <linux/percpu.h>

#include "arch/inspect.h"
#include "arch/waiter.h"
#include "clock.h"
#include "counters.h"
#include "cycles.h"
#include "health.h"
#include "history.h"
#include "knob.h"
#include "pulse.h"
#include "pulse_lock.h"
#include "system.h"
#include "thread.h"
#include "watchdog/report/report.h"

#define NW_HISTOGRAM_LEN	16

#define NW_SELFTEST_STALL_MS	8U
#define NW_SELFTEST_PERIOD_NS	(2 * NSEC_PER_MSEC)
#define NW_SELFTEST_THRESH_MS	10000U

/*
 * A CPU writes its own stall, hog, storm, pose and histogram, in a pulse or with
 * pulses held off. A printer reads them as they change; see scene.c.
 */

/**
 * struct nw_stall - an unanswered challenge
 * @challenge: runs when the CPU next takes an interrupt
 * @open: it has been raised and has not run
 * @filed: a second pulse found it so, and @c is complete
 * @known: it has lasted long enough to matter
 * @pinned: we hold a reference to the module for it
 * @trial: what it amounts to. A lockup is told there if we rather than a buddy said so.
 * @told_ns: when its latest report was posted
 * @passed_over: pulses that were due to make a report, but had too poor a stack
 * @respite: after a pulse with interrupts on, how many masked ones until the stall goes on
 * @unmasked_ns: how much of it had interrupts on, and so is no part of a mere stall
 * @holders: what its wait for a lock shows, given that the holder may not be running
 * @surveyed_ns: when that was last looked into
 * @c: the incident
 */
struct nw_stall {
	struct irq_work challenge;
	bool open;
	bool filed;
	bool known;
	bool pinned;
	struct nw_trial trial;
	u64 told_ns;
	unsigned int passed_over;
	unsigned int respite;
	u64 unmasked_ns;
	enum nw_evidence holders;
	u64 surveyed_ns;
	struct nw_case c;
};

/**
 * struct nw_hog - a stretch in the kernel with no context switch
 * @tid: the task at the last pulse
 * @switches: its context switches until then
 * @switched: there was one just before the current pulse
 * @pulse_ns: the time of the last pulse
 * @gap_ns: from the one before that
 * @free_ns: the last time that the CPU is known to have held no spinlock
 * @since_ns: the stretch's first pulse; zero if there is none
 * @excused_ns: its length when it was last excused
 * @outranked_ns: its length when our thread was last unable to preempt its task
 * @lingering: it has lasted long enough to matter, and @c is complete
 * @probed: the CPU's thread has been woken, to see whether it gets to run
 * @pinned: we hold a reference to the module for it, and hurry the pulses
 * @reported: it is a hog
 * @c: the incident
 */
struct nw_hog {
	u32 tid;
	unsigned long switches;
	bool switched;
	u64 pulse_ns;
	u64 gap_ns;
	u64 free_ns;
	u64 since_ns;
	u64 excused_ns;
	u64 outranked_ns;
	bool lingering;
	bool probed;
	bool pinned;
	bool reported;
	struct nw_case c;
};

/**
 * struct nw_storm - a stretch that may be all interrupts
 * @open: one is being measured
 * @hurried: and is likely enough to be worth fast pulses
 * @pinned: we hold a reference to the module for it
 * @reported: it is a storm
 * @samples: NMIs since it opened
 * @hits: those of them that found an interrupt
 * @recent: a bit for each of the last ones, set for a hit
 * @interrupts: the CPU's count at the last pulse
 * @gap_ns: the time since the last NMI, or since it opened; other pulses can come between
 * @switched: there was a context switch in that time
 * @calm_until_ns: after a false suspicion, the time before which there is no other
 * @census: what the heartbeat last counted, under the timer source
 * @c: the incident
 */
struct nw_storm {
	bool open;
	bool hurried;
	bool pinned;
	bool reported;
	u32 samples;
	u32 hits;
	u32 recent;
	unsigned int interrupts;
	u64 gap_ns;
	bool switched;
	u64 calm_until_ns;
	struct {
		u64 ns;
		unsigned int interrupts;
		u32 tid;
		unsigned long switches;
		bool starved;
	} census;
	struct nw_case c;
};

/* A hypervisor's wait has pushed the registers of a lock's slow path no further than this. */
#define NW_PUSHED_WORDS 16

/**
 * struct nw_look - a CPU in one pulse
 * @time_ns: when
 * @nested: it is in an interrupt
 * @nested_lock: and has more than one lock taken or awaited
 * @stack: where
 * @regs: the registers
 * @words: those, and then the top of the stack
 */
struct nw_look {
	u64 time_ns;
	bool nested;
	bool nested_lock;
	struct nw_stack stack;
	union {
		struct pt_regs regs;
		unsigned long words[sizeof(struct pt_regs) / sizeof(long) + NW_PUSHED_WORDS];
	};
};

/**
 * struct nw_pose - the latest look at a CPU that is in a stall or lingers
 * @seq: how many looks are complete
 * @looks: the latest, and room for the next. A vCPU can be stopped as it writes that.
 * @traces: overwritten in place
 * @waiting_ns: since when its samples have been in lock functions; zero if they are not
 * @strays: how many in a row were not
 * @was_nested: the last sample was in an interrupt
 */
struct nw_pose {
	unsigned int seq;
	struct nw_look looks[2];
	struct nw_traces traces;
	u64 waiting_ns;
	unsigned int strays;
	bool was_nested;
};

/* Only for the pose's own CPU. */
static inline u64 nw_last_look_ns(const struct nw_pose *pose)
{
	return pose->looks[pose->seq % 2].time_ns;
}

/**
 * struct nw_silence - a missed heartbeat. Whoever holds @busy writes it.
 * @busy: a bit lock that nobody waits for
 * @deadline_ns: the one that was missed; zero if none is
 * @heard_ns: the CPU's last pulse, when we last looked
 * @incident: since it was first seen to be overdue
 * @trial: since then, or since its last pulse
 * @searched: its task has been looked for since its last pulse
 * @wait: where that waits for a lock, by nw_find_waiter(); no frames if it does not
 * @touches: for nw_was_excused()
 * @answers: how many pulses in a row found it taking interrupts
 * @spared: but for an excuse it would have been announced, and no stall accounts for it
 * @pinned: we hold a reference to the module for it
 */
struct nw_silence {
	unsigned long busy;
	u64 deadline_ns;
	u64 heard_ns;
	struct nw_incident incident;
	struct nw_trial trial;
	bool searched;
	struct nw_stack wait;
	unsigned int touches;
	unsigned int answers;
	bool spared;
	bool pinned;
};

/**
 * struct nw_finding - an incident as it was when it became worth a report
 * @c: the incident
 * @thresh_ns: the threshold at the time
 * @source: the CPU's source at the time
 * @live: a pulse saw it; otherwise @sample is the last from before, and @regs nothing
 * @sample: the task and the stack
 * @regs: the registers
 */
struct nw_finding {
	struct nw_case c;
	u64 thresh_ns;
	enum nw_source source;
	bool live;
	struct nw_sample sample;
	struct pt_regs regs;
};

enum nw_notice_bit {
	/* An incident has claimed the notice, and owns its finding. */
	NW_CLAIMED,
	/* Its account is in the log. */
	NW_LOGGED,
	/* What waits to be printed, in this order. */
	NW_DUE_SILENT,
	NW_DUE_REPORT,
	NW_DUE_REMINDER,
	NW_DUE_END,
};

/**
 * struct nw_notice - an incident on its way to the log
 * @bits: enum nw_notice_bit, changed atomically
 * @finding: published by NW_DUE_REPORT
 * @latest: the length, for each of the other NW_DUE_* bits
 * @absent: for NW_DUE_SILENT, its hypervisor says that it does not run
 * @remind_ns: the length at which a reminder is due; the claimant's
 * @id: its incident in the archive, or zero; the printer's, like all below
 * @folded: it got no report of its own
 * @told_ns: the start of the latest incident of this CPU that a report has dealt with
 * @culprit: the function which that report found guilty of it, or zero
 */
struct nw_notice {
	unsigned long bits;
	struct nw_finding finding;
	struct nw_witness latest;
	bool absent;
	u64 remind_ns;
	u64 id;
	bool folded;
	u64 told_ns;
	u64 culprit;
};

/**
 * struct nw_selftest - a stall on purpose. Its writer runs on this CPU.
 * @running: the limits are the selftest's
 * @spinning: the stall that ends next is the selftest's
 * @seen_ns: how much of it the CPU's NMIs witnessed
 * @samples: how many samples they took
 * @stack: the commonest
 * @missed: a buddy noticed it; written by that buddy
 */
struct nw_selftest {
	bool running;
	bool spinning;
	u64 seen_ns;
	u32 samples;
	struct nw_stack stack;
	bool missed;
};

/**
 * struct nw_watch - one CPU
 * @cpu: its number
 * @touches: for its pulses' nw_was_excused()
 * @excused: what that said at the current pulse
 * @late_ns: nw_cycles_lag_ns() at the current pulse
 * @lag_ns: the less of that and the same for the pulse before
 * @starved: that is so much that our NMIs may be all that it gets to run
 * @rest_until_ns: pulses before this are passed over
 * @rested_ns: the weight of the NMIs among them, which goes to the next that is not
 * @stall: what its own pulses see
 * @hog: likewise
 * @storm: likewise
 * @pose: likewise
 * @nudge: does for its pulses what an NMI cannot
 * @silence: what its buddy sees
 * @hard: for its lockups
 * @soft: for its hogs, storms and overlong excuses
 * @lockups: how many were reported; written under NW_CLAIMED
 * @stalls: how many were logged that were no lockups
 * @histogram: the lengths of both
 * @stalled_ns: their sum
 * @stall_id: a stall that is due a line in the log; exchanged atomically
 * @summoned_ns: when it woke its thread to print, until that runs; its own
 * @printer: the task, if any, in which it prints or has interrupted to print; its own
 * @selftest: see there
 */
struct nw_watch {
	unsigned int cpu;
	unsigned int touches;
	bool excused;
	u64 late_ns;
	u64 lag_ns;
	bool starved;
	u64 rest_until_ns;
	u64 rested_ns;
	struct nw_stall stall;
	struct nw_hog hog;
	struct nw_storm storm;
	struct nw_pose pose;
	struct irq_work nudge;
	struct nw_silence silence;
	struct nw_notice *hard;
	struct nw_notice *soft;
	u64 lockups;
	u64 stalls;
	u64 histogram[NW_HISTOGRAM_LEN];
	u64 stalled_ns;
	u64 stall_id;
	u64 summoned_ns;
	struct task_struct *printer;
	struct nw_selftest selftest;
};

extern struct nw_watch __percpu *nw_watches;

static inline struct nw_watch *nw_watch(unsigned int cpu)
{
	return per_cpu_ptr(nw_watches, cpu);
}

static inline unsigned long nw_switches(void)
{
	return current->nvcsw + current->nivcsw;
}

static inline bool nw_has_lockup(const struct nw_trial *trial)
{
	return nw_was_told(READ_ONCE(trial->told), NW_VERDICT_LOCKUP);
}

/* So many pulses that find no stall, and no heartbeat: the timer is dead. */
#define NW_DEAD_TIMER_ANSWERS	8U

/* watchdog.c: in a pulse, or with pulses held off */
void nw_set_pace(struct nw_watch *watch);

/* knobs.c: any context */
extern unsigned int nw_all_cpu_backtrace;
extern unsigned int nw_shadow;
u32 nw_thresh_ms(void);
u64 nw_stall_thresh_ns(void);
const char *nw_why_unwatched(unsigned int cpu);
struct nw_limits nw_limits(unsigned int cpu);
/* May sleep. */
void nw_watchdog_knobs_setup(void);
void nw_counts_setup(void);

/* case.c: the first two on the CPU itself, the second in a pulse; the others in any context */
void nw_open_incident(struct nw_incident *incident, enum nw_kind kind, u64 now, u64 lead_ns);
void nw_file_case(struct nw_case *c, const struct nw_pulse *pulse);
void nw_pin(bool *pinned);
void nw_unpin(bool *pinned);

/* excuse.c: the first two may sleep */
void nw_excuses_setup(void);
void nw_excuses_shutdown(void);
bool nw_was_excused(unsigned int cpu, unsigned int *cursor);
bool nw_sees_touches(void);

/* counts.c: in a pulse */
void nw_begin_counts(struct nw_case *c, const struct nw_pulse *pulse);
void nw_update_counts(struct nw_case *c, const struct nw_pulse *pulse);

/* stall.c, hog.c, storm.c and pose.c: in a pulse, or with pulses held off */
void nw_stall_init(struct nw_watch *watch);
void nw_stall_pulse(struct nw_watch *watch, const struct nw_limits *limits,
		    const struct nw_pulse *pulse);
void nw_stall_judge(struct nw_watch *watch, const struct nw_limits *limits,
		    const struct nw_pulse *pulse);
void nw_hog_note(struct nw_watch *watch, const struct nw_sample *sample);
void nw_hog_pulse(struct nw_watch *watch, const struct nw_limits *limits,
		  const struct nw_pulse *pulse);
void nw_hog_end(struct nw_watch *watch);
void nw_storm_pulse(struct nw_watch *watch, const struct nw_limits *limits,
		    const struct nw_pulse *pulse);
void nw_storm_census(struct nw_watch *watch);
void nw_storm_end(struct nw_watch *watch);
void nw_pose_pulse(struct nw_watch *watch, const struct nw_pulse *pulse);
void nw_take_traces(struct nw_traces *traces, struct pt_regs *regs, unsigned long outer_regs);

/* silence.c: interrupts off, not NMI */
bool nw_is_silent(const struct nw_watch *watch);
u64 nw_silence_look(struct nw_watch *watch, u64 now);
void nw_silence_settle(struct nw_watch *watch);

/* notice.c: any context, but for the first two, which may sleep, and the last two */
int nw_notices_setup(void);
void nw_notices_shutdown(void);
bool nw_claim(struct nw_notice *notice, unsigned int cpu, u64 thresh_ns);
void nw_record_finding(struct nw_notice *notice, const struct nw_case *c,
		       const struct nw_pulse *pulse);
void nw_post_report(struct nw_notice *notice);
void nw_post_silent(struct nw_notice *notice, const struct nw_witness *length, bool absent);
void nw_post_progress(struct nw_notice *notice, const struct nw_witness *length);
void nw_post_end(struct nw_notice *notice, const struct nw_witness *length, bool claimed);
void nw_post_stall(struct nw_watch *watch, u64 id);
bool nw_notices_wait(void);
void nw_print_unaided(struct nw_notice *notice, bool posted, u64 waited_ns, u64 now);
void nw_panic(struct nw_watch *watch, struct pt_regs *regs, u64 stuck_ns);
void nw_summon_printer(void);
void nw_print_notices(void);

/* printer.c: the first two may sleep; the others for any context, by the desk's one user */
struct nw_desk;
struct nw_desk *nw_desk_create(void);
void nw_desk_destroy(struct nw_desk *desk);
void nw_print_due(struct nw_desk *desk);
void nw_print_last_words(struct nw_desk *desk, struct nw_watch *watch, u64 stuck_ns);

/* scene.c: any context; @scratch is for its own use. Returns the finding's CPU in @scene. */
struct nw_suspect *nw_survey(struct nw_scene *scene, const struct nw_finding *finding, bool late,
			     struct nw_look *scratch);

/* lock.c: any context */
u64 nw_awaited_lock(const struct nw_look *look);

/* oops.c: the first two may sleep */
int nw_oops_setup(void);
void nw_oops_shutdown(void);
bool nw_oops_is_under_way(void);
bool nw_latest_oops(struct nw_suspect *oops);

/* machine.c: the first may sleep */
void nw_machine_setup(void);
void nw_describe_machine(struct nw_machine *machine, const struct pt_regs *regs);

/* flood.c: any context */
#define NW_FLOOD_MESSAGES 128
struct nw_flood {
	u32 hashes[NW_FLOOD_MESSAGES];
	char line[1024];
};

void nw_find_flood(struct nw_machine *machine, struct nw_flood *scratch);

/* histogram.c: the first may sleep; the second with pulses held off */
int nw_histogram_publish(void);
void nw_count_stall(struct nw_watch *watch, u64 length_ns);

/* pmu.c: may sleep */
void nw_pmu_setup(void);
void nw_pmu_shutdown(void);

/* selftest.c: may sleep */
int nw_selftest_publish(void);

#endif
