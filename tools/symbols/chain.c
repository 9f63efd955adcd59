// SPDX-License-Identifier: GPL-2.0
/*
 * The module follows whatever looks like a chain of frame pointers. This checks each step against
 * the call frame information, and ends the stack at the first that it disproves.
 */
#include "chain.h"

static const char *symbol_of(const struct process *process, const struct caller *caller)
{
	const struct symtab *symtab = image_symtab(caller->mapping->image, process->pid);

	if (symtab)
		return symtab_name(symtab, caller_offset(caller));
	return process->jit ? jit_name(process->jit, caller_address(caller)) : NULL;
}

/*
 * Once a function has called another, its link register points into itself. So one that
 * points elsewhere, and is not in the frame record too, is a caller that has no record yet.
 */
bool link_is_caller(const struct process *process, const struct caller *leaf,
		    const struct caller *link, uint64_t recorded)
{
	return link->mapping && link->address != recorded &&
	       (link->mapping != leaf->mapping ||
		symbol_of(process, link) != symbol_of(process, leaf));
}

static inline enum framing framing_at(struct rules *rules, const struct process *process,
				      struct caller *caller)
{
	const struct rule *rule = rules_find(rules, process, caller);

	/* A handler returns to the first instruction of what ends the signal. */
	caller->is_pc |= rule && rule->is_signal;
	return rule ? rule->framing : FRAMING_UNKNOWN;
}

static bool may_have_record(enum framing framing)
{
	return framing == FRAMING_OWN || framing == FRAMING_UNKNOWN;
}

static struct caller caller_of(struct process *process, const struct caller *callee, uint64_t frame)
{
	return caller_at(process, callee, nmiwatch_user_frame_address(frame), false);
}

/* @recorded is the frame after the @link. */
static bool take_link(struct process *process, enum framing framing, struct caller *leaf,
		      uint64_t link, uint64_t recorded)
{
	if (framing != FRAMING_LINK && !(HAS_LINK_REGISTER && may_have_record(framing)))
		return false;
	leaf[1] = caller_of(process, leaf, link);
	return framing == FRAMING_LINK ? !!leaf[1].mapping :
					 link_is_caller(process, leaf, leaf + 1, recorded);
}

bool chain_judge(struct rules *rules, struct process *process,
		 const struct nmiwatch_sample *sample, struct callers *callers)
{
	const __u64 *next = sample->frames + sample->nr_kernel, *end = next + sample->nr_user;
	uint64_t pc = nmiwatch_user_frame_address(*next++);
	struct caller *last = callers->list;
	enum framing framing;
	bool gapless = true;

	*last = (struct caller) { pc, process_mapping(process, pc, true), true, false };
	callers->count = 1;
	callers->end = END_UNSURE;
	if (!last->mapping)
		return false;
	framing = framing_at(rules, process, last);
	if (next < end && nmiwatch_frame_kind(*next) == NMIWATCH_FRAME_LINK) {
		next++;
		if (take_link(process, framing, last, next[-1], next < end ? *next : 0))
			framing = framing_at(rules, process, ++last);
	}
	for (; next < end && framing != FRAMING_NONE && framing != FRAMING_FIRST; next++) {
		bool inherited = !may_have_record(framing);
		enum framing its;

		last[1] = caller_of(process, last, *next);
		if (!last[1].mapping)
			break;
		its = framing_at(rules, process, last + 1);
		/* The record is some ancestor's, if it is one at all: see who made the call. */
		if (inherited && !may_have_record(its))
			break;
		(++last)->after_gap = inherited;
		gapless &= !inherited;
		framing = its;
	}
	callers->count = last + 1 - callers->list;
	if (framing == FRAMING_FIRST)
		callers->end = END_FIRST_FRAME;
	else if (next == end && framing != FRAMING_NONE &&
		 sample->flags & NMIWATCH_SAMPLE_TRUNCATED)
		callers->end = END_TRUNCATED;
	else if (framing != FRAMING_UNKNOWN)
		callers->end = END_MISSING;
	return gapless && (next == end || framing == FRAMING_FIRST);
}
