// SPDX-License-Identifier: GPL-2.0
/*
 * A CPU that runs gets NMIs, so a gap between two is time that a hypervisor has taken. Unless
 * nobody could send one: a buddy sends none while it has interrupts off, or is held up itself.
 *
 * Without NMIs there are only two signs. A late timer that lands just after an unmasking has
 * waited for that code. And a long delay that the buddy shares, for no such reason, was a pause
 * of the whole machine.
 */
#include <sys/param.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/lookup.h"
#include "measure.h"

#define MAX_DELAYS	16384

/* Two CPUs are seldom held up together for less than a host's time slice. */
#define MIN_PAUSE_NS	(5 * NSEC_PER_MSEC)

/* Between an unmasking and our handler lies an interrupt's entry: this part of a period. */
#define ENTRY_PER_PULSE	10

static bool has_code(const struct section *section)
{
	return section->nr_looks ||
	       (section->flags & NMIWATCH_SECTION_UNMASKED && section->unmask &&
		section->unmask->context != NMIWATCH_CONTEXT_IDLE &&
		section->unmask->context != NMIWATCH_CONTEXT_GUEST);
}

void delays_add(struct delays *delays, const struct section *section)
{
	if (delays->count == MAX_DELAYS) {
		delays->count /= 2;
		memcpy(delays->list, delays->list + delays->count,
		       delays->count * sizeof(struct delay));
	}
	delays->list = grow(delays->list, delays->count, sizeof(struct delay));
	delays->list[delays->count++] = (struct delay) {
		.when = { section->start.from_ns, section->end.to_ns },
		.masked = has_code(section),
	};
}

/* The first that ends after @ns. */
static size_t delay_after(const struct delays *delays, uint64_t ns)
{
	if (!delays->count)
		return 0;
	return count_up_to(&delays->list->when.to_ns, delays->count, sizeof(struct delay), ns);
}

static uint64_t overlap_ns(struct interval a, struct interval b)
{
	return interval_ns((struct interval) { MAX(a.from_ns, b.from_ns), MIN(a.to_ns, b.to_ns) });
}

/* How much of a gap lies in the buddy's delays: in all of them, and in those that are pauses. */
struct shared {
	uint64_t all_ns, paused_ns;
};

static struct shared find_shared(const struct delays *delays, struct interval gap)
{
	struct interval open = { delays->masked_since_ns, UINT64_MAX };
	struct shared shared = {};

	for (size_t i = delay_after(delays, gap.from_ns);
	     i < delays->count && delays->list[i].when.from_ns < gap.to_ns; i++) {
		const struct delay *delay = &delays->list[i];

		shared.all_ns += overlap_ns(delay->when, gap);
		if (!delay->masked && interval_ns(delay->when) >= MIN_PAUSE_NS)
			shared.paused_ns += overlap_ns(delay->when, gap);
	}
	if (delays->masked_since_ns)
		shared.all_ns += overlap_ns(open, gap);
	return shared;
}

bool measure_needs_buddy(const struct section *section)
{
	return section->nr_gaps && has_code(section) && !(section->flags & NMIWATCH_SECTION_CYCLES);
}

static uint64_t stolen_in(struct measure *measure, const struct section *section,
			  struct interval gap, const struct delays *buddy, bool may_halt)
{
	uint64_t ns = interval_ns(gap), pulse_ns = section->pulse_ns, stolen_ns;
	unsigned int flags = section->flags;
	struct shared shared;

	if (!has_code(section) || (flags & NMIWATCH_SECTION_DEADMAN && ns > NMIWATCH_DEADMAN_NS) ||
	    (flags & NMIWATCH_SECTION_VIRTUAL && flags & NMIWATCH_SECTION_CYCLES && !may_halt))
		return ns;
	if (!(flags & NMIWATCH_SECTION_VIRTUAL) || flags & NMIWATCH_SECTION_CYCLES) {
		measure->is_real = true;
		/* On hardware it is firmware, such as in an SMI, that can keep NMIs out. */
		measure->unconfirmed = flags & NMIWATCH_SECTION_VIRTUAL ||
				       (flags & NMIWATCH_SECTION_CYCLES && !may_halt);
		return 0;
	}

