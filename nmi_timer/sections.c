// SPDX-License-Identifier: GPL-2.0
/*
 * Finds where sections begin and end. Naming and judging them is left to the reader.
 *
 * Interrupts off. An NMI that finds them off raises the irq probe, which runs the moment that they
 * come on. That is the end, and its stack is in the code that unmasked. NMIs that find the probe
 * unanswered are of the same section, however briefly interrupts are on between two.
 *
 * A timed session also has a fast timer. A section began after that last ran, and by the time that
 * it was due again. If no NMI comes, a late timer is the only sign of a section, and is its end.
 *
 * No scheduling. Each time that the timer finds the kernel at work, it asks the task to
 * reschedule. A section lasts for as long as that request stands.
 *
 * All of it runs on one CPU, under its pulse lock.
 */
#include <linux/hrtimer.h>
#include <linux/slab.h>

#include "arch/inspect.h"
#include "arch/unmask.h"
#include "clock.h"
#include "compat/next_timer.h"
#include "health.h"
#include "probes.h"
#include "resched.h"
#include "section_record.h"
#include "sections.h"
#include "system.h"
#include "thread.h"

/* The timer's period is doubled once this many more of its interrupts were slow than were not. */
#define MAX_OVERLOAD	200

/* The first words of pt_regs: up to the stack pointer on x86, and the pc on arm64. */
#define NR_REGISTERS	(IS_ENABLED(CONFIG_X86_64) ? 20 : 33)

/* The usual lateness is a moving mean of about so many. */
#define LATE_MEAN_OF	16

/* A stretch without scheduling that has lasted this many periods is looked at twice as often. */
#define CLOSER_AFTER	2

/* A source leaves a CPU so much time for each slow pulse, up to a limit. */
#define PERIOD_PER_PULSE	4
#define MAX_BACK_OFF_NS		(1ULL * NSEC_PER_MSEC)

/* What else can keep the timer waiting. */
struct rivals {
	unsigned int interrupts;	/* but for the timers' */
	unsigned int retries;		/* see nw_timer_retry_count() */
};

struct nw_sections {
	struct nw_section_writer writer;
	u64 period_ns;			/* the session's, as it was set up */
	u64 start_ns;			/* of the session, which all that follows belongs to */
	u64 on_ns;			/* when the CPU was last seen with interrupts on, or idle */

	struct nw_section masked;
	bool in_handler;		/* at its last look */
	unsigned int interrupts;	/* how many had been taken by then */
	u64 crossed_ns;			/* when an NMI found a later interrupt running, or zero */

	struct {
		u64 due_ns;		/* zero while it is stopped */
		u64 ran_ns;
		u64 late_ns;		/* as is usual when nothing keeps it waiting */
		unsigned int overload;
		unsigned long registers;	/* their sum, when it was last late */
		struct rivals rivals;	/* as of when it was last known not to be waiting */
		u64 held_ns;		/* since it ran, it has been kept waiting from then */
		u64 freed_ns;		/* until then */
	} timer;

	struct nw_section nosched;
	struct nw_task_mark task;
	unsigned int request;		/* our last to reschedule */

	struct nw_sample scratch;
};

struct nw_sections *nw_sections_alloc(struct nw_ring *ring, struct pid_namespace *pid_ns,
				      u64 pulse_ns, bool timed)
{
	struct nw_sections *sections = kzalloc(sizeof(*sections), NW_GFP_SESSION);

	if (!sections)
		return NULL;
	sections->writer = (struct nw_section_writer) { ring, pid_ns, pulse_ns };
	sections->period_ns = pulse_ns;
	if (timed)
		sections->writer.timer_ns = max_t(u64, pulse_ns * 3 / 5, hrtimer_resolution);
	sections->masked.kind = NMIWATCH_SECTION_IRQS_OFF;
	sections->nosched.kind = NMIWATCH_SECTION_NOSCHED;
	return sections;
}

static void close(struct nw_section *section)
{
	section->seen_ns = 0;
	section->told_ns = 0;
}

/* What is open now began when nobody looked. */
static void begin_afresh(struct nw_sections *sections, u64 now)
{
	sections->on_ns = now;
	sections->timer.ran_ns = now;
	close(&sections->masked);
	close(&sections->nosched);
}

static void follow_start(struct nw_sections *sections, u64 start_ns)
{
	if (sections->start_ns == start_ns)
		return;
	sections->start_ns = start_ns;
	sections->timer.due_ns = 0;
	begin_afresh(sections, start_ns);
}

static struct rivals count_rivals(void)
{
	return (struct rivals) {
		nw_interrupt_count() - nw_timer_interrupt_count(), nw_timer_retry_count()
	};
}

