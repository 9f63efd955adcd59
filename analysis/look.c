// SPDX-License-Identifier: GPL-2.0
/* One look, function by function. The header says what for. */
#include "call.h"
#include "look.h"
#include "replay.h"

/* Instructions: for a whole look, and within that for the calls of one function. */
#define LOOK_INSNS	10000
#define CALL_INSNS	600
/* The kernel's own functions seldom leave an unlock to a callee, and call many. */
#define CORE_SHARE	6

/**
 * struct climb - the way from the innermost function outwards
 * @function: the one that has been reached
 * @caller: the index of the first of the context's callers that has not
 * @leaf: it is the innermost
 * @in_lock: it waits for a lock that is not known
 * @circles: the way out of the function leads round a loop
 * @left_module: one before it was a module's
 * @own: the functions from here on can still own the loop
 */
struct climb {
	struct nw_function function;
	unsigned int caller;
	bool leaf;
	bool in_lock;
	bool circles;
	bool left_module;
	bool own;
};

void nw_look_begin(struct nw_look *look, const struct nw_code_ops *ops, struct nw_range stack)
{
	struct nw_emulator *emulator = &look->explorer.emulator;

	look->outlook = (struct nw_outlook) { .whole = true };
	look->nr_levels = 0;
	look->sees_all_loops = true;
	nw_code_init(&look->code, ops, LOOK_INSNS);
	emulator->code = &look->code;
	emulator->stack = stack;
	emulator->nr_unknowns = 0;
	emulator->inherited = 0;
	emulator->own_code = false;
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
		climb->circles |= stop == NW_STOP_CIRCLE;
		if (stop != NW_STOP_RETURN || found ||
		    !is_return(look, climb, &explorer->way.state.pc))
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

/* The functions further out need some too. */
static unsigned int call_budget(const struct nw_look *look, const struct climb *climb)
{
	unsigned int most = look->code.budget / (LOOK_INSNS / CALL_INSNS);

	return climb->function.in_module || look->nr_levels < 2 ? most : most / CORE_SHARE;
}

static void prepare(struct nw_look *look, const struct climb *climb)
{
	struct nw_emulator *emulator = &look->explorer.emulator;
	struct nw_value sp = look->state.regs[look->code.ops->isa->sp];

	emulator->floor = sp.unknown ? 0 : sp.number;
	emulator->call_budget = call_budget(look, climb);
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
	lock = look->context.awaited ?: nw_replay_to_lock(look, climb->function.range);
	look->state.nr_claims = 0;
	if (lock)
		nw_claim(&look->explorer.emulator, &look->state, nw_known(lock), false);
	/* A wait that a signal could end is taken to get the lock, or the claim would be wrong. */
	if (look->context.awaited)
		look->state.regs[look->code.ops->isa->result] = nw_known(0);
	if (!look->context.interrupted) {
		look->outlook.lock = lock;
		look->outlook.nr_writes = 0;
		look->nr_levels = 0;
	}
	climb->in_lock = !lock;
}

static void find_argument(struct nw_look *look, const struct climb *climb)
{
	prepare(look, climb);
	look->outlook.argument = nw_replay_to_argument(look, climb->function.range);
}

/* If a function waits for a lock that is not known, its first unlock is taken to be of that. */
static void end_wait(struct nw_look *look, unsigned int first)
{
	struct nw_outlook *outlook = &look->outlook;

	for (struct nw_write *write = outlook->writes + first;
	     write < outlook->writes + outlook->nr_writes; write++) {
		if (write->kind != NW_WRITE_UNLOCK)
			continue;
		if (!write->is_offset && !write->interrupted) {
			outlook->lock = write->address;
			outlook->lock_is_guess = true;
		}
		*write = outlook->writes[--outlook->nr_writes];
		return;
	}
}

static void claim_polled_locks(struct nw_look *look)
{
	struct nw_emulator *emulator = &look->explorer.emulator;

	for (unsigned int i = 0; i < emulator->nr_words; i++) {
		const struct nw_word *word = &emulator->words[i];

		if (look->laps.exits & 1U << i && word->claimed)
			nw_claim(emulator, &look->state, nw_known(word->address), false);
	}
}

/* In a deep stack, those that are in no loop make room, from the inside. */
static void add_level(struct nw_look *look, const struct nw_level *level)
{
	unsigned int spare = 0;

	if (look->nr_levels == NW_MAX_LEVELS) {
		while (spare < NW_MAX_LEVELS && look->levels[spare].exit)
			spare++;
		look->sees_all_loops &= spare < NW_MAX_LEVELS || !level->exit;
		if (spare == NW_MAX_LEVELS)
			return;
		for (look->nr_levels--; spare < look->nr_levels; spare++)
			look->levels[spare] = look->levels[spare + 1];
	}
	look->levels[look->nr_levels++] = *level;
}

/* Returns whether @look->next is its caller's. */
static bool look_at_function(struct nw_look *look, struct climb *climb)
{
	struct nw_emulator *emulator = &look->explorer.emulator;
	struct nw_level level = {
		.pc = look->state.pc, .in_module = climb->function.in_module, .leaf = climb->leaf,
	};
	enum nw_role role = climb->function.role;
	bool blameable = role == NW_ROLE_OTHER && climb->own;
	bool calls = role == NW_ROLE_CALL && climb->own && !look->nr_levels && !look->outlook.call;
	unsigned int first_write = look->outlook.nr_writes;
	bool returns, whole;

	prepare(look, climb);
	if (blameable || calls) {
		nw_run_laps(&look->explorer, &look->laps, &look->state, &level);
		claim_polled_locks(look);
		emulator->call_budget = call_budget(look, climb);
	}
	if (role != NW_ROLE_LOCK && role != NW_ROLE_HELPER)
		emulator->outlook = &look->outlook;
	/* What the kernel does for a driver is no part of that driver's handshakes. */
	emulator->own_code = climb->own && (climb->function.in_module || !climb->left_module);
	climb->left_module |= climb->function.in_module;
	look->outlook.endless |= level.exit == NW_EXIT_NONE;
	climb->circles = false;
	returns = explore(look, climb, NW_ROUTE_AHEAD);
	whole = !emulator->outlook || (returns && !look->explorer.lost);
	/* If the call has returned, it may be in a loop further on. */
	if (look->context.from_memory && look->nr_levels == 1 && climb->circles && !level.exit)
		level.exit = NW_EXIT_UNKNOWN;
	if (blameable || calls)
		nw_find_polls(emulator, &look->laps, level.polls);
	if (blameable)
		add_level(look, &level);
	else if (calls)
		look->outlook.call = level.polls[0].address;
	if (climb->in_lock && emulator->outlook)
		end_wait(look, first_write);

	emulator->outlook = NULL;
	returns = returns || explore(look, climb, NW_ROUTE_ANY);
	if (!returns && role == NW_ROLE_OTHER && !climb->in_lock)
		whole = nw_replay_taken(look, climb->function.range, level.writes, climb->leaf);
	look->outlook.whole &= whole;
	return returns || skip_to_caller(look, climb);
}

static void load_context(struct nw_look *look)
{
	const struct nw_context *context = &look->context;
	struct nw_paper *state = &look->state;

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
	struct nw_emulator *emulator = &look->explorer.emulator;
	unsigned int result = look->code.ops->isa->result;
	struct nw_paper *state = &look->state;
	struct nw_value before = state->regs[result];

	*state = look->next;
	state->nr_spills = 0;
	if (context->asleep && climb->function.role == NW_ROLE_HELPER)
		state->nr_claims = 0;
	for (unsigned int i = 0; i < NW_REG_FLAGS; i++)
		state->regs[i].from = 0;
	nw_finish_call(emulator, state, nw_result_so_far(emulator, before, state->regs[result]));
	if (context->unwinds)
		context->callers[context->nr_callers++] = state->pc;
	climb->leaf = false;
	climb->in_lock = false;
}

void nw_look_at_context(struct nw_look *look)
{
	const struct nw_context *context = &look->context;
	struct climb climb = { .leaf = !context->returned, .own = !context->interrupted };
	struct nw_function callee = {};

	load_context(look);
	for (unsigned int depth = 0; depth < NW_MAX_CALLERS && look->code.budget; depth++) {
		climb.function = nw_function_at(&look->code, look->state.pc - !climb.leaf);
		if (climb.function.outermost)
			return;
		climb.own &= !climb.function.calls_back;
		if (callee.role == NW_ROLE_LOCK && climb.function.role != NW_ROLE_LOCK)
			begin_wait(look, &climb);
		else if (callee.waits && !callee.role && !climb.function.waits && climb.own)
			find_argument(look, &climb);
		callee = climb.function;
		if (!look_at_function(look, &climb)) {
			if (context->cut || context->unwinds)
				break;
			return;
		}
		go_to_caller(look, &climb);
	}
	look->sees_all_loops &= !climb.own;
	look->outlook.whole = false;
}
