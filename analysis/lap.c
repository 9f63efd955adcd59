// SPDX-License-Identifier: GPL-2.0
/*
 * The first lap starts anywhere, and shows which registers change from lap to lap. The last shows
 * what each branch depends on. Those that can lead out are what the loop waits for.
 */
#include "lap.h"

/* For a walk that may be round a circle of pointers. */
#define MAX_LAPS	64
#define SPARE_INSNS	1500

/* Leaves the state at the end in @laps. With @all it follows every way. */
static bool go_round(struct nw_explorer *explorer, struct nw_laps *laps, bool all)
{
	bool closed = false;
	enum nw_stop stop;

	explorer->emulator.cursor = 0;
	nw_explore_from(explorer, &laps->state, NW_ROUTE_LAP, 0);
	while ((all || !closed) && (stop = nw_explore(explorer))) {
		if (stop == NW_STOP_LAP && !closed)
			laps->state = explorer->way.state;
		closed |= stop == NW_STOP_LAP;
	}
	return closed;
}

static void mark_changes(struct nw_paper *state, const struct nw_paper *before, u32 written)
{
	for (unsigned int i = 0; i < NW_REG_FLAGS; i++) {
		struct nw_value *value = &state->regs[i];

		if (written & 1U << i && !value->unknown && !before->regs[i].unknown &&
		    value->number != before->regs[i].number)
			value->from |= NW_FROM_LAP;
	}
}

static bool has_bit(const u64 *bits, unsigned int run)
{
	return run != NW_NO_RUN && bits[run / 64] >> run % 64 & 1;
}

static bool can_leave(const struct nw_run *run, const u64 *ways_out)
{
	return run->leaves || has_bit(ways_out, run->next[0]) || has_bit(ways_out, run->next[1]);
}

/* A way out leads from the function without passing any run of the lap. */
static void find_exits(const struct nw_explorer *explorer, struct nw_laps *laps)
{
	const struct nw_flow *flow = &explorer->flow;
	u64 ways_out[NW_MAX_RUNS / 64] = {};

	for (bool changed = true; changed;) {
		changed = false;
		for (unsigned int i = flow->nr_runs; i--;) {
			if (explorer->visits[i].turn || has_bit(ways_out, i) ||
			    !can_leave(&flow->runs[i], ways_out))
				continue;
			ways_out[i / 64] |= 1ULL << i % 64;
			changed = true;
		}
	}
	for (unsigned int i = 0; i < flow->nr_runs; i++) {
		u32 from = explorer->visits[i].decided_by;

		if (!explorer->visits[i].turn ||
		    !(laps->shape.endless || can_leave(&flow->runs[i], ways_out)))
			continue;
		laps->exits |= from;
		laps->odd |= from & NW_FROM_BIT_0 ? from : 0;
	}
}

static bool is_circle(struct nw_explorer *explorer, struct nw_laps *laps)
{
	struct nw_emulator *emulator = &explorer->emulator;
	unsigned int budget = emulator->code->budget;
	u64 first;

	if (!go_round(explorer, laps, false))
		return false;
	first = emulator->cursor;
	for (unsigned int i = 0; first && i < MAX_LAPS; i++) {
		if (budget - emulator->code->budget > SPARE_INSNS ||
		    !go_round(explorer, laps, false))
			return false;
		if (emulator->cursor == first)
			return true;
	}
	return false;
}

/* Under a call, a register that calls need not preserve means something only if it is counted. */
static void describe_registers(struct nw_level *level, const struct nw_paper *state,
			       const struct nw_loop_shape *shape, const struct nw_isa *isa)
{
	u32 counters = shape->counts_up | shape->counts_down;
	u32 telling = isa->preserved | counters | (level->leaf ? ~shape->writes : 0);

	for (unsigned int i = 0; i < NW_REG_FLAGS; i++) {
		u64 number = state->regs[i].number;
		u32 bit = 1U << i;

		if (!(telling & bit) || state->regs[i].unknown || i == isa->sp)
			continue;
		level->known |= bit;
		level->counts_laps |= shape->counts_laps & bit;
		level->registers = nw_mix(level->registers, number);
		if (!(shape->writes & bit))
			level->invariants = nw_mix(level->invariants, number);
		if (!level->step && counters & bit) {
			level->step = shape->counts_up & bit ? 1 : -1;
			level->count = number;
		}
	}
}

