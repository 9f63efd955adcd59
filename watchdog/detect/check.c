// SPDX-License-Identifier: GPL-2.0
/* What all detectors know of a pulse. It runs on that CPU, under its pulse lock. */
#include "check.h"
#include "excuse.h"
#include "knobs.h"
#include "memory.h"
#include "pulse_lock.h"
#include "watchdog/incident/symbol.h"

/* A waiter with interrupts on is now and then found on its way into one. */
#define MAX_STRAYS	2

/* The stack ends in lock functions. */
#define UNKNOWN_SITE	1

/* The last lock function that a CPU's pulses looked up, since that is slow. */
struct known_frame {
	u64 frame;
	bool waits;
};

static struct nw_check __percpu *checks __read_mostly;
static DEFINE_PER_CPU(struct known_frame, known_frames);

const struct nw_check *nw_last_check(unsigned int cpu)
{
	return per_cpu_ptr(checks, cpu);
}

static bool may_hold_lock(const struct nw_sample *sample)
{
	return nw_is_in_kernel(sample) && (!IS_ENABLED(CONFIG_PREEMPT_COUNT) ||
					   sample->flags & NMIWATCH_SAMPLE_MASKED ||
					   preempt_count() & (PREEMPT_MASK | SOFTIRQ_MASK));
}

const struct nw_check *nw_check_begin(const struct nw_pulse *pulse, u64 skipped_ns)
{
	struct nw_check *check = this_cpu_ptr(checks);
	u64 now = pulse->sample->time_ns, last_ns = check->now ?: now;

	nw_assert_pulse_locked();
	check->pulse = pulse;
	check->sample = pulse->sample;
	check->now = now;
	check->weight_ns = pulse->weight_ns + skipped_ns;
	check->gap_ns = now - last_ns;
	check->switched = nw_has_switched(&check->task);
	if (!may_hold_lock(check->sample))
		WRITE_ONCE(check->free_ns, now);
	else if (check->switched)
		WRITE_ONCE(check->free_ns, max(check->free_ns, last_ns));
	check->excused = nw_was_excused(check->cpu, &check->excuses);
	check->limits = nw_limits(check->cpu);
	return check;
}

void nw_check_note_idle(void)
{
	nw_assert_pulse_locked();
	if (is_idle_task(current) && !softirq_count())
		WRITE_ONCE(this_cpu_ptr(checks)->free_ns, nw_now());
}

/* An unlock is a lock function too, and can run softirqs. */
static noinline_for_stack bool takes_lock(u64 frame)
{
	struct known_frame *known = this_cpu_ptr(&known_frames);
	struct nw_symbol symbol;

	if (known->frame != frame) {
		nw_lookup(&symbol, nw_frame_function(frame));
		*known = (struct known_frame) { frame, symbol.role == NW_ROLE_LOCK };
	}
	return known->waits;
}

/* The call that led to the first of @frames, a lock function. Never zero. */
static u64 call_site(const u64 *frames, unsigned int end)
{
	for (unsigned int i = 1; i < end; i++) {
		if (nmiwatch_frame_kind(frames[i]) == NMIWATCH_FRAME_RETURN &&
		    !in_lock_functions(nw_frame_function(frames[i])))
			return frames[i];
	}
	return UNKNOWN_SITE;
}

/*
 * Where the frames from @first take a lock; zero if they do not. Any number of a hypervisor's
 * functions can lie between the slow path and the instruction.
 */
static u64 wait_site(const struct nw_sample *sample, unsigned int first)
{
	const u64 *frames = sample->frames + first;
	unsigned int end = nw_interrupted_frame(frames, sample->nr_frames - first);

	for (unsigned int i = 0; i < end; i++) {
		if (in_lock_functions(nw_frame_function(frames[i])))
			return !i || takes_lock(frames[i]) ? call_site(frames + i, end - i) : 0;
	}
	return 0;
}

/* A wait that is dated too early would rule out its lock's holder. So another site is a stray. */
static void follow_wait(struct nw_check *check, unsigned int outer)
{
	u64 site = wait_site(check->sample, 0);

	if (!site && check->waiting_ns)
		site = wait_site(check->sample, outer);
	if (check->waiting_ns && site == check->wait_site) {
		check->strays = 0;
	} else if (!check->waiting_ns || ++check->strays > MAX_STRAYS) {
		check->strays = 0;
		check->wait_site = site;
		WRITE_ONCE(check->waiting_ns, site ? check->now : 0);
	}
}

static noinline void read_stack(struct nw_check *check)
{
	const struct nw_sample *sample = check->sample;
	unsigned int outer = nw_interrupted_frame(sample->frames, sample->nr_frames);
	bool nested = outer < sample->nr_frames;

	check->lingers = nw_has_reached(check->stall, NW_CONFIRMED) ||
			 (nw_has_reached(check->hog, NW_TRACKED) && (!nested || check->was_nested));
	check->was_nested = nested;
	follow_wait(check, outer);
}

void nw_check_stack(void)
{
	struct nw_check *check = this_cpu_ptr(checks);
	const struct nw_sample *sample = check->sample;

	check->lingers = false;
	if (check->switched || !sample->nr_frames || sample->context == NMIWATCH_CONTEXT_IDLE)
		WRITE_ONCE(check->waiting_ns, 0);
	if (sample->nr_frames && (nw_has_reached(check->stall, NW_OPEN) ||
				  (nw_has_reached(check->hog, NW_OPEN) && !check->switched)))
		read_stack(check);
}

int nw_check_setup(void)
{
	unsigned int cpu;

	checks = nw_alloc_percpu(struct nw_check);
	if (!checks)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		*per_cpu_ptr(checks, cpu) = (struct nw_check) {
			.cpu = cpu,
			.stall = nw_incident(cpu, NW_KIND_STALL),
			.storm = nw_incident(cpu, NW_KIND_STORM),
			.hog = nw_incident(cpu, NW_KIND_HOG),
			.nosched = nw_incident(cpu, NW_KIND_NOSCHED),
		};
	}
	return 0;
}
