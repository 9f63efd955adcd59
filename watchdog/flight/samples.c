// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU writes its own ring, under its pulse lock. With many CPUs a ring is short. The latest
 * sample then replaces the one before it, until it is time for the next slot. So the ring still
 * spans seconds, and still says when the CPU was last alive.
 */
#include <linux/kexec.h>
#include <linux/string.h>

#include "bank.h"
#include "health.h"
#include "pulse_lock.h"
#include "samples.h"
#include "watchdog/detect/hog.h"
#include "watchdog/detect/knobs.h"

/* At rest that is every other pulse, which keeps our cost well within a tenth of the watchdog's. */
#define GAP_PERIODS	3
#define STUCK_GAP_NS	(25 * NSEC_PER_MSEC)

#define SPAN_NS		(3ULL * NSEC_PER_SEC)
#define FRESH_SAMPLES	8

/* Others read @state. */
struct writer {
	u64 advance_ns;		/* when the next slot is due */
	u64 last_ns;
	u64 epoch_ns;
	u32 due_ms;
	u8 flags;
	u8 fresh;		/* for how many more samples those three will do */
	u8 state;
	u16 slot;
};

DEFINE_PER_CPU(u64, nw_next_record_ns) = U64_MAX;
static DEFINE_PER_CPU(struct writer, writers);
static u64 slot_ns __read_mostly;

static noinline void refresh(struct writer *writer)
{
	const struct nw_rates *rates = nw_own_rates();

	writer->fresh = FRESH_SAMPLES;
	writer->epoch_ns = nw_epoch_ns();
	/* A heartbeat takes a pulse if there has been none for two periods. */
	writer->due_ms = (rates->beat_ns + (2 + GAP_PERIODS) * rates->watch_ns) / NSEC_PER_MSEC;
	writer->flags = (nw_has_backstop(smp_processor_id()) ? NW_FLIGHT_BACKSTOP : 0) |
			(kexec_crash_loaded() ? NW_FLIGHT_KDUMP : 0);
}

/* @from may be NULL. */
static __always_inline void record(enum nw_flight_state state, u64 stuck_ns, u64 now,
				   const struct nw_sample *from)
{
	struct writer *writer = this_cpu_ptr(&writers);
	struct nw_flight_bank *bank = nw_bank();
	unsigned int count = 0, slots = nw_own_header.nr_samples;
	struct nw_flight_sample *to;

	nw_assert_pulse_locked();
	if (!writer->fresh--)
		refresh(writer);
	writer->last_ns = now;
	if (now >= writer->advance_ns || !from) {
		writer->advance_ns = from ? now + slot_ns : 0;
		writer->slot = writer->slot + 1 < slots ? writer->slot + 1 : 0;
	}
	WRITE_ONCE(writer->state, state);
	to = &bank->samples[smp_processor_id() * slots + writer->slot];
	to->time_ns = now;
	to->epoch_ns = writer->epoch_ns;
	to->stuck_ms = min_t(u64, stuck_ns / NSEC_PER_MSEC, U32_MAX);
	to->due_ms = writer->due_ms;
	to->state = state;
	to->flags = writer->flags | NW_FLIGHT_NO_STACK;
	if (from) {
		count = min_t(u8, from->nr_frames, NW_FLIGHT_FRAMES);
		to->tid = from->tid;
		to->context = from->context;
		to->flags = writer->flags |
			    (from->flags & NMIWATCH_SAMPLE_MASKED ? NW_FLIGHT_MASKED : 0) |
			    (from->flags & NMIWATCH_SAMPLE_TRUNCATED || from->nr_frames > count ?
			     NW_FLIGHT_CUT : 0);
		memcpy(to->comm, from->comm, sizeof(to->comm));
		for (unsigned int i = 0; i < count; i++)
			to->frames[i] = from->frames[i];
	}
	to->nr_frames = count;
	nw_seal(bank, to, offsetof(struct nw_flight_sample, frames) + count * sizeof(u64));
}

/* Any long stretch in the kernel is a hog, until it gives way. */
static __always_inline enum nw_flight_state state_of(const struct nw_check *check, u64 *stuck_ns)
{
	const struct nw_incident *incident = nw_loop_incident(check->cpu);
	enum nw_flight_state state = NW_CPU_LOOP;

	if (nw_has_reached(check->stall, NW_CONFIRMED)) {
		incident = check->stall;
		state = NW_CPU_STALL;
	} else if (nw_has_reached(check->storm, NW_REPORTED)) {
		incident = check->storm;
		state = NW_CPU_STORM;
	} else if (nw_has_reached(check->hog, NW_TRACKED) && nw_hog_is_unyielding(check)) {
		incident = check->hog;
		state = NW_CPU_HOG;
	} else if (!nw_has_reached(incident, NW_REPORTED)) {
		*stuck_ns = 0;
		return NW_CPU_WELL;
	}
	*stuck_ns = incident->length.ns;
	return state;
}

u64 nw_record_sample(const struct nw_check *check)
{
	enum nw_flight_state state;
	u64 stuck_ns, gap_ns;

	if (check->now < this_cpu_read(nw_next_record_ns) &&
	    check->now < this_cpu_read(writers.last_ns) + STUCK_GAP_NS)
		return 0;
	state = state_of(check, &stuck_ns);
	gap_ns = state == NW_CPU_WELL ? GAP_PERIODS * check->limits.period_ns : STUCK_GAP_NS;
	this_cpu_write(nw_next_record_ns, check->now + gap_ns);
	if (check->limits.thresh_ns)
		record(state, stuck_ns, check->now, check->sample);
	return state > NW_CPU_LOOP ? stuck_ns : 0;
}

void nw_record_state(enum nw_flight_change change)
{
	struct writer *writer = this_cpu_ptr(&writers);
	enum nw_flight_state state = NW_CPU_OFF;
	u64 stuck_ns = 0;

	if (change != NW_CHANGE_STOP && nw_limits(smp_processor_id()).thresh_ns)
		state = state_of(nw_last_check(smp_processor_id()), &stuck_ns);
	if (state == writer->state && (state == NW_CPU_OFF || change != NW_CHANGE_SETTINGS))
		return;
	refresh(writer);
	/* The rates are yet to follow the settings. No two samples are this far apart. */
	if (change == NW_CHANGE_SETTINGS)
		writer->due_ms = nw_thresh_ms() / 2;
	record(state, stuck_ns, nw_now(), NULL);
	writer->fresh = 0;
	this_cpu_write(nw_next_record_ns, 0);
}

enum nw_flight_state nw_recorded_state(unsigned int cpu)
{
	return READ_ONCE(per_cpu(writers, cpu).state);
}

void nw_samples_start(void)
{
	unsigned int cpu;

	slot_ns = SPAN_NS / (nw_own_header.nr_samples - 1);
	for_each_possible_cpu(cpu)
		WRITE_ONCE(per_cpu(nw_next_record_ns, cpu), 0);
}