void nw_sections_start(struct nw_sections *sections, u64 start_ns)
{
	u64 now = nw_now();

	follow_start(sections, start_ns);
	if (!sections->writer.timer_ns || sections->timer.due_ns)
		return;
	if (!sections->masked.seen_ns)
		begin_afresh(sections, now);
	sections->timer.rivals = count_rivals();
	sections->timer.due_ns = now + sections->writer.timer_ns;
	nw_start_probe_timer(sections->timer.due_ns);
	nw_tell_timer(&sections->writer, now);
}

void nw_sections_stop(struct nw_sections *sections)
{
	sections->timer.due_ns = 0;
	begin_afresh(sections, nw_now());
	nw_stop_probe_timer();
}

/* For how long the timer has been kept out. */
static u64 waiting_ns(const struct nw_sections *sections, u64 now)
{
	u64 since_ns = max(sections->timer.due_ns, sections->on_ns);

	return sections->timer.due_ns && now > since_ns ? now - since_ns : 0;
}

/* Between two NMIs on a CPU that runs. */
static u64 longest_gap_ns(const struct nw_sections *sections)
{
	return 2 * sections->writer.pulse_ns;
}

/* By when a section that is first seen at @now had begun. */
static u64 begun_by_ns(const struct nw_sections *sections, u64 now)
{
	u64 waited_ns = waiting_ns(sections, now);

	/* A timer that has not come though it could says nothing. */
	if (sections->timer.due_ns &&
	    sections->on_ns > sections->timer.due_ns + sections->writer.timer_ns)
		return min(now, sections->on_ns + longest_gap_ns(sections));
	return now - waited_ns + min(waited_ns, 2 * sections->timer.late_ns + hrtimer_resolution);
}

static void open_masked(struct nw_sections *sections, u64 now)
{
	sections->masked.after_ns = sections->on_ns;
	sections->masked.by_ns = begun_by_ns(sections, now);
	sections->crossed_ns = 0;
}

/* Whether anything but the interrupt that runs now can have kept the timer waiting. */
static bool had_rivals(const struct nw_sections *sections)
{
	const struct rivals *before = &sections->timer.rivals;
	unsigned int own = !nw_running_hrtimer(smp_processor_id());
	struct rivals now = count_rivals();

	return (int)(now.interrupts - before->interrupts) > (int)own ||
	       now.retries != before->retries;
}

static bool has_unmasked(struct pt_regs *regs)
{
	return regs && !user_mode(regs) && nw_has_just_unmasked(regs);
}

/* The CPU is in no masked section. @sample is of @regs; either may be NULL. */
static void see_unmasked(struct nw_sections *sections, struct pt_regs *regs,
			 const struct nw_sample *sample, u64 now)
{
	struct nw_section *masked = &sections->masked;
	u64 waited_ns = waiting_ns(sections, now), end_ns;
	bool held = waited_ns && waited_ns >= sections->writer.timer_ns;
	unsigned int flags = 0;

	if (held || masked->told_ns) {
		if (!masked->seen_ns)
			open_masked(sections, now);
		if (has_unmasked(regs))
			flags |= NMIWATCH_SECTION_UNMASKED;
		if (had_rivals(sections))
			flags |= NMIWATCH_SECTION_CROWDED;
		if (regs && !sample && (masked->seen_ns || flags & NMIWATCH_SECTION_UNMASKED)) {
			nw_take_sample(&sections->scratch, regs);
			sample = &sections->scratch;
		}
		end_ns = sections->crossed_ns ?: now;
		nw_tell_end(&sections->writer, masked, sample, end_ns, end_ns, flags);
	}
	if (waited_ns && (held || masked->seen_ns)) {
		sections->timer.held_ns = masked->by_ns;
		sections->timer.freed_ns = now;
	}
	close(masked);
	sections->on_ns = now;
}

/* The stack of the code that the interrupt in @sample has interrupted. */
static const struct nw_sample *interrupted(struct nw_sections *sections,
					   const struct nw_sample *sample)
{
	struct nw_sample *outer = &sections->scratch;
	unsigned int first = 1;

	while (first < sample->nr_frames &&
	       nmiwatch_frame_kind(sample->frames[first]) != NMIWATCH_FRAME_PC)
		first++;
	if (first >= sample->nr_frames)
		return NULL;
	memcpy(outer, sample, offsetof(struct nw_sample, frames));
	outer->nr_frames -= first;
	memcpy(outer->frames, sample->frames + first, outer->nr_frames * sizeof(u64));
	return outer;
}

