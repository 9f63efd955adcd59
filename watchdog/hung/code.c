// SPDX-License-Identifier: GPL-2.0
/*
 * The look at a stuck CPU's code, for a task. It works on an image and can be preempted, so it has
 * time to go further, and to ask for the name of every callee.
 */
#include <linux/jhash.h>
#include <linux/slab.h>

#include "clock.h"
#include "code.h"
#include "watchdog/incident/symbol.h"
#include "watchdog/snapshot/diagnose.h"
#include "watchdog/snapshot/examine.h"

#define LOOK_INSNS 24000

/* Written as the module comes. */
static struct nw_code_ops ops;

static bool read_and_yield(void *to, u64 address, unsigned int size)
{
	cond_resched();
	return nw_kernel_ops.read(to, address, size);
}

/* To the look, the kernel's ways to sleep are helpers, and its sleeping locks are locks. */
static void describe(struct nw_function *function, u64 address)
{
	enum nw_wait_kind kind;
	struct nw_symbol symbol;

	cond_resched();
	nw_kernel_ops.describe(function, address);
	if (function->in_module)
		return;
	nw_lookup(&symbol, address);
	kind = nw_wait_kind_of(symbol.text);
	/* The loop of an interrupt's thread, say, is no rival to those in its callbacks. */
	function->calls_back |= nw_is_at_rest(symbol.text);
	function->callee = nw_sleeping_callee_of(symbol.text) ?: function->callee;
	if (nw_is_lock(nw_resource_of_wait(kind)))
		function->role = NW_ROLE_LOCK;
	else if (kind)
		function->role = NW_ROLE_HELPER;
}

static bool may_lock(u64 address)
{
	return true;
}

void nw_look_at_image(struct nw_survey *survey, const struct nw_wait *wait)
{
	const struct nw_image *image = &survey->image;
	const void *outer_regs = nw_in_image(image, image->outer_regs, sizeof(struct pt_regs));
	struct nw_look *look = &survey->look;
	struct nw_context *context = &look->context;

	nw_begin_look(look, NULL, &image->stack);
	nw_code_init(&look->code, &ops, LOOK_INSNS);
	look->code.copied = (struct nw_range) {
		image->sleeper.sp, image->sleeper.count * sizeof(u64),
	};
	look->code.copy = (const u8 *)image->words;
	look->explorer.emulator.stack = (struct nw_range) { image->base, THREAD_SIZE };
	memcpy(context->regs, image->regs, sizeof(context->regs));
	context->known = image->known;
	context->asleep = context->returned;
	context->awaited = wait->lock_type ? wait->address : 0;
	nw_finish_look(look, &image->stack, (unsigned long)outer_regs);
}

bool nw_read_task(struct nw_survey *survey, struct nw_task *task)
{
	const struct nw_image *image = &survey->image;
	struct nw_sleep *sleep = &task->sleep;
	const struct nw_stack *stack = &image->stack;

	if (survey->imaged == task)
		return true;
	survey->imaged = NULL;
	if (!nw_take_image(&survey->image, task->stuck.tid))
		return false;
	survey->imaged = task;
	/* If it has run since the pass began, the next pass will begin another sleep. */
	if (sleep->has_wait && image->switches == task->switches && !task->on_cpu)
		return true;
	sleep->has_wait = true;
	task->stuck.stack = *stack;
	task->stack_hash = jhash(stack->frames, stack->nr_frames * sizeof(u64), 0);
	nw_read_wait(&sleep->wait, image);
	return true;
}

/* Whatever calls the function that holds the lock has its loops outside the hold. */
static unsigned int levels_in_hold(const struct nw_look *look, u64 lock)
{
	const struct nw_outlook *outlook = &look->outlook;

	for (const struct nw_write *write = outlook->writes;
	     write < outlook->writes + outlook->nr_writes; write++) {
		if (write->kind < NW_WRITE_UNLOCK || !nw_hits(write, lock, 1))
			continue;
		for (unsigned int i = 0; i < look->nr_levels; i++) {
			if (nw_is_in_parts(look->levels[i].parts, write->function))
				return i + 1;
		}
	}
	return look->nr_levels;
}

static void follow_loops(struct nw_look *look, struct nw_task *task, const struct nw_wait *awaited)
{
	struct nw_owner owner, *before = &task->owner;
	unsigned int count = look->nr_levels;
	const struct nw_level *level;
	u64 now = nw_now();

	if (awaited && awaited->lock_type)
		count = levels_in_hold(look, awaited->address);
	/* A loop that asks whether to stop would have ended by now. */
	for (unsigned int i = 0; awaited && awaited->kind == NW_WAIT_KTHREAD && i < count; i++) {
		if (look->levels[i].stoppable)
			look->levels[i].exit = NW_EXIT_NO_LOOP;
	}
	nw_loops_add_look(task->loops, look->levels, count, now);
	level = nw_find_owner(task->loops, now, &owner);
	if (owner.evidence == NW_OWNER_ONLY && !look->sees_all_loops && count == look->nr_levels)
		owner.evidence = NW_OWNER_INNERMOST;
	if (nw_replaces_owner(task->loops, before, &owner, now))
		*before = owner;
	if (level)
		memcpy(task->stuck.outlook.polls, level->polls, sizeof(level->polls));
}