static enum nw_exit find_exit(struct nw_explorer *explorer, struct nw_laps *laps,
			      const struct nw_paper *from, struct nw_level *level)
{
	struct nw_emulator *emulator = &explorer->emulator;
	u32 preserved = emulator->code->ops->isa->preserved & ~(1U << emulator->code->ops->isa->sp);

	laps->state = *from;
	if (!go_round(explorer, laps, false))
		return NW_EXIT_UNKNOWN;
	mark_changes(&laps->state, from, laps->shape.writes);
	/* The origin can lie between a comparison and its branch, so the marks need a lap. */
	if (!go_round(explorer, laps, false))
		return NW_EXIT_UNKNOWN;
	for (unsigned int i = 0; i < emulator->nr_words; i++)
		emulator->words[i].loads = 0;
	emulator->gap = ~0ULL;
	if (!go_round(explorer, laps, true))
		return NW_EXIT_UNKNOWN;
	find_exits(explorer, laps);
	level->to_go = laps->exits & NW_FROM_LAP ? emulator->gap : ~0ULL;
	for (unsigned int i = 0; i < emulator->nr_words; i++) {
		const struct nw_word *word = &emulator->words[i];

		laps->loads[i] = word->loads;
		if (word->written)
			laps->exits &= ~(1U << i);
		else if (laps->exits & 1U << i)
			level->words = nw_mix(nw_mix(level->words, word->address), word->number);
	}

	level->polls_unseen = laps->exits & NW_FROM_UNSEEN;
	level->stoppable = laps->exits & NW_FROM_STOP;
	if (laps->exits & NW_FROM_OUTSIDE)
		return NW_EXIT_UNKNOWN;
	if (laps->exits & NW_FROM_LAP)
		return !level->step && is_circle(explorer, laps) ? NW_EXIT_CIRCLE : NW_EXIT_UNKNOWN;
	/* A deadline that cannot be seen may be a new one each time. */
	if (laps->exits & NW_FROM_CLOCK && preserved & ~level->known)
		return NW_EXIT_UNKNOWN;
	return NW_EXIT_CHANGE;
}

void nw_run_laps(struct nw_explorer *explorer, struct nw_laps *laps, const struct nw_paper *from,
		 struct nw_level *level)
{
	struct nw_emulator *emulator = &explorer->emulator;

	laps->shape = nw_find_loop(&explorer->flow);
	laps->exits = 0;
	laps->odd = 0;
	level->writes = laps->shape.writes;
	level->parts[0] = explorer->flow.parts[0];
	level->parts[1] = explorer->flow.parts[1];
	describe_registers(level, from, &laps->shape, emulator->code->ops->isa);
	if (!laps->shape.exists)
		return;
	emulator->names_callees = true;
	emulator->adds_words = true;
	level->exit = find_exit(explorer, laps, from, level);
	emulator->names_callees = false;
	emulator->adds_words = false;
	if (laps->shape.endless)
		level->exit = NW_EXIT_NONE;
	for (unsigned int i = 0; i < emulator->nr_words; i++)
		emulator->words[i].loads = 0;
}

static enum nw_poll_kind kind_of(const struct nw_word *word, const struct nw_laps *laps,
				 unsigned int i)
{
	if (word->claimed && word->number)
		return NW_POLL_LOCK;
	if (laps->odd & 1U << i && word->number & 1 && word->size == sizeof(u32) &&
	    word->loads > laps->loads[i])
		return NW_POLL_SEQUENCE;
	return NW_POLL_WORD;
}

void nw_find_polls(const struct nw_emulator *emulator, const struct nw_laps *laps,
		   struct nw_poll *polls)
{
	unsigned int count = 0;

	for (int kind = NW_POLL_LOCK; kind >= NW_POLL_WORD; kind--) {
		for (unsigned int i = 0; i < emulator->nr_words && count < NW_MAX_POLLS; i++) {
			const struct nw_word *word = &emulator->words[i];

			if (!(laps->exits & 1U << i) || (int)kind_of(word, laps, i) != kind)
				continue;
			polls[count++] = (struct nw_poll) { word->address, word->size, kind };
		}
	}
}
