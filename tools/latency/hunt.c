// SPDX-License-Identifier: GPL-2.0
/* Puts each CPU's sections together, and judges them in order once all that bears on them is in. */
#include <stdlib.h>
#include <sys/param.h>

#include "hunt.h"
#include "lib/alloc.h"
#include "lib/clock.h"

/* By then a buddy that had interrupts off has turned them on, or has been seen by an NMI. */
#define BUDDY_WAIT_NS	NMIWATCH_DEADMAN_NS

#define RECENT_NS	(250 * NSEC_PER_MSEC)

/**
 * struct trail - one CPU's sections
 * @open: those that go on, by their kind
 * @ended: those that wait to be judged
 * @nr_ended: how many
 * @delays: for this CPU's stretches without scheduling, and for the CPU that it is the buddy of
 */
struct trail {
	struct section open[NMIWATCH_SECTION_NONE];
	struct section **ended;
	size_t nr_ended;
	struct delays delays;
};

static struct trail *trail_of(struct hunt *hunt, unsigned int cpu)
{
	if (!hunt->cpus[cpu])
		hunt->cpus[cpu] = xcalloc(1, sizeof(struct trail));
	return hunt->cpus[cpu];
}

static void put_aside(struct hunt *hunt, struct trail *trail, struct section *open)
{
	struct interval most = { open->start.from_ns, open->end.to_ns };
	struct section *section;

	if (open->kind == NMIWATCH_SECTION_IRQS_OFF) {
		delays_add(&trail->delays, open);
		trail->delays.masked_since_ns = 0;
	}
	if (interval_ns(most) < hunt->min_ns || !cpulist_has(&hunt->listed, open->cpu)) {
		section_clear(open);
		return;
	}
	section = xcalloc(1, sizeof(*section));
	*section = *open;
	*open = (struct section) {};
	trail->ended = grow(trail->ended, trail->nr_ended, sizeof(void *));
	trail->ended[trail->nr_ended++] = section;
}

void hunt_add_record(void *arg, unsigned int cpu, const struct nmiwatch_section *record)
{
	struct hunt *hunt = arg;
	struct trail *trail = trail_of(hunt, cpu);
	struct section *open;

	if (cpulist_has(&hunt->listed, cpu))
		hunt->timer_ns = MAX(hunt->timer_ns, record->timer_ns);
	if (record->kind == NMIWATCH_SECTION_NONE)
		return;
	open = &trail->open[record->kind];
	/* The end of the last was lost, or the CPU went offline in it. */
	if (open->nr_looks && open->start.from_ns != record->after_ns)
		put_aside(hunt, trail, open);
	open->cpu = cpu;
	section_add_record(open, record);
	if (section_has_ended(open))
		put_aside(hunt, trail, open);
	else if (record->kind == NMIWATCH_SECTION_IRQS_OFF)
		trail->delays.masked_since_ns = record->after_ns;
}

static void add_to_profile(struct hunt *hunt, unsigned int cpu, struct nmiwatch_sample *sample)
{
	struct profile *profile = recording_profile(hunt->recording);
	const struct site *sites[MAX_DEPTH];
	struct frame frames[MAX_DEPTH];
	size_t depth = names_of_sample(hunt->names, profile, sample, NULL, frames);
	struct stack stack = {
		.context = sample->context,
		.masked = sample->flags & NMIWATCH_SAMPLE_MASKED,
		.sites = sites,
		.weight_ns = sample->weight_ns,
	};

	memcpy(stack.comm, sample->comm, sizeof(stack.comm) - 1);
	stack_set_frames(&stack, frames, depth);
	profile_add_stack(profile, &stack, 1);
	profile->taken++;
	recording_stream(hunt->recording, cpu, sample, frames, depth);
}

/* Its looks share @length_ns. If it has none, that goes to where interrupts came on. */
static void profile_section(struct hunt *hunt, struct section *section, uint64_t length_ns)
{
	struct nmiwatch_sample **looks = section->nr_looks ? section->looks : &section->unmask;
	size_t count = MAX(section->nr_looks, 1);
	uint64_t all_ns = 0;

	for (size_t i = 0; i < count; i++)
		all_ns += looks[i]->weight_ns;
	for (size_t i = 0; i < count; i++) {
		looks[i]->weight_ns = (__uint128_t)looks[i]->weight_ns * length_ns / all_ns;
		add_to_profile(hunt, section->cpu, looks[i]);
	}
	if (section->flags & NMIWATCH_SECTION_CYCLES)
		recording_profile(hunt->recording)->by_cycles += count;
}

static void judge(struct hunt *hunt, struct trail *trail, struct section *section)
{
	static const struct delays nobody;
	const struct delays *buddy = section->buddy == section->cpu ? &nobody :
				     &trail_of(hunt, section->buddy)->delays;
	struct measure measure;
	struct blame blame;
	uint64_t delay_ns;

	blame_section(&blame, section, hunt->names, recording_profile(hunt->recording));
	if (section->kind == NMIWATCH_SECTION_NOSCHED) {
		measure = measure_nosched(section, &trail->delays);
	} else {
		measure = measure_irqs_off(section, &trail->delays, buddy, blame.may_halt);
		delay_ns = measure.stolen_ns + (measure.is_real ? 0 : measure.length_ns);
		if (delay_ns >= hunt->min_ns)
			ranking_add_delay(&hunt->ranking, delay_ns);
	}
	if (!measure.is_real || !blame.sample || measure.length_ns < hunt->min_ns)
		return;
	ranking_add(&hunt->ranking, section, &blame, &measure);
	profile_section(hunt, section, measure.length_ns);
}

void hunt_advance(struct hunt *hunt, uint64_t now)
{
	for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++) {
		struct trail *trail = hunt->cpus[cpu];
		size_t done;

		for (done = 0; trail && done < trail->nr_ended; done++) {
			struct section *section = trail->ended[done];

			if (measure_needs_buddy(section) &&
			    now < section->end.to_ns + BUDDY_WAIT_NS)
				break;
			judge(hunt, trail, section);
			section_clear(section);
			free(section);
		}
		if (!done)
			continue;
		trail->nr_ended -= done;
		memmove(trail->ended, trail->ended + done, trail->nr_ended * sizeof(void *));
	}
}

static bool is_in_section(const struct trail *trail, uint64_t now)
{
	const struct section *nosched = &trail->open[NMIWATCH_SECTION_NOSCHED];

	/* If the timer's looks at that have ceased, interrupts may be off. */
	return trail->open[NMIWATCH_SECTION_IRQS_OFF].nr_looks ||
	       (nosched->nr_looks && now < nosched->end.to_ns + RECENT_NS);
}

struct cpulist hunt_finish(struct hunt *hunt, uint64_t end_ns)
{
	struct cpulist seen = {};

	for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++) {
		struct trail *trail = hunt->cpus[cpu];

		if (trail && is_in_section(trail, end_ns))
			cpulist_add(&seen, cpu);
		for (int kind = 0; trail && kind < NMIWATCH_SECTION_NONE; kind++) {
			if (trail->open[kind].nr_looks)
				put_aside(hunt, trail, &trail->open[kind]);
		}
	}
	hunt_advance(hunt, UINT64_MAX);
	for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (!hunt->cpus[cpu])
			continue;
		free(hunt->cpus[cpu]->ended);
		free(hunt->cpus[cpu]->delays.list);
		free(hunt->cpus[cpu]);
	}
	ranking_sort(&hunt->ranking);
	return seen;
}
