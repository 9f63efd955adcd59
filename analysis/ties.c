// SPDX-License-Identifier: GPL-2.0
/*
 * A spinlock does not record its owner, and a flag does not say who is to set it. But the code of
 * whoever it is does: followed on from where it is stuck, it comes to that unlock or that store.
 * Being stuck at the same time is no tie.
 */
#include "ties.h"

/* An older oops than this, 120 s, is no suspect without a tie. */
#define RECENT_OOPS_NS	120000000000ULL

/* A pointer that is less than this below a word may be to its object. */
#define OBJECT_BYTES	4096

/* And a word this close to a function may be a variable of its module. */
#define MODULE_BYTES	0x400000ULL

void nw_offer(struct nw_candidates *candidates, struct nw_tie tie)
{
	enum nw_strength best = candidates->count ? candidates->ties[0].strength : NW_HINTED;

	if (tie.strength > best && tie.strength >= NW_TIED)
		candidates->count = 0;
	else if (!tie.strength || (tie.strength < best && best >= NW_TIED))
		return;
	if (candidates->count < NW_MAX_CANDIDATES)
		candidates->ties[candidates->count] = tie;
	candidates->count++;
}

/* Whether it has a word from @low to @low + @span. */
static bool has_word(const struct nw_node *node, bool interrupted, u64 low, u64 span)
{
	const struct nw_saved_words *saved = node->live.words;

	for (unsigned int i = 0; saved && i < NW_SAVED_WORDS; i++) {
		if ((interrupted ? saved->interrupted : saved->own)[i] - low <= span)
			return true;
	}
	return false;
}

/* A waiter has the address anyway, but not in the code that it interrupted. */
static bool has_address(const struct nw_node *node, const struct nw_node *first, bool *interrupted)
{
	u64 lock = first->live.lock;

	*interrupted = node->edge.first == first || !has_word(node, false, lock, 0);
	return lock && (!*interrupted ||
			(!node->live.interrupted_waits && has_word(node, true, lock, 0)));
}

static bool is_sequence(const struct nw_node *waiter)
{
	const struct nw_outlook *outlook = waiter->live.outlook;

	return outlook && outlook->polls[0].address == waiter->live.lock &&
	       outlook->polls[0].kind == NW_POLL_SEQUENCE;
}

/* A waiter's own unlock is left out of its outlook only if that knew the lock. */
static bool counts_for(const struct nw_node *node, const struct nw_write *write,
		       const struct nw_node *first)
{
	const struct nw_outlook *outlook = node->live.outlook;

	if (write->kind < (is_sequence(first) ? NW_WRITE_CHANGE : NW_WRITE_LOWER))
		return false;
	if (write->interrupted || node->edge.first != first)
		return true;
	if (is_sequence(node) || write->is_offset)
		return false;
	return outlook->polls[0].address == first->live.lock ||
	       (outlook->lock == first->live.lock && !outlook->lock_is_guess);
}

static struct nw_tie tie_by(struct nw_node *node, const struct nw_write *write, u64 address)
{
	static const enum nw_evidence evidence[] = {
		[NW_WRITE_CHANGE] = NW_EVIDENCE_WRITE,
		[NW_WRITE_LOWER] = NW_EVIDENCE_UNLOCK,
		[NW_WRITE_UNLOCK] = NW_EVIDENCE_UNLOCK,
		[NW_WRITE_TAKEN] = NW_EVIDENCE_TAKEN,
	};
	struct nw_tie tie = {
		node, nw_is_task(node) ? NW_EXACT_TASK : NW_EXACT, evidence[write->kind], address,
		write->function, write->interrupted,
	};

	if (write->is_offset) {
		tie.strength = NW_TIED;
		tie.evidence = NW_EVIDENCE_OBJECT;
	}
	return tie;
}

/* Whoever holds a lock cannot have scheduled since its first waiter came. */
static bool could_hold(const struct nw_node *node, const struct nw_node *first)
{
	return nw_is_task(node) || node->live.free_ns <= first->live.waiting_ns;
}

/* With no sign of the lock in its code. @vague: that holds one which could not be told. */
static struct nw_tie weak_tie(struct nw_node *node, const struct nw_node *first, bool vague)
{
	struct nw_tie tie = { node, NW_UNTIED, NW_EVIDENCE_ADDRESS, first->live.lock };
	bool unread = !node->live.outlook || !node->live.outlook->whole;
	bool may_hold = unread || vague;

