// SPDX-License-Identifier: GPL-2.0
/*
 * Who keeps a CPU waiting. A culprit is named only on evidence that points one way: where
 * two fit, neither is.
 */
#include "cluster.h"
#include "traits.h"

/* A lock that a dead task holds may not be wanted for a while. */
#define OOPS_S		600
/* A holder is reported no further from its waiter than their thresholds differ. */
#define HOLDER_S	30

/* Candidates, which count as one while they blame the same function. */
struct choice {
	const struct dump *dump;
	const struct frame *culprit;
	bool several;
};

static void offer(struct choice *choice, const struct dump *dump, const struct frame *culprit)
{
	if (!choice->dump) {
		choice->dump = dump;
		choice->culprit = culprit;
	} else if (choice->dump->cpu != dump->cpu) {
		choice->several |= !culprit || !choice->culprit ||
				   !same_function(culprit, choice->culprit);
	}
}

static bool accept(struct verdict *verdict, const struct choice *choice, enum ground ground)
{
	if (!choice->dump || choice->several)
		return false;
	verdict->ground = ground;
	verdict->evidence = choice->dump;
	verdict->culprit = choice->culprit;
	verdict->culprit_cpu = choice->dump->cpu;
	return true;
}

static bool overlap(const struct incident *a, const struct incident *b)
{
	return a->cpu != b->cpu && b->reports && b->kind != KIND_STALL &&
	       !(a->ended_before && a->ended_before <= b->index) &&
	       !(b->ended_before && b->ended_before <= a->index);
}

/* The function that takes the lock often has a plain name, so its caller counts too. */
static bool shares_lock(const struct stack *stack, const struct frame *frame)
{
	const struct frame *caller = stack->place + 1;

	return same_subsystem(frame, stack->place) ||
	       (caller < stack->frames + stack->interrupted && can_be_blamed(caller) &&
		same_subsystem(frame, caller));
}

/* Lists the interrupted functions that may hold the lock which the interrupt waits for. */
void find_suspects(struct verdict *verdict, const struct stack *stack)
{
	for (size_t i = stack->interrupted; stack->place && i < stack->count; i++) {
		const struct frame *frame = &stack->frames[i];

		/* Code that masks interrupts around its lock is interrupted only on letting go. */
		if ((frame->traits & T_UNMASKS) && !verdict->nr_suspects)
			return;
		/* At its first instruction, a function holds nothing. */
		if (!can_be_blamed(frame) || (frame->size && !frame->offset) ||
		    !shares_lock(stack, frame) || verdict->nr_suspects == MAX_SUSPECTS)
			continue;
		if (!verdict->nr_suspects ||
		    !same_function(frame, verdict->suspects[verdict->nr_suspects - 1]))
			verdict->suspects[verdict->nr_suspects++] = frame;
	}
}

static bool blame_oops(const struct cluster *cluster, struct incident *waiter)
{
	struct verdict *verdict = &waiter->verdict;
	struct choice related = {}, atomic = {};

	for (size_t i = 0; i < cluster->nr_dumps && cluster->dumps[i] != waiter->dump; i++) {
		const struct dump *oops = cluster->dumps[i];
		const struct frame *place = oops->stack.place;

		if (oops->kind != DUMP_OOPS || !within(&oops->at, &waiter->at, OOPS_S))
			continue;
		verdict->lead = oops;
		if (place && is_related(&oops->stack, verdict->place))
			offer(&related, oops, place);
		else if (place && oops->died_atomic && within(&oops->at, &waiter->at, 2 * HOLDER_S))
			offer(&atomic, oops, place);
	}
	return accept(verdict, related.dump ? &related : &atomic, GROUND_DEAD_HOLDER);
}

/* A trace that is cut short may have lost the others. */
static const struct frame *sole_suspect(const struct incident *incident)
{
	const struct verdict *verdict = &incident->verdict;

	return verdict->nr_suspects == 1 && incident->dump->ended ? verdict->suspects[0] : NULL;
}

/* A CPU that the backtrace of all CPUs shows at work in the lock's subsystem. */
static bool blame_bystander(const struct cluster *cluster, struct incident *waiter)
{
	struct choice related = {};

	for (size_t i = 0; i < cluster->nr_dumps && !related.several; i++) {
		const struct dump *dump = cluster->dumps[i];
		const struct stack *stack = &dump->stack;

		if (!dump->reported && dump->kind == DUMP_LIVE && dump->cpu != waiter->cpu &&
		    runs(stack->symptom) && stack->place &&
		    is_related(stack, waiter->verdict.place))
			offer(&related, dump, stack->place);
	}
	return accept(&waiter->verdict, &related, GROUND_HOLDER);
}

void find_holder(const struct cluster *cluster, struct incident *waiter)
{
	struct choice related = {}, any = {}, deadlocked = {}, holder = {};
	struct verdict *verdict = &waiter->verdict;
	const struct dump *told = waiter->report.holder;
	bool rivals = false;

	if (told && told->stack.place && !waits(told->stack.symptom))
		offer(&holder, told, told->stack.place);
	if (accept(verdict, &holder, GROUND_HOLDER) || blame_oops(cluster, waiter))
		return;
	for (size_t i = 0; i < cluster->nr_incidents && !related.several; i++) {
		const struct incident *other = cluster->incidents[i];
		const struct verdict *its = &other->verdict;

		if (!overlap(waiter, other))
			continue;
		if (its->role == ROLE_CULPRIT && runs(its->symptom)) {
			verdict->lead = verdict->lead ?: other->dump;
			if (is_related(&other->dump->stack, verdict->place))
				offer(&related, other->dump, its->culprit);
			if (within(&other->at, &waiter->at, HOLDER_S))
				offer(&any, other->dump, its->culprit);
		} else if (its->nr_suspects && is_related(&other->dump->stack, verdict->place)) {
			rivals |= deadlocked.dump && deadlocked.dump->cpu != other->cpu;
			offer(&deadlocked, other->dump, sole_suspect(other));
		}
	}
	if (accept(verdict, &related, GROUND_HOLDER) || related.several)
		return;
	/* Under contention, many interrupts find code that wants their lock. One holds it. */
	if (verdict->nr_suspects && !deadlocked.dump && !any.dump) {
		verdict->role = ROLE_CULPRIT;
		verdict->ground = GROUND_SELF_DEADLOCK;
		verdict->culprit = sole_suspect(waiter);
		verdict->culprit_cpu = waiter->cpu;
		return;
	}
	if (!verdict->nr_suspects && !rivals && !any.dump &&
	    accept(verdict, &deadlocked, GROUND_SELF_DEADLOCK))
		return;
	if (!blame_bystander(cluster, waiter) && !deadlocked.dump && !verdict->nr_suspects)
		accept(verdict, &any, GROUND_HOLDER);
}

/* Only a CPU with interrupts off leaves a call unanswered. Its cause is the caller's too. */
void find_callee(const struct cluster *cluster, struct incident *caller)
{
	struct choice cause = {};

	for (size_t i = 0; i < cluster->nr_incidents; i++) {
		const struct incident *other = cluster->incidents[i];
		const struct verdict *its = &other->verdict;

		if (other->kind != KIND_HARD || !overlap(caller, other) ||
		    its->symptom == SYMPTOM_CALL)
			continue;
		caller->verdict.lead = caller->verdict.lead ?: other->dump;
		if (its->ground && (its->evidence || its->role == ROLE_CULPRIT))
			offer(&cause, its->evidence ?: other->dump, its->culprit);
	}
	accept(&caller->verdict, &cause, GROUND_NO_ANSWER);
}
