// SPDX-License-Identifier: GPL-2.0
/* Gives analysis/look.h the kernel's memory and symbols, and the registers to start from. */
#include <linux/jiffies.h>
#include <linux/sched/task_stack.h>
#include <linux/spinlock.h>
#include <linux/uaccess.h>

#include "arch/inspect.h"
#include "arch/unwind.h"
#include "compat/any_task.h"
#include "examine.h"
#include "memory.h"
#include "watchdog/incident/symbol.h"

#define NR_LOOKS 4

/* The frames of a stack or of a sample, which has room for what lies under a deep interrupt. */
struct trace {
	const u64 *frames;
	unsigned int nr_frames;
	bool cut;
};

static struct nw_look *looks;

/* A bit lock for each. */
static unsigned long taken;

/* A register may point at a device, which must not be read. */
static bool read_ram(void *to, u64 address, unsigned int size)
{
	u64 last = address + size - 1;

	return nw_is_ram(address) && (!((address ^ last) & PAGE_MASK) || nw_is_ram(last)) &&
	       !copy_from_kernel_nofault(to, (void *)address, size);
}

static void describe(struct nw_function *function, u64 address)
{
	struct nw_symbol symbol;
	bool in_module;

	nw_lookup(&symbol, address);
	in_module = nw_is_in_module(&symbol);
	symbol.text[symbol.module_at] = '\0';
	*function = (struct nw_function) {
		.range = { symbol.start, symbol.size },
		.role = symbol.role,
		.callee = nw_callee_of(symbol.text, symbol.role),
		.in_module = in_module,
		.cold = nw_is_cold(symbol.text),
	};
	if (in_module)
		return;
	function->outermost = nw_is_outermost(symbol.text);
	function->waits = symbol.role == NW_ROLE_LOCK || symbol.role == NW_ROLE_CALL ||
			  nw_awaits_callback(symbol.text);
	function->calls_back = symbol.role == NW_ROLE_DISPATCH ||
			       nw_name_is(symbol.text, NW_SOFTIRQS) ||
			       (symbol.role != NW_ROLE_CALL && nw_runs_callback(symbol.text));
}

static bool may_lock(u64 address)
{
	return in_lock_functions(address);
}

const struct nw_code_ops nw_kernel_ops = {
	.isa = &NW_ISA,
	.read = read_ram,
	.describe = describe,
	.may_lock = may_lock,
	.strip = nw_strip_return_address,
	.jiffies = (u64)&jiffies,
#ifdef CONFIG_STACKPROTECTOR
	.no_return = (u64)__stack_chk_fail,
#endif
};

struct nw_look *nw_get_look(void)
{
	for (int i = 0; i < NR_LOOKS; i++) {
		if (!test_bit(i, &taken) && !test_and_set_bit_lock(i, &taken))
			return &looks[i];
	}
	return NULL;
}

void nw_put_look(struct nw_look *look)
{
	clear_bit_unlock(look - looks, &taken);
}

static void begin(struct nw_look *look, const struct task_struct *task)
{
	const void *stack = task ? READ_ONCE(task->stack) : NULL;

	nw_look_begin(look, &nw_kernel_ops, (struct nw_range) { (u64)stack, THREAD_SIZE });
}

/* From frame @first, up to the next interrupt. Returns the index of that. */
static unsigned int set_frames(struct nw_look *look, const struct trace *stack, unsigned int first)
{
	unsigned int all = nw_interrupted_frame(stack->frames + first, stack->nr_frames - first);
	unsigned int count = min_t(unsigned int, all, NW_MAX_CALLERS);
	struct nw_context *context = &look->context;
	const u64 *frames = stack->frames + first;

	*context = (struct nw_context) {
		.pc = nmiwatch_frame_address(frames[0]),
		.returned = nmiwatch_frame_kind(frames[0]) != NMIWATCH_FRAME_PC,
		.interrupted = first,
		.cut = count < all || (stack->cut && first + all == stack->nr_frames),
		.nr_callers = count - 1,
	};
	for (unsigned int i = 1; i < count; i++) {
		context->callers[i - 1] = nmiwatch_frame_address(frames[i]);
		if (nmiwatch_frame_kind(frames[i]) == NMIWATCH_FRAME_LINK)
			context->doubtful |= BIT(i - 1);
		/* An exception that stands in for an instruction hides its callers. */
		look->outlook.whole &= nmiwatch_frame_kind(frames[i]) != NMIWATCH_FRAME_PC;
	}
	return first + all;
}

