// SPDX-License-Identifier: GPL-2.0
/*
 * Who keeps a CPU waiting, told from the running kernel.
 *
 * A spinlock does not record its owner. But whoever holds it cannot have scheduled
 * since its first waiter came, and usually keeps its address at hand for the unlock.
 * A wrong accusation is worse than none, so where that leaves a choice, none is made.
 */
#include "live_rules.h"

/* An older oops than this, 120 s, needs the lock's address in its registers to be suspected. */
#define RECENT_OOPS_NS 120000000000ULL

static bool has_word(const unsigned long *words, u64 word)
{
	for (unsigned int i = 0; i < NW_SAVED_WORDS; i++) {
		if (words[i] == word)
			return true;
	}
	return false;
}

/* A waiter has the address anyway, but not in the code that it interrupted. */
static bool has_address(const struct nw_node *node, const struct nw_lock *lock)
{
	const struct nw_saved_words *words = node->live.words;

	if (!lock->address || !words)
		return false;
	return (node->edge.lock != lock && has_word(words->own, lock->address)) ||
	       (!node->live.interrupted_waits && has_word(words->interrupted, lock->address));
}

static bool could_hold(const struct nw_node *node, const struct nw_lock *lock)
{
	if (node->live.free_ns > lock->first->live.waiting_ns)
		return false;
	return node->edge.lock != lock || node->live.from_memory || node->interrupted_may_hold ||
	       has_address(node, lock);
}

/* Without an address, a lock is known by where it is waited for. NULL if there is no room. */
static struct nw_lock *lock_of(struct nw_graph *graph, const struct nw_node *waiter)
{
	struct nw_lock *lock, *same_site = NULL;
	u64 address = waiter->live.lock;
	unsigned int nr_same_site = 0;

	for (lock = graph->locks; lock < graph->locks + graph->nr_locks; lock++) {
		bool site = lock->first->diagnosis.place == waiter->diagnosis.place;

		if (lock->address == address && (address || site))
			return lock;
		if (site && !address) {
			same_site = lock;
			nr_same_site++;
		}
	}
	if (nr_same_site == 1)
		return same_site;
	if (graph->nr_locks == NW_MAX_LOCKS)
		return NULL;
	graph->nr_locks++;
	*lock = (struct nw_lock) { .address = address, .first = waiter };
	return lock;
}

static void sort_waiters(struct nw_graph *graph, bool with_address)
{
	struct nw_node *node;

	for (node = graph->cpus.first; node; node = node->next) {
		struct nw_lock *lock;

		if (node->diagnosis.symptom != NW_SYMPTOM_LOCK || !!node->live.lock != with_address)
			continue;
		lock = lock_of(graph, node);
		if (!lock)
			continue;
		node->edge.lock = lock;
		lock->doubtful |= node->live.from_memory;
		if (node->live.waiting_ns < lock->first->live.waiting_ns)
			lock->first = node;
	}
}

typedef bool test_fn(const struct nw_node *node, const struct nw_lock *lock);

static bool runs_with_address(const struct nw_node *node, const struct nw_lock *lock)
{
	return !nw_waits_for_cpu(node->diagnosis.symptom) && has_address(node, lock);
}

/* The first lock of an array shares its address with the array. */
static bool runs_with_no_other_address(const struct nw_node *node, const struct nw_lock *lock)
{
	return !node->holds && runs_with_address(node, lock);
}

static bool is_likelier(const struct nw_node *node, const struct nw_lock *lock)
{
	return (!node->holds && !nw_waits_for_cpu(node->diagnosis.symptom)) ||
	       has_address(node, lock) || (node->edge.lock == lock && node->interrupted_may_hold);
}

static bool is_anyone(const struct nw_node *node, const struct nw_lock *lock)
{
	return true;
}

/* Makes those that pass @test the possible holders. Returns the only one, or NULL. */
static struct nw_node *narrow(struct nw_graph *graph, struct nw_lock *lock, test_fn *test)
{
	struct nw_node *node, *last = NULL;
	u32 bit = nw_lock_bit(graph, lock);

	lock->nr_possible = 0;
	for (node = graph->cpus.first; node; node = node->next) {
		node->may_hold &= ~bit;
		if (could_hold(node, lock) && test(node, lock)) {
			node->may_hold |= bit;
			lock->nr_possible++;
			last = node;
		}
	}
	return lock->nr_possible == 1 ? last : NULL;
}

static void find_holders_by(struct nw_graph *graph, test_fn *test)
{
	for (struct nw_lock *lock = graph->locks; lock < graph->locks + graph->nr_locks; lock++) {
		lock->holder = lock->holder ?: narrow(graph, lock, test);
		if (lock->holder)
			lock->holder->holds = true;
	}
}

/* The holder of one of the @nr_open locks whose address no running CPU alone has, or NULL. */
static struct nw_node *eliminate(struct nw_graph *graph, struct nw_lock *lock, unsigned int nr_open)
{
	struct nw_node *oops = graph->oopses.last, *only;