	if (has_address(node, first, &tie.interrupted)) {
		tie.strength = unread && !node->asleep ? NW_TIED : vague ? NW_POSSIBLE : NW_HINTED;
		return tie;
	}
	if (node->dead && node->live.free_ns + RECENT_OOPS_NS < first->live.waiting_ns)
		may_hold = false;
	if (node->edge.first == first)
		may_hold = node->live.from_memory || (may_hold && node->interrupted_may_hold);
	tie.strength = may_hold ? NW_POSSIBLE : NW_UNTIED;
	return tie;
}

struct nw_tie nw_tie_to_lock(struct nw_node *node, const struct nw_node *first)
{
	const struct nw_outlook *outlook = node->live.outlook;
	struct nw_tie tie = {};
	u64 lock = first->live.lock;
	bool vague = false;

	if (!could_hold(node, first))
		return tie;
	for (unsigned int i = 0; outlook && i < outlook->nr_writes; i++) {
		const struct nw_write *write = &outlook->writes[i];

		if (!counts_for(node, write, first))
			continue;
		if (nw_hits(write, lock, sizeof(u32)))
			return tie_by(node, write, lock);
		if (lock && write->is_offset &&
		    has_word(node, write->interrupted, lock - write->address, 0))
			tie = tie_by(node, write, lock);
		vague |= write->kind >= NW_WRITE_UNLOCK && (write->is_offset || !lock);
	}
	return tie.node ? tie : weak_tie(node, first, vague);
}

static bool polls(const struct nw_node *node, const struct nw_poll *word)
{
	const struct nw_poll *own = node->live.outlook ? node->live.outlook->polls : NULL;

	for (unsigned int i = 0; own && i < NW_MAX_POLLS && own[i].address; i++) {
		if (nw_overlap(own[i].address, own[i].size, word->address, word->size))
			return true;
	}
	return false;
}

static bool may_keep(const struct nw_node *node, const struct nw_node *poller)
{
	return node->live.stuck_ns >= poller->live.stuck_ns / 2 && nw_follow(node) != poller;
}

/* A callee that was not followed can write to its object, or to its module's variables. */
static bool may_hit(const struct nw_node *node, const struct nw_write *write, u64 address)
{
	if (write->kind != NW_WRITE_PASSED)
		return write->is_offset && has_word(node, false, address - write->address, 0);
	if (address - write->function + MODULE_BYTES < 2 * MODULE_BYTES)
		return true;
	return write->is_offset ? has_word(node, false, address - OBJECT_BYTES, OBJECT_BYTES) :
				  address - write->address < OBJECT_BYTES;
}

/*
 * A store can lie where its code could not be followed. And a CPU that takes no interrupts runs
 * no call or timer that would make it, so a poller that holds up nobody may be its victim.
 */
static bool could_write(const struct nw_node *node, const struct nw_node *poller, u64 address)
{
	const struct nw_outlook *outlook = node->live.outlook;

	if (!may_keep(node, poller))
		return false;
	if (!outlook || !outlook->whole || outlook->endless)
		return true;
	for (unsigned int i = 0; i < outlook->nr_writes; i++) {
		if (may_hit(node, &outlook->writes[i], address))
			return true;
	}
	return node->masked && !poller->awaited && node->live.stuck_ns > poller->live.stuck_ns;
}

/* Of two that poll one word, neither waits for the other. */
struct nw_tie nw_tie_to_poll(struct nw_node *node, const struct nw_node *poller)
{
	const struct nw_outlook *outlook = node->live.outlook;
	const struct nw_poll *words = poller->live.outlook->polls;
	struct nw_tie tie = { node };

	if (poller->live.owner.polls_unseen && node != poller && may_keep(node, poller))
		tie.strength = NW_POSSIBLE;
	for (const struct nw_poll *word = words; word < words + NW_MAX_POLLS && word->address;
	     word++) {
		bool waits_too = polls(node, word);

		for (unsigned int i = 0; outlook && i < outlook->nr_writes; i++) {
			const struct nw_write *write = &outlook->writes[i];

			if (nw_hits(write, word->address, word->size) &&
			    (!waits_too || write->interrupted))
				return tie_by(node, write, word->address);
		}
		if (!waits_too && could_write(node, poller, word->address)) {
			tie.strength = NW_POSSIBLE;
			tie.address = word->address;
		}
	}
	return tie;
}