/* Returns where the next saved registers are, if @unwinds and there are any. */
static noinline_for_stack unsigned long set_registers(struct nw_context *context,
						      unsigned long address, bool unwinds)
{
	u64 frames[NW_STACK_DEPTH];
	unsigned long next = 0;
	struct pt_regs regs;

	if (!address || copy_from_kernel_nofault(&regs, (void *)address, sizeof(regs)) ||
	    instruction_pointer(&regs) != context->pc)
		return 0;
	context->known = nw_copy_registers(context->regs, &regs);
	if (unwinds)
		nw_arch_unwind(frames, ARRAY_SIZE(frames), &regs, &next);
	return next;
}

/* Only the CPU itself can unwind from the registers at @address to those under a further one. */
static void look_under_interrupts(struct nw_look *look, const struct trace *stack,
				  unsigned long address, bool is_own)
{
	unsigned int first = nw_interrupted_frame(stack->frames, stack->nr_frames);

	while (first < stack->nr_frames) {
		first = set_frames(look, stack, first);
		address = set_registers(&look->context, address,
					is_own && first < stack->nr_frames);
		nw_look_at_context(look);
	}
}

unsigned int nw_begin_look(struct nw_look *look, const struct task_struct *task,
			   const struct nw_stack *stack)
{
	struct trace trace = { stack->frames, stack->nr_frames, stack->cut };

	begin(look, task);
	return set_frames(look, &trace, 0);
}

void nw_finish_look(struct nw_look *look, const struct nw_stack *stack, unsigned long outer_regs)
{
	struct trace trace = { stack->frames, stack->nr_frames, stack->cut };

	nw_look_at_context(look);
	look_under_interrupts(look, &trace, outer_regs, false);
}

void nw_examine_own(struct nw_look *look, const struct nw_sample *sample,
		    const struct pt_regs *regs, unsigned long outer_regs)
{
	struct trace trace = {
		sample->frames, sample->nr_frames, sample->flags & NMIWATCH_SAMPLE_TRUNCATED
	};

	begin(look, current);
	set_frames(look, &trace, 0);
	look->context.known = nw_copy_registers(look->context.regs, regs);
	nw_look_at_context(look);
	look_under_interrupts(look, &trace, outer_regs, true);
}

bool nw_examine_sleeper(struct nw_look *look, const struct task_struct *task,
			struct nw_stack *stack)
{
	struct nw_context *context = &look->context;
	unsigned long switches = nw_switches_of(task);

	if (nw_is_on_cpu(task))
		return false;
	begin(look, task);
	*context = (struct nw_context) { .returned = true, .unwinds = true };
	context->known = nw_copy_sleepers_registers(context->regs, &context->pc, task);
	if (!context->known)
		return false;
	nw_look_at_context(look);

	*stack = (struct nw_stack) {
		.nr_frames = context->nr_callers, .context = NMIWATCH_CONTEXT_TASK,
	};
	for (unsigned int i = 0; i < context->nr_callers; i++)
		stack->frames[i] = nw_frame(NMIWATCH_FRAME_RETURN, context->callers[i]);
	/* It has no partner: it only keeps the stack's reading before the second test. */
	smp_rmb();
	return !nw_is_on_cpu(task) && nw_switches_of(task) == switches;
}

int nw_examine_setup(void)
{
	BUILD_BUG_ON(NW_MAX_CALLERS != NW_STACK_DEPTH);
	looks = nw_alloc(NR_LOOKS * sizeof(*looks));
	return looks ? 0 : -ENOMEM;
}
