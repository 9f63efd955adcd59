// SPDX-License-Identifier: GPL-2.0
/* The report's lines on where the time went, during the incident and before it. */
#include <linux/bits.h>
#include <linux/limits.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "samples.h"
#include "watchdog/incident/symbol.h"
#include "watchdog/snapshot/diagnose.h"

#define MAX_SHARES	4

/* Fewer samples at one address could be chance. */
#define MIN_SAMPLES	8

/* More than a pulse takes, and less than any loop retires between two. */
#define PULSE_INSTRUCTIONS 10000

/* The samples in one function with one caller; @nested if in an interrupt. */
struct share {
	u64 leaf;
	u64 caller;
	u64 count;
	bool nested;
};

static bool is_nested(const struct nw_stack *stack)
{
	return nw_interrupted_frame(stack->frames, stack->nr_frames) < stack->nr_frames;
}

static noinline_for_stack struct share share_of(const struct nw_profile_entry *entry)
{
	const struct nw_stack *stack = &entry->stack;
	unsigned int own = nw_interrupted_frame(stack->frames, stack->nr_frames);
	struct nw_walk walk = { stack->frames, own };
	struct share share = { .count = entry->count, .nested = is_nested(stack) };

	while (!share.caller && nw_walk_next(&walk)) {
		if (!share.leaf)
			share.leaf = walk.symbol.start;
		else if (walk.symbol.role == NW_ROLE_OTHER || walk.symbol.role == NW_ROLE_WORKER ||
			 walk.symbol.role == NW_ROLE_DISPATCH)
			share.caller = walk.symbol.start;
	}
	return share;
}

/* Returns how many there are, the largest first. */
static unsigned int find_shares(struct share *shares, const struct nw_profile *profile)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < profile->nr_stacks; i++) {
		struct share share = share_of(&profile->stacks[i]), *at = shares;

		while (at < shares + count &&
		       (at->leaf != share.leaf || at->caller != share.caller))
			at++;
		if (at == shares + count)
			shares[count++] = share;
		else
			at->count += share.count;
		for (; at > shares && at->count > at[-1].count; at--)
			swap(at[0], at[-1]);
	}
	return count;
}

/* Interrupts that a hog takes are no part of its loop. */
static void say_shape(struct nw_text *text, const struct nw_profile *profile,
		      const struct share *shares, unsigned int count, u64 place)
{
	u64 low = U64_MAX, high = 0;
	unsigned int functions = 0;

	for (unsigned int i = 0; i < profile->nr_stacks; i++) {
		if (is_nested(&profile->stacks[i].stack) != shares[0].nested)
			continue;
		low = min(low, profile->stacks[i].low_pc);
		high = max(high, profile->stacks[i].high_pc);
	}
	for (unsigned int i = 0; i < count; i++) {
		unsigned int same = 0;

		while (shares[same].leaf != shares[i].leaf)
			same++;
		functions += same == i && shares[i].nested == shares[0].nested;
	}

	/* In a loop, that instruction is only slow. */
	if (low == high && (profile->owner.evidence || !profile->owner.looks ||
			    nw_waits_for_cpu(nw_diagnose(profile).symptom))) {
		nw_add(text, "nmiwatch: it loops, and is slowest in ");
	} else if (low == high) {
		nw_add(text, "nmiwatch: there is no loop, and every sample is at one instruction of ");
	} else if (functions == 1) {
		nw_add(text, "nmiwatch: it loops within %llu bytes of ", high - low);
	} else {
		nw_add(text, "nmiwatch: it loops over %s%u functions, from ",
		       profile->nr_stacks == NW_PROFILE_STACKS ? "at least " : "", functions);
	}
	nw_add_function(text, functions == 1 ? shares[0].leaf : place);
	nw_end_line(text);
}

static void say_shares(struct nw_text *text, const struct nw_incident *incident,
		       const struct nw_profile *profile, u64 place)
{
	struct share shares[NW_PROFILE_STACKS];
	unsigned int count = find_shares(shares, profile);
	u32 samples = profile->samples;
	u64 rest = samples;

	/* A printer that another has taken over from can find the profile cleared. */
	if (!count || !samples)
		return;
	nw_add(text, "nmiwatch: while stuck, %u samples:", samples);
	for (unsigned int i = 0; i < min_t(unsigned int, count, MAX_SHARES); i++) {
		u64 percent = (shares[i].count * 100 + samples / 2) / samples;

		if (i && !percent)
			break;
		nw_add(text, "%s %llu%% ", i ? ";" : "", percent);
		nw_add_function(text, shares[i].leaf);
		if (shares[i].caller) {
			nw_add(text, " <- ");
			nw_add_function(text, shares[i].caller);
		}
		rest -= shares[i].count;
	}
	if (rest * 100 >= samples)
		nw_add(text, "; %llu%% elsewhere", rest * 100 / samples);
	nw_end_line(text);

	/* A reconstructed stack does not tell the instruction. */
	if (samples >= MIN_SAMPLES && incident->kind != NW_KIND_STORM &&
	    incident->kind != NW_KIND_SILENCE)
		say_shape(text, profile, shares, count, place);
}

static bool retires_nothing(const struct nw_incident *incident, unsigned int i, u32 samples)
{
	return !strcmp(incident->counters.names[i], "instructions") && samples >= MIN_SAMPLES &&
	       incident->counts.deltas[i] < (u64)samples * PULSE_INSTRUCTIONS;
}

void nw_say_counts(struct nw_text *text, const struct nw_incident *incident,
		   const struct nw_profile *profile)
{
	if (!nw_nr_counts(incident))
		return;
	nw_add(text, "nmiwatch: counted on cpu %u in %llu ms:", incident->cpu,
	       nw_ms(incident->counts.span_ns));
	for (unsigned int i = 0; i < nw_nr_counts(incident); i++) {
		nw_add(text, "%s %s ", i ? ";" : "", incident->counters.names[i]);
		if (incident->counts.missed & BIT(i))
			nw_add(text, "not counted throughout");
		else
			nw_add(text, "%llu%s", incident->counts.deltas[i],
			       retires_nothing(incident, i, profile->samples) ?
			       ", little but our own NMIs': it waits on hardware" : "");
	}
	nw_end_line(text);
}

static void say_prelude(struct nw_text *text, const struct nw_prelude *prelude, u64 start_ns)
{
	nw_add(text, "nmiwatch: before that:");
	for (unsigned int i = 0; i < prelude->count; i++) {
		const typeof(prelude->samples[0]) *sample = &prelude->samples[i];

		nw_add(text, "%s ", i ? ";" : "");
		if (sample->context == NMIWATCH_CONTEXT_IDLE)
			nw_add(text, "idle");
		else if (!sample->nr_frames)
			nw_add(text, "user space");
		else
			nw_add_function(text, nw_place_of(sample->frames, sample->nr_frames));
		nw_add(text, ", %llu ms earlier", nw_ms(start_ns - sample->time_ns));
	}
	nw_end_line(text);
}

void nw_say_samples(struct nw_text *text, const struct nw_incident *incident,
		    const struct nw_samples *samples, u64 place)
{
	say_shares(text, incident, &samples->profile, place);
	nw_say_counts(text, incident, &samples->profile);
	if (samples->prelude.count)
		say_prelude(text, &samples->prelude, incident->start_ns);
}
