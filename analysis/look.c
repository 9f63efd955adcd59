// SPDX-License-Identifier: GPL-2.0
/* One look, function by function. The header says what for. */
#include "look.h"
#include "replay.h"

/* Instructions: for a whole look, and within that for the calls of one function. */
#define LOOK_INSNS	6000
#define CALL_INSNS	600
/* The kernel's own functions seldom leave an unlock to a callee, and call many. */
#define CORE_CALL_INSNS	100

/**
 * struct climb - the way from the innermost function outwards
 * @function: the one that has been reached
 * @caller: the index of the first of the context's callers that has not
 * @leaf: it is the innermost
 * @in_lock: the last was a lock's slow path
 * @own: the functions from here on can still own the loop
 */
struct climb {
	struct nw_function function;
	unsigned int caller;
	bool leaf;
	bool in_lock;
	bool own;
};

void nw_look_begin(struct nw_look *look, const struct nw_code_ops *ops, struct nw_range stack)
{
	struct nw_emulator *emulator = &look->explorer.emulator;

	look->outlook = (struct nw_outlook) { .whole = true };
	look->nr_levels = 0;
	nw_code_init(&look->code, ops, LOOK_INSNS);
	emulator->code = &look->code;
	emulator->stack = stack;
	emulator->nr_unknowns = 0;
	emulator->inherited = 0;
	emulator->names_callees = false;
	emulator->adds_words = false;
}

/* Whether a return to @pc is one to the next caller. If so it is no longer the next. */
static bool is_return(struct nw_look *look, struct climb *climb, u64 *pc)
{
	struct nw_context *context = &look->context;

	if (context->unwinds)
		return *pc && nw_function_at(&look->code, *pc - 1).range.size;
	for (unsigned int i = climb->caller; i < context->nr_callers; i++) {
		bool doubtful = context->doubtful & 1U << i;

		if (*pc == context->callers[i] || (!*pc && !doubtful)) {
			*pc = context->callers[i];
			climb->caller = i + 1;
			return true;
		}
		if (!doubtful)
			break;
	}
	/* Frame pointers skip the caller of a function that has made no frame. */
	return climb->leaf && *pc && nw_function_at(&look->code, *pc - 1).range.size;
}

/* Leaves the caller's state in @look->next, if it finds a return. */
static bool explore(struct nw_look *look, struct climb *climb, enum nw_route route)
{
	struct nw_explorer *explorer = &look->explorer;
	bool found = false;
	enum nw_stop stop;

	nw_explore_from(explorer, &look->state, route, 0);
	while ((!found || explorer->emulator.outlook) && (stop = nw_explore(explorer))) {
		if (stop != NW_STOP_RETURN || found || !is_return(look, climb, &explorer->way.state.pc))
			continue;
		look->next = explorer->way.state;
		found = true;
	}
	return found;
}

/* Without its registers. Returns false if there is no other caller. */
static bool skip_to_caller(struct nw_look *look, struct climb *climb)
{
	struct nw_context *context = &look->context;

	while (climb->caller < context->nr_callers && context->doubtful & 1U << climb->caller &&
	       nw_is_in(climb->function.range, context->callers[climb->caller] - 1))
		climb->caller++;
	if (context->unwinds || climb->caller >= context->nr_callers)
		return false;
	look->next = look->state;
	look->next.pc = context->callers[climb->caller++];
	nw_forget(&look->explorer.emulator, &look->next, 0);
	return true;
}

static void prepare(struct nw_look *look, const struct climb *climb)
{
	struct nw_emulator *emulator = &look->explorer.emulator;
	struct nw_value sp = look->state.regs[look->code.ops->isa->sp];

	emulator->floor = sp.unknown ? 0 : sp.number;
	emulator->call_budget = climb->function.in_module || look->nr_levels < 2 ? CALL_INSNS :
										   CORE_CALL_INSNS;
	emulator->nr_words = 0;
	emulator->outlook = NULL;
	emulator->write.function = look->state.pc - !climb->leaf;
	nw_flow_init(&look->explorer.flow, &look->code, climb->function.range, look->state.pc);
}

/* Whatever the slow path has called was part of the wait. */
static void begin_wait(struct nw_look *look, struct climb *climb)
{
	u64 lock;

	prepare(look, climb);
	lock = nw_replay_to_lock(look, climb->function.range);
	look->state.nr_claims = 0;
	if (lock)
		nw_claim(&look->explorer.emulator, &look->state, nw_known(lock), false);
	if (!look->context.interrupted) {
		look->outlook.lock = lock;
		look->outlook.nr_writes = 0;
		look->nr_levels = 0;
	}
	climb->in_lock = !lock;
}

