// SPDX-License-Identifier: GPL-2.0
/* What all detectors know of a pulse. It runs in that pulse. */
#include "check.h"
#include "excuse.h"
#include "knobs.h"
#include "pulse_lock.h"

/* Between the slow path and the instruction can lie a hypervisor's wait and its callers. */
#define WAIT_FRAMES	4

/* A waiter with interrupts on is now and then found on its way into one. */
#define MAX_STRAYS	2

DEFINE_PER_CPU(struct nw_activity, nw_activities);

static bool may_hold_lock(const struct nw_sample *sample)
{
	return nw_is_in_kernel(sample) && (!IS_ENABLED(CONFIG_PREEMPT_COUNT) ||
					   sample->flags & NMIWATCH_SAMPLE_MASKED ||
					   preempt_count() & (PREEMPT_MASK | SOFTIRQ_MASK));
}

void nw_check_begin(struct nw_check *check, const struct nw_pulse *pulse)
{
	struct nw_activity *own = this_cpu_ptr(&nw_activities);
	u64 now = pulse->sample->time_ns, last_ns = min(own->checked_ns ?: now, now);
	unsigned int cpu = smp_processor_id();

	nw_assert_pulse_locked();
	check->cpu = cpu;
	check->now = now;
	check->limits = nw_limits(cpu);
	check->pulse = pulse;
	check->sample = pulse->sample;
	check->stall = nw_incident(cpu, NW_KIND_STALL);
	check->storm = nw_incident(cpu, NW_KIND_STORM);
	check->hog = nw_incident(cpu, NW_KIND_HOG);
	check->weight_ns = pulse->weight_ns;
	check->gap_ns = now - last_ns;
	check->switched = nw_has_switched(&own->task);
	check->excused = nw_was_excused(cpu, &own->excuses);
	check->typical = false;

	own->checked_ns = now;
	if (!may_hold_lock(pulse->sample))
		WRITE_ONCE(own->free_ns, now);
	else if (check->switched)
		WRITE_ONCE(own->free_ns, last_ns);
}

static bool is_in_lock(const struct nw_sample *sample, unsigned int first)
{
	for (unsigned int i = first; i < min_t(int, first + WAIT_FRAMES, sample->nr_frames); i++) {
		if (in_lock_functions(nmiwatch_frame_address(sample->frames[i])))
			return true;
	}
	return false;
}

void nw_check_stack(struct nw_check *check)
{
	struct nw_activity *own = this_cpu_ptr(&nw_activities);
	const struct nw_sample *sample = check->sample;
	const struct nw_incident *stall = check->stall, *hog = check->hog;
	unsigned int outer;
	bool nested;

	if (check->switched || !sample->nr_frames || sample->context == NMIWATCH_CONTEXT_IDLE)
		WRITE_ONCE(own->waiting_ns, 0);
	if (!sample->nr_frames)
		return;
	if (!nw_has_reached(stall, NW_OPEN) && (!nw_has_reached(hog, NW_OPEN) || check->switched))
		return;

	outer = nw_interrupted_frame(sample->frames, sample->nr_frames);
	nested = outer < sample->nr_frames;
	check->typical = nw_has_reached(stall, NW_CONFIRMED) ||
			 (nw_has_reached(hog, NW_TRACKED) && (!nested || own->was_nested));
	own->was_nested = nested;

	if (is_in_lock(sample, 0) || (own->waiting_ns && is_in_lock(sample, outer))) {
		own->strays = 0;
		WRITE_ONCE(own->waiting_ns, own->waiting_ns ?: check->now);
	} else if (++own->strays > MAX_STRAYS) {
		WRITE_ONCE(own->waiting_ns, 0);
	}
}