/*
 * Some interrupts go before the probe. If two NMIs find those running, and not just the way to the
 * probe, they are a section of their own. Returns false for the first, which may be either.
 */
static bool follow_interrupts(struct nw_sections *sections, const struct nw_sample *sample)
{
	bool in_handler = sample->context == NMIWATCH_CONTEXT_HARDIRQ;
	/* On arm64 NMIs count too. */
	unsigned int interrupts = IS_ENABLED(CONFIG_X86_64) ? nw_interrupt_count() : 0;
	bool crossed = in_handler > sections->in_handler || interrupts != sections->interrupts;
	struct nw_section *masked = &sections->masked;

	sections->in_handler = in_handler;
	sections->interrupts = interrupts;
	if (!masked->seen_ns)
		return true;
	if (sections->crossed_ns) {
		u64 doubt_ns = min(sections->crossed_ns - masked->seen_ns,
				   longest_gap_ns(sections));

		if (masked->told_ns)
			nw_tell_end(&sections->writer, masked, interrupted(sections, sample),
				    masked->seen_ns, masked->seen_ns + doubt_ns, 0);
		masked->after_ns = sections->crossed_ns - doubt_ns;
		masked->by_ns = sections->crossed_ns;
		masked->seen_ns = sections->crossed_ns;
		masked->told_ns = 0;
		sections->crossed_ns = 0;
	}
	if (crossed)
		sections->crossed_ns = max(sample->time_ns, masked->seen_ns);
	return !crossed;
}

static void see_masked(struct nw_sections *sections, const struct nw_sample *sample, u64 now)
{
	struct nw_section *masked = &sections->masked;

	if (!masked->seen_ns)
		open_masked(sections, now);
	nw_raise_irq_probe();
	if (!follow_interrupts(sections, sample))
		return;
	if (!sections->writer.timer_ns) {
		/* The sample itself is the look. */
		masked->told_ns = now;
	} else if (now > sections->timer.due_ns && nw_look_is_due(&sections->writer, masked, now)) {
		nw_tell_look(&sections->writer, masked, sample, now);
		masked->told_ns = now;
	}
	masked->seen_ns = now;
}

/* One pulse that has taken long may have been a hypervisor's doing, so this rises by steps. */
static void follow_pace(struct nw_sections *sections, const struct nw_pulse *pulse)
{
	u64 last_ns = sections->writer.pulse_ns;
	u64 took_ns = max_t(s64, nw_now() - pulse->sample->time_ns, 0);

	sections->writer.pulse_ns = max3(max(sections->period_ns, pulse->period_ns),
					 last_ns - last_ns / 8,
					 min(min(PERIOD_PER_PULSE * took_ns, 2 * last_ns),
					     MAX_BACK_OFF_NS));
}

void nw_sections_pulse(struct nw_sections *sections, const struct nw_pulse *pulse, u64 start_ns)
{
	const struct nw_sample *sample = pulse->sample;
	u64 now;

	follow_start(sections, start_ns);
	now = max3(sample->time_ns, sections->on_ns, sections->masked.seen_ns);
	/* A sleep would lose the probe's interrupt. */
	if (nw_system_in_transition())
		begin_afresh(sections, now);
	else if (!(sample->flags & NMIWATCH_SAMPLE_MASKED))
		see_unmasked(sections, pulse->regs, sample, now);
	else if (sample->context != NMIWATCH_CONTEXT_IDLE &&
		 sample->context != NMIWATCH_CONTEXT_GUEST)
		see_masked(sections, sample, now);
	/* Both are entered masked. But so are the last steps of an interrupt that came in them. */
	else if (!sections->masked.seen_ns)
		see_unmasked(sections, NULL, NULL, now);
	follow_pace(sections, pulse);
}

static bool is_kernel_at_work(struct pt_regs *regs)
{
	return regs && !user_mode(regs) &&
	       (in_serving_softirq() || !(is_idle_task(current) || current->flags & PF_VCPU));
}

/* Whatever has changed since the timer last ran had done so by @by_ns. */
static void check_scheduling(struct nw_sections *sections, struct pt_regs *regs, u64 by_ns, u64 now)
{
	bool at_work = is_kernel_at_work(regs), switched = nw_has_switched(&sections->task);
	struct nw_section *nosched = &sections->nosched;

	if (!at_work || switched || !nw_request_stands(sections->request)) {
		if (nosched->told_ns)
			nw_tell_end(&sections->writer, nosched, NULL, nosched->seen_ns,
				    max(by_ns, nosched->seen_ns), 0);
		close(nosched);
	}
	if (!at_work)
		return;
	if (!nosched->seen_ns) {
		nosched->after_ns = sections->timer.ran_ns;
		nosched->by_ns = by_ns;
		sections->request = nw_ask_to_reschedule();
	} else if (now >= nosched->told_ns + sections->writer.timer_ns * 3 / 4 &&
		   nw_look_is_due(&sections->writer, nosched, now)) {
		if (!nosched->told_ns)
			nw_wake_thread();
		nw_take_sample(&sections->scratch, regs);
		nw_tell_look(&sections->writer, nosched, &sections->scratch, now);
		nosched->told_ns = now;
	}
	nosched->seen_ns = now;
}

