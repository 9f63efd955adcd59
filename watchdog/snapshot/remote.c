// SPDX-License-Identifier: GPL-2.0
/*
 * Frame records leave out a callback that has called nothing, and a leaf that makes no frame. And
 * they still show a call that has returned, such as that of a lock which the CPU now holds.
 */
#include "analysis/resume.h"
#include "dispatched.h"
#include "examine.h"
#include "remote.h"
#include "watchdog/incident/symbol.h"

/* Puts @count new frames, yet to be filled in, in place of those before @kept. */
static void splice(struct nw_remote_stack *remote, unsigned int kept, unsigned int count)
{
	struct nw_stack *stack = &remote->stack;
	unsigned int rest = min_t(unsigned int, stack->nr_frames - kept, NW_STACK_DEPTH - count);

	stack->cut |= rest < stack->nr_frames - kept;
	stack->nr_frames = count + rest;
	memmove(stack->frames + count, stack->frames + kept, rest * sizeof(u64));
	memmove(remote->records + count, remote->records + kept, rest * sizeof(u64));
}

/* What seems to be under the dispatcher may be left over from an earlier callback. */
static noinline_for_stack void add_callback(struct nw_entry_point *entry, unsigned int cpu,
					    struct nw_remote_stack *remote)
{
	struct nw_stack *stack = &remote->stack;
	unsigned int at, own = nw_interrupted_frame(stack->frames, stack->nr_frames);
	struct nw_walk walk = { stack->frames, own };
	enum nw_callback kind = NW_CALLBACK_NONE;
	bool callee_in_module = false;

	while (nw_walk_next(&walk) && !(kind = nw_runs_callback(walk.symbol.text)))
		callee_in_module = nw_is_in_module(&walk.symbol);
	at = walk.next - 1;
	if (!kind || nmiwatch_frame_kind(walk.frame) != NMIWATCH_FRAME_RETURN ||
	    !nw_find_dispatched(entry, cpu, kind, remote->records[at])) {
		entry->function = 0;
		return;
	}
	nw_lookup(&walk.symbol, entry->function);
	if (at && (callee_in_module || !nw_is_in_module(&walk.symbol)))
		return;
	splice(remote, at, 1);
	stack->frames[0] = nw_frame(NMIWATCH_FRAME_PC, entry->function);
	remote->records[0] = 0;
}

/* Helpers that the loop has just called stay, as a sample would show them. */
static void move_stack(struct nw_remote_stack *remote, const struct nw_context *context,
		       unsigned int own_frames)
{
	unsigned int kept = own_frames - min(own_frames, context->nr_callers + 1), count = 1;
	u64 *frames = remote->stack.frames;

	if (context->returned && !context->past_wait &&
	    nmiwatch_frame_address(frames[kept]) == context->pc)
		return;
	/* A leaf has come in, whose caller is at another call than it seemed. */
	if (context->nr_callers && nmiwatch_frame_address(frames[kept + 1]) != context->callers[0])
		count = 2;
	splice(remote, own_frames - (context->nr_callers + 1 - count), count);
	frames[0] = nw_frame(NMIWATCH_FRAME_PC, context->pc);
	if (count == 2)
		frames[1] = nw_frame(NMIWATCH_FRAME_RETURN, context->callers[0]);
}

void nw_examine_remote(struct nw_look *look, unsigned int cpu, const struct task_struct *task,
		       struct nw_remote_stack *remote)
{
	struct nw_entry_point entry;
	unsigned int outer;

	add_callback(&entry, cpu, remote);
	outer = nw_begin_look(look, task, &remote->stack);
	look->context.from_memory = true;
	if (!nw_resume(look, remote->records, &entry)) {
		look->outlook.whole = false;
		return;
	}
	move_stack(remote, &look->context, outer);
	nw_finish_look(look, &remote->stack, remote->outer_regs);
	look->outlook.whole &= look->nr_levels || look->outlook.lock;
}
