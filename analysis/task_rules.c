// SPDX-License-Identifier: GPL-2.0
/*
 * A sleeping lock records its owner, but not whether that still knows of it. So the owner's code
 * is followed on from where it is. Without a sign of the unlock there, whatever it does now may
 * have nothing to do with the lock, and is not blamed.
 */
#include "task_rules.h"

/* A pointer that is less than this below a lock may be to its object. */
#define OBJECT_BYTES 2048

static bool has_word(const struct nw_owner_facts *facts, u64 low, u64 span)
{
	for (unsigned int i = 0; i < facts->nr_words; i++) {
		if (facts->words[i] - low <= span)
			return true;
	}
	return false;
}

/* An unlock that is further on than the look has got, or whose address it has lost. */
static bool may_unlock_unseen(const struct nw_owner_facts *facts)
{
	/* One that has left the lock locked and come back for it has its address too. */
	if (facts->in_main_loop || facts->awaits_it)
		return false;
	/* The kernel's own code often unlocks deep in a callee, and seldom forgets to. */
	if (!facts->of_module)
		return !facts->idle || has_word(facts, facts->lock - OBJECT_BYTES, OBJECT_BYTES);
	return !facts->outlook->whole && !facts->idle && has_word(facts, facts->lock, 0);
}

/* An idle thread may have left the lock on its way to where it is, and its address on the stack. */
static bool is_sign_of_hold(const struct nw_owner_facts *facts, const struct nw_write *write)
{
	/* A single byte is a spinlock's. */
	if (write->kind < NW_WRITE_UNLOCK || write->size == 1)
		return false;
	if (write->kind == NW_WRITE_UNLOCK && !write->is_offset)
		return true;
	if (facts->in_main_loop || (facts->idle && facts->of_module))
		return false;
	return write->kind == NW_WRITE_UNLOCK || facts->outlook->endless;
}

enum nw_hold nw_judge_hold(const struct nw_owner_facts *facts, u64 *function)
{
	const struct nw_outlook *outlook = facts->outlook;
	bool sees_all = outlook->whole && facts->of_module;

	*function = 0;
	for (unsigned int i = 0; i < outlook->nr_writes; i++) {
		const struct nw_write *write = &outlook->writes[i];

		sees_all &= write->kind != NW_WRITE_PASSED;
		if (!is_sign_of_hold(facts, write))
			continue;
		if (nw_hits(write, facts->lock, 1)) {
			/* A callee has returned with the lock. This may only be a cleaning up. */
			if (facts->idles_at_top)
				return NW_HOLD_UNSURE;
			*function = write->function;
			return NW_HOLD_SHOWN;
		}
		if (write->is_offset && has_word(facts, facts->lock - write->address, 0))
			*function = *function ?: write->function;
	}
	if (facts->at_rest) {
		*function = 0;
		return NW_HOLD_LEFT;
	}
	if (*function || may_unlock_unseen(facts))
		return NW_HOLD_LIKELY;
	return (facts->idle || facts->in_main_loop) && sees_all ? NW_HOLD_LEFT : NW_HOLD_UNSURE;
}

void nw_merge_suspects(struct nw_owner *owner, unsigned int count, u64 caller)
{
	count += count < NW_MAX_SUSPECTS && owner->functions[count] == caller;
	owner->functions[0] = caller;
	for (unsigned int i = 1; i < NW_MAX_SUSPECTS; i++, count++)
		owner->functions[i] = count < NW_MAX_SUSPECTS ? owner->functions[count] : 0;
	if (owner->evidence == NW_OWNER_OPEN && !owner->functions[1])
		owner->evidence = NW_OWNER_ONLY;
}

void nw_find_stuck_function(struct nw_node *task, u64 place_start, enum nw_timeout timeout)
{
	enum nw_resource resource = task->edge.resource;
	struct nw_owner *owner = &task->live.owner;
	u64 loop = owner->functions[0];

	task->live.place_start = resource ? 0 : loop;
	/* Whoever has frozen a filesystem is the cause, and is long gone. */
	if (!nw_is_ownerless(resource) || resource == NW_RESOURCE_FREEZE)
		return;
	if (timeout == NW_REPEATED && loop) {
		task->live.place_start = loop;
		return;
	}
	task->live.place_start = place_start;
	*owner = (struct nw_owner) { .looks = owner->looks };
	/* One long wait and a caller that tries again look the same, until the wait times out. */
	if (timeout && place_start && loop && loop != place_start) {
		owner->evidence = NW_OWNER_OPEN;
		owner->functions[0] = place_start;
		owner->functions[1] = loop;
	}
}