	shared = find_shared(buddy, gap);
	stolen_ns = shared.paused_ns;
	/* A buddy that runs sends NMIs, so it is this CPU that did not. */
	if (flags & NMIWATCH_SECTION_BUDDY && ns > shared.all_ns + GAP_PERIODS * pulse_ns)
		stolen_ns += ns - shared.all_ns;
	if (ns > stolen_ns + GAP_PERIODS * pulse_ns || !stolen_ns) {
		measure->is_real = true;
		measure->unconfirmed = true;
	}
	/* It may have been only the buddy that did not run. */
	measure->uncertainty_ns += shared.paused_ns;
	return stolen_ns;
}

static struct measure measure_span(const struct section *section)
{
	uint64_t doubt_ns = (interval_ns(section->start) + interval_ns(section->end)) / 2;

	return (struct measure) {
		.length_ns = doubt_ns + interval_ns((struct interval) { section->start.to_ns,
									section->end.from_ns }),
		.uncertainty_ns = doubt_ns,
	};
}

/* The code has run for part of a period before the hypervisor came. */
static void take_away(struct measure *measure, uint64_t ns, uint64_t pulse_ns)
{
	if (ns <= pulse_ns)
		return;
	ns = MIN(ns - pulse_ns / 2, measure->length_ns);
	measure->length_ns -= ns;
	measure->stolen_ns += ns;
	measure->uncertainty_ns += pulse_ns;
}

/* A brief section can have a delay or two in it that are too short to be gaps. */
static bool has_enough_looks(const struct section *section, uint64_t length_ns)
{
	return section->nr_looks >= MIN(2, length_ns / (2 * section->pulse_ns));
}

struct measure measure_irqs_off(const struct section *section, struct delays *own,
				const struct delays *buddy, bool may_halt)
{
	struct measure measure = measure_span(section);
	size_t index = delay_after(own, section->end.to_ns - 1);

	measure.uncertainty_ns += section->pulse_ns / ENTRY_PER_PULSE;
	for (size_t i = 0; i < section->nr_gaps; i++)
		take_away(&measure, stolen_in(&measure, section, section->gaps[i], buddy, may_halt),
			  section->pulse_ns);
	if (!(section->flags & (NMIWATCH_SECTION_CYCLES | NMIWATCH_SECTION_BUDDY))) {
		measure.is_real = true;
		measure.unconfirmed = section->flags & NMIWATCH_SECTION_VIRTUAL;
	}
	measure.is_real |= has_enough_looks(section, measure.length_ns);
	measure.is_real &= has_code(section);
	if (index < own->count) {
		own->list[index].stolen_ns = measure.stolen_ns;
		own->list[index].charged_ns = measure.length_ns;
	}
	return measure;
}

struct measure measure_nosched(const struct section *section, const struct delays *own)
{
	struct measure measure = measure_span(section);
	uint64_t masked_ns = 0, pulse_ns = section->pulse_ns;

	for (size_t i = delay_after(own, section->start.to_ns);
	     i < own->count && own->list[i].when.to_ns <= section->end.from_ns; i++) {
		const struct delay *delay = &own->list[i];

		take_away(&measure, delay->stolen_ns + pulse_ns / 2, pulse_ns);
		if (delay->masked)
			masked_ns = MAX(masked_ns, delay->charged_ns);
	}
	/* If it is mostly one section with interrupts off, that is listed already. */
	if (masked_ns > measure.length_ns / 2)
		measure.length_ns -= MIN(masked_ns, measure.length_ns);
	measure.is_real = section->nr_looks && has_enough_looks(section, measure.length_ns);
	return measure;
}