/* The first unlock after a wait for a lock that is not known is taken to be that lock's. */
static void end_wait(struct nw_look *look, struct climb *climb, unsigned int first)
{
	struct nw_outlook *outlook = &look->outlook;

	for (struct nw_write *write = outlook->writes + first;
	     write < outlook->writes + outlook->nr_writes; write++) {
		if (write->kind != NW_WRITE_UNLOCK)
			continue;
		if (!write->is_offset && !write->interrupted)
			outlook->lock = write->address;
		*write = outlook->writes[--outlook->nr_writes];
		climb->in_lock = false;
		return;
	}
}

static void claim_polled_locks(struct nw_look *look)
{
	struct nw_emulator *emulator = &look->explorer.emulator;

	for (unsigned int i = 0; i < emulator->nr_words; i++) {
		if (look->laps.exits & 1U << i && emulator->words[i].claimed)
			nw_claim(emulator, &look->state, nw_known(emulator->words[i].address), false);
	}
}

/* Returns whether @look->next is its caller's. */
static bool look_at_function(struct nw_look *look, struct climb *climb)
{
	struct nw_emulator *emulator = &look->explorer.emulator;
	struct nw_level level = {
		.pc = look->state.pc, .in_module = climb->function.in_module, .leaf = climb->leaf,
	};
	enum nw_role role = climb->function.role;
	bool blameable = role == NW_ROLE_OTHER && climb->own && look->nr_levels < NW_MAX_LEVELS;
	bool calls = role == NW_ROLE_CALL && climb->own && !look->nr_levels && !look->outlook.call;
	unsigned int first_write = look->outlook.nr_writes;
	bool returns;

	prepare(look, climb);
	if (blameable || calls) {
		nw_run_laps(&look->explorer, &look->laps, &look->state, &level);
		claim_polled_locks(look);
		emulator->call_budget = CALL_INSNS;
	}
	if (role != NW_ROLE_LOCK && role != NW_ROLE_HELPER)
		emulator->outlook = &look->outlook;
	returns = explore(look, climb, NW_ROUTE_AHEAD);
	look->outlook.whole &= !emulator->outlook || (returns && !look->explorer.lost);
	if (blameable || calls)
		nw_find_polls(emulator, &look->laps, level.polls);
	if (blameable)
		look->levels[look->nr_levels++] = level;
	else if (calls)
		look->outlook.call = level.polls[0].address;
	if (climb->in_lock && emulator->outlook)
		end_wait(look, climb, first_write);

	emulator->outlook = NULL;
	if (returns || explore(look, climb, NW_ROUTE_ANY))
		return true;
	if (role == NW_ROLE_OTHER && !climb->in_lock)
		nw_replay_taken(look, climb->function.range, level.writes);
	return skip_to_caller(look, climb);
}

static void load_context(struct nw_look *look)
{
	const struct nw_context *context = &look->context;
	struct nw_state *state = &look->state;

	state->pc = context->pc;
	state->nr_spills = 0;
	state->nr_claims = 0;
	for (unsigned int i = 0; i < NW_REG_FLAGS; i++)
		state->regs[i] = nw_known(context->regs[i]);
	nw_forget(&look->explorer.emulator, state, context->known);
	look->explorer.emulator.write.interrupted = context->interrupted;
}

static void go_to_caller(struct nw_look *look, struct climb *climb)
{
	struct nw_context *context = &look->context;
	struct nw_state *state = &look->state;

	*state = look->next;
	state->nr_spills = 0;
	nw_forget(&look->explorer.emulator, state, look->code.ops->isa->preserved);
	for (unsigned int i = 0; i < NW_REG_FLAGS; i++)
		state->regs[i].from = 0;
	if (context->unwinds)
		context->callers[context->nr_callers++] = state->pc;
	climb->leaf = false;
}

void nw_look_at_context(struct nw_look *look)
{
	const struct nw_context *context = &look->context;
	struct climb climb = { .leaf = !context->returned, .own = !context->interrupted };
	bool was_lock = false;

	load_context(look);
	for (unsigned int depth = 0; depth < NW_MAX_CALLERS && look->code.budget; depth++) {
		climb.function = nw_function_at(&look->code, look->state.pc - !climb.leaf);
		if (climb.function.outermost)
			return;
		climb.own &= !climb.function.calls_back;
		if (was_lock && climb.function.role != NW_ROLE_LOCK)
			begin_wait(look, &climb);
		was_lock = climb.function.role == NW_ROLE_LOCK;
		if (!look_at_function(look, &climb)) {
			look->outlook.whole &= !context->cut && !context->unwinds;
			return;
		}
		go_to_caller(look, &climb);
	}
	look->outlook.whole = false;
}