	if (oops && has_address(oops, lock))
		return oops;
	only = narrow(graph, lock, is_likelier);
	if (only && has_address(only, lock))
		return only;
	if (lock->doubtful) {
		narrow(graph, lock, is_anyone);
		return NULL;
	}
	if (oops && oops->live.free_ns + RECENT_OOPS_NS > lock->first->live.waiting_ns)
		return lock->nr_possible ? NULL : oops;
	/* With several locks open, the waiters for one may well hold another. */
	if (!lock->nr_possible || (only && nr_open > 1))
		only = narrow(graph, lock, is_anyone);
	/* But any CPU soon calls one that is stuck. */
	if (only && only->diagnosis.symptom == NW_SYMPTOM_CALL)
		return NULL;
	return graph->incomplete ? NULL : only;
}

static void link_waiters(struct nw_graph *graph, struct nw_lock *lock)
{
	enum nw_evidence evidence = NW_EVIDENCE_ELIMINATION;
	struct nw_node *node;

	if (has_address(lock->holder, lock))
		evidence = NW_EVIDENCE_ADDRESS;
	else if (lock->holder->dead)
		evidence = NW_EVIDENCE_OOPS;
	lock->holder->holds = true;
	for (node = graph->cpus.first; node; node = node->next) {
		if (node->edge.lock == lock)
			nw_link(node, lock->holder, NW_RESOURCE_LOCK, evidence);
	}
}

static void find_holders(struct nw_graph *graph)
{
	struct nw_lock *lock, *end = graph->locks + graph->nr_locks;
	unsigned int nr_open = 0;

	find_holders_by(graph, runs_with_address);
	find_holders_by(graph, runs_with_no_other_address);
	for (lock = graph->locks; lock < end; lock++)
		nr_open += !lock->holder;
	for (lock = graph->locks; lock < end; lock++)
		lock->holder = lock->holder ?: eliminate(graph, lock, nr_open);
	/* Only now, so that one guess is not built on another. */
	for (lock = graph->locks; lock < end; lock++) {
		if (lock->holder)
			link_waiters(graph, lock);
	}
}

static bool are_stuck_alike(const struct nw_node *a, const struct nw_node *b)
{
	if (a->edge.lock || b->edge.lock)
		return a->edge.lock == b->edge.lock;
	return a->live.place_start == b->live.place_start;
}

/* The holder of the lock that @node waits for, or NULL. */
static const struct nw_node *holder_for(const struct nw_node *node)
{
	return node->edge.lock ? node->edge.to : NULL;
}

/* The last of the holders that @node waits for, one by way of another; or one of their cycle. */
static const struct nw_node *last_holder(const struct nw_node *node)
{
	for (unsigned int i = 0; i < NW_MAX_CHAIN && holder_for(node); i++)
		node = holder_for(node);
	return node;
}

static bool leads_to(const struct nw_node *node, const struct nw_node *end)
{
	for (unsigned int i = 0; i <= NW_MAX_CHAIN && node; i++, node = holder_for(node)) {
		if (are_stuck_alike(node, end))
			return true;
	}
	return false;
}

/**
 * struct callees - the CPUs that may be leaving calls unanswered
 * @oldest: the one that has been stuck longest, or NULL
 * @rival: the same among those that are stuck for another cause
 */
struct callees {
	const struct nw_node *oldest;
	const struct nw_node *rival;
};

static bool is_older_callee(const struct nw_node *node, const struct nw_node *than)
{
	return nw_may_not_answer(node) && (!than || node->live.stuck_ns > than->live.stuck_ns);
}

static struct callees find_callees(const struct nw_graph *graph)
{
	const struct nw_node *node, *end;
	struct callees callees = {};

	for (node = graph->cpus.first; node; node = node->next) {
		if (is_older_callee(node, callees.oldest))
			callees.oldest = node;
	}
	if (!callees.oldest)
		return callees;
	end = last_holder(callees.oldest);
	for (node = graph->cpus.first; node; node = node->next) {
		if (is_older_callee(node, callees.rival) && !leads_to(node, end))
			callees.rival = node;
	}
	return callees;
}

static bool could_be_called(const struct nw_node *node, const struct nw_node *caller)
{
	return node && nw_may_not_answer(node) && node->live.stuck_ns >= caller->live.stuck_ns / 2;
}

/* Which CPU was called is not known, so all that could be it must have one cause. */
static const struct nw_node *callee_of(const struct callees *callees, const struct nw_node *caller)
{
	const struct nw_node *node = callees->oldest;

	if (!could_be_called(node, caller) || could_be_called(callees->rival, caller))
		return NULL;
	return could_be_called(holder_for(node), caller) ? holder_for(node) : node;
}

void nw_apply_live_rules(struct nw_graph *graph)
{
	struct callees callees;
	struct nw_node *node;

	sort_waiters(graph, true);
	sort_waiters(graph, false);
	find_holders(graph);
	callees = find_callees(graph);
	for (node = graph->cpus.first; node; node = node->next) {
		if (node->diagnosis.symptom == NW_SYMPTOM_CALL)
			nw_link(node, callee_of(&callees, node), NW_RESOURCE_CALL,
				NW_EVIDENCE_MASKED);
		else if (nw_is_at_fault(node->diagnosis.symptom))
			node->guilty = node->diagnosis.place;
	}
}