/* After a look. The loop is that of the thread's own function. */
static bool is_in_main_loop(const struct nw_survey *survey, const struct nw_wait *wait)
{
	const struct nw_level *level = survey->look.levels;

	return wait->kind <= NW_WAIT_TIME && survey->look.nr_levels && level->stoppable &&
	       level->parts[0].start == survey->image.entry;
}

/* A call that leads to no function's start goes through a veneer, and may be one. */
static bool calls_lock(struct nw_code *code, struct nw_range function)
{
	struct nw_insn insn;

	for (u64 pc = function.start; nw_is_in(function, pc) && code->budget; pc += insn.length) {
		const struct nw_step *step = nw_fetch(code, &insn, pc);
		struct nw_function callee;

		if (!step || step->op != NW_OP_CALL || step->b != NW_REG_NONE)
			continue;
		callee = nw_function_at(code, step->constant);
		if (callee.range.start != step->constant || !callee.range.size ||
		    callee.callee == NW_CALLEE_LOCK || callee.callee == NW_CALLEE_TRYLOCK)
			return true;
	}
	return !code->budget;
}

/* After a look. */
static bool idles_at_top(struct nw_survey *survey, const struct nw_sleep *sleep)
{
	const struct nw_image *image = &survey->image;
	struct nw_code *code = &survey->look.code;

	if (!sleep->in_main_loop && (!image->state || nw_is_uninterruptible(image->state)))
		return false;
	if (sleep->wait.kind > NW_WAIT_COMPLETION || !image->entry ||
	    !nw_in_same_function(sleep->wait.place, image->entry))
		return false;
	code->budget = LOOK_INSNS;
	return !calls_lock(code, nw_function_at(code, image->entry).range);
}

/* A lock that is free is taken in one frame. */
static bool is_held_up(const struct nw_task *task)
{
	enum nw_symptom symptom = nw_diagnose_stack(&task->stuck.stack).symptom;
	const struct nw_wait *wait = &task->sleep.wait;

	if (symptom == NW_SYMPTOM_LOCK || wait->kind >= NW_WAIT_RT_MUTEX)
		return wait->depth > 1;
	return nw_waits_for_cpu(symptom);
}

static void forget_loops(struct nw_task *task)
{
	kfree(task->loops);
	task->loops = NULL;
	task->naps = 0;
	task->waits = 0;
	task->owner = (struct nw_owner) {};
}

bool nw_look_at_task(struct nw_survey *survey, struct nw_task *task, const struct nw_wait *awaited)
{
	const struct nw_wait *wait = &task->sleep.wait;

	if (!nw_read_task(survey, task))
		return false;
	if (task->sleep.has_code)
		return true;
	task->sleep.has_code = true;
	task->stuck.outlook = (struct nw_outlook) {};
	if (!survey->image.in_user) {
		nw_look_at_image(survey, wait);
		task->stuck.outlook = survey->look.outlook;
		task->sleep.in_main_loop = is_in_main_loop(survey, wait);
		task->sleep.idles_at_top = idles_at_top(survey, &task->sleep);
	}
	if (wait->at_rest) {
		forget_loops(task);
		return true;
	}
	/* The loops of the kernel's way to sleep are not the task's own. */
	if (wait->in_passing && wait->kind < NW_WAIT_RT_MUTEX)
		return true;
	task->loops = task->loops ?: kzalloc(sizeof(*task->loops), GFP_NOWAIT | __GFP_NOWARN);
	if (!task->loops)
		return true;
	follow_loops(&survey->look, task, awaited);
	if (survey->image.state != TASK_RUNNING) {
		task->repeats = task->naps++ && task->nap_hash == task->stack_hash;
		task->nap_hash = task->stack_hash;
	}
	task->waits += is_held_up(task);
	return true;
}

/* Before there was TASK_IDLE, threads waited for work uninterruptibly, and some still do. */
bool nw_is_idle_thread(struct nw_survey *survey, struct nw_task *task)
{
	const struct nw_wait *wait = &task->sleep.wait;

	if (wait->kind > NW_WAIT_TIME || !nw_read_task(survey, task) || !survey->image.entry)
		return false;
	if (task->state & TASK_FREEZABLE)
		return true;
	if (!nw_in_same_function(wait->place, survey->image.entry))
		return false;
	nw_look_at_image(survey, wait);
	return is_in_main_loop(survey, wait);
}

void nw_hung_code_setup(void)
{
	ops = nw_kernel_ops;
	ops.read = read_and_yield;
	ops.describe = describe;
	ops.may_lock = may_lock;
}