/* A handler leaves no mark in @regs, but where NMIs come they have seen it. */
static bool waited_for_code(struct pt_regs *regs, bool held)
{
	return has_unmasked(regs) || (held && nw_takes_nmis(smp_processor_id()));
}

static void count_overload(struct nw_sections *sections, u64 now)
{
	if (++sections->timer.overload < MAX_OVERLOAD)
		return;
	sections->timer.overload = 0;
	sections->writer.timer_ns *= 2;
	nw_tell_timer(&sections->writer, now);
}

/*
 * If an interrupt takes longer than the timer's period, the next is waiting as it ends. That looks
 * like any other lateness, but the interrupted code has not run one instruction.
 */
static bool has_starved(struct nw_sections *sections, const struct pt_regs *regs, s64 late_ns)
{
	const unsigned long *words = (const void *)regs;
	unsigned long sum = 0, last = sections->timer.registers;

	if (regs && late_ns >= (s64)sections->writer.timer_ns / 4 &&
	    (!is_idle_task(current) || need_resched())) {
		for (int i = 0; i < NR_REGISTERS; i++)
			sum += READ_ONCE_NOCHECK(words[i]);
	}
	sections->timer.registers = sum;
	return sum && sum == last;
}

/* The timer came @late_ns after it was due, through no fault of the code that it has found. */
static void check_timer(struct nw_sections *sections, u64 late_ns, u64 now)
{
	u64 period_ns = sections->writer.timer_ns;

	sections->timer.late_ns += min(late_ns, 2 * period_ns) / LATE_MEAN_OF;
	sections->timer.late_ns -= sections->timer.late_ns / LATE_MEAN_OF;
	/* Waking up can be slow, and starves nobody. */
	if (is_idle_task(current))
		return;
	if (late_ns <= period_ns * 3 / 4 + hrtimer_resolution)
		sections->timer.overload -= !!sections->timer.overload;
	else
		count_overload(sections, now);
}

/* Both ends of a stretch without scheduling are in doubt, and only the second can be narrowed. */
static u64 next_step_ns(const struct nw_sections *sections, u64 now)
{
	u64 period_ns = sections->writer.timer_ns;

	if (sections->nosched.seen_ns && sections->timer.late_ns < period_ns / 2 &&
	    now >= sections->nosched.by_ns + CLOSER_AFTER * period_ns)
		return period_ns / 2;
	return period_ns;
}

u64 nw_sections_probed(struct nw_sections *sections, struct pt_regs *regs, bool is_timer,
		       u64 start_ns)
{
	u64 now, due_ns, step_ns;
	bool held;

	follow_start(sections, start_ns);
	now = max3(nw_now(), sections->on_ns, sections->masked.seen_ns);
	if (nw_system_in_transition())
		begin_afresh(sections, now);
	see_unmasked(sections, regs, NULL, now);
	due_ns = sections->timer.due_ns;
	if (!is_timer || !due_ns)
		return 0;

	held = now < sections->timer.freed_ns + sections->writer.timer_ns &&
	       sections->timer.freed_ns > sections->timer.ran_ns;
	if (has_starved(sections, regs, now - due_ns))
		count_overload(sections, now);
	else if (now >= due_ns && (now - due_ns <= sections->timer.late_ns ||
				   !waited_for_code(regs, held)))
		check_timer(sections, now - due_ns, now);
	check_scheduling(sections, regs, held ? sections->timer.held_ns : now, now);
	sections->timer.rivals = count_rivals();
	sections->timer.ran_ns = now;

	step_ns = next_step_ns(sections, now);
	sections->timer.due_ns = max(due_ns + step_ns, now + step_ns * 3 / 4);
	return sections->timer.due_ns;
}

/* The heartbeat and the timer often make each other a little late, which is nobody's section. */
void nw_sections_beat(struct nw_sections *sections)
{
	if (waiting_ns(sections, nw_now()) < sections->writer.timer_ns)
		sections->timer.rivals = count_rivals();
}
