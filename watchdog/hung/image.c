// SPDX-License-Identifier: GPL-2.0
/*
 * A task that is on no CPU is copied under its pi_lock, which keeps it from being woken and from
 * dying, and so its stack from being freed. One that runs copies itself, in an interrupt. Nobody
 * may wait for that, since the CPU can be stuck:
 *
 *	the asker				the interrupt
 *	posts its request (cmpxchg)
 *	sends the interrupt			takes the request (xchg)
 *	after a while takes it back (cmpxchg)	fills in the image
 *	if it was gone, awaits the answer	answers (release)
 *
 * An interrupt that comes late finds no request, or serves a later one.
 */
#include <linux/kthread.h>
#include <linux/smp.h>

#include "analysis/sleep_names.h"
#include "arch/unwind.h"
#include "clock.h"
#include "compat/any_task.h"
#include "compat/workers.h"
#include "health.h"
#include "image.h"
#include "memory.h"
#include "sleep.h"
#include "watchdog/incident/symbol.h"

#define TRIES		3
#define PATIENCE_NS	(10 * NSEC_PER_MSEC)

enum answer { NO_ANSWER, TAKEN, MISSED };

struct request {
	struct nw_image *image;
	u32 tid;
	enum answer answer;
};

struct mailbox {
	call_single_data_t call;	/* belongs to whoever has set @sent */
	atomic_t sent;			/* cleared by the interrupt */
	struct request *request;
};

static struct mailbox __percpu *mailboxes;

/* Once it has the registers, and @count frames. */
static bool copy_stack(struct nw_image *image, struct task_struct *task, unsigned int count)
{
	u64 sp = image->regs[NW_ISA.sp], base = (u64)task->stack;
	size_t size = base + THREAD_SIZE - sp;

	if (!count || sp - base >= THREAD_SIZE || !IS_ALIGNED(sp, sizeof(u64)) ||
	    copy_from_kernel_nofault(image->words, (void *)sp, size))
		return false;
	image->base = base;
	image->sleeper = (struct nw_sleeper) { (u64)task, sp, image->words, size / sizeof(u64) };
	image->sleeper.rt_waiter = nw_rt_waiter_of(task);
	image->in_spinlock = READ_ONCE(task->__state) & TASK_RTLOCK_WAIT;
	image->stack.nr_frames = min_t(unsigned int, count, ARRAY_SIZE(image->frames));
	image->in_iowait = task->in_iowait;
	image->entry = nw_current_work(task).function ?: (u64)kthread_func(task);
	return true;
}

static bool copy_self(struct nw_image *image)
{
	struct pt_regs *regs = nw_arch_ipi_regs();

	if (!regs || in_serving_softirq())
		return false;
	image->in_user = user_mode(regs);
	image->state = TASK_RUNNING;
	image->switches = nw_switches_of(current);
	image->known = nw_copy_registers(image->regs, regs);
	return image->in_user ||
	       copy_stack(image, current, nw_arch_unwind(image->frames, ARRAY_SIZE(image->frames),
							 regs, &image->outer_regs));
}

static void serve(void *unused)
{
	struct mailbox *own = this_cpu_ptr(mailboxes);
	struct request *request;
	bool taken;

	/* Both are fully ordered: we see a request, or its asker sends again. */
	atomic_xchg(&own->sent, 0);
	request = xchg(&own->request, NULL);
	if (!request)
		return;
	taken = request->tid == current->pid && copy_self(request->image);
	/* Pairs with the acquire in ask(). The request is gone after this. */
	smp_store_release(&request->answer, taken ? TAKEN : MISSED);
}

static enum answer ask(struct nw_image *image, u32 tid, unsigned int cpu)
{
	struct mailbox *mailbox = per_cpu_ptr(mailboxes, cpu);
	struct request request = { image, tid };
	u64 until_ns = nw_now() + PATIENCE_NS;
	enum answer answer;

	if (nw_is_stuck(cpu) || cmpxchg(&mailbox->request, NULL, &request))
		return NO_ANSWER;
	if (!atomic_xchg(&mailbox->sent, 1) && smp_call_function_single_async(cpu, &mailbox->call))
		atomic_set(&mailbox->sent, 0);
	/* Pairs with the release in serve(). */
	while (!(answer = smp_load_acquire(&request.answer))) {
		if (nw_now() > until_ns && cmpxchg(&mailbox->request, &request, NULL) == &request)
			break;
		nw_sleep_us(100, 200);
	}
	return answer;
}

/* A preempted task needs no wake-up to run, so it is tested again afterwards. */
static bool copy_sleeper(struct nw_image *image, struct task_struct *task)
{
	unsigned int count;
	u64 pc;

	lockdep_assert_held(&task->pi_lock);
	image->in_user = false;
	image->state = READ_ONCE(task->__state);
	image->switches = nw_switches_of(task);
	if (image->state == TASK_DEAD || nw_is_on_cpu(task))
		return false;
	/* This and the next have no partner: they only keep the copy between the two tests. */
	smp_rmb();
	image->known = nw_copy_sleepers_registers(image->regs, &pc, task);
	count = nw_arch_unwind_task(image->frames, ARRAY_SIZE(image->frames), task,
				    &image->outer_regs);
	if (!image->known || !copy_stack(image, task, count))
		return false;
	/* See above. */
	smp_rmb();
	return !nw_is_on_cpu(task) && nw_switches_of(task) == image->switches;
}

static enum answer try_once(struct nw_image *image, u32 tid)
{
	enum answer answer = MISSED;
	struct task_struct *task;
	unsigned long flags;
	int cpu = -1;

	rcu_read_lock();
	task = nw_task_with(tid);
	if (!task || task == current) {
		answer = NO_ANSWER;
	} else if (nw_is_on_cpu(task)) {
		cpu = task_cpu(task);
	} else if (raw_spin_trylock_irqsave(&task->pi_lock, flags)) {
		answer = copy_sleeper(image, task) ? TAKEN : MISSED;
		raw_spin_unlock_irqrestore(&task->pi_lock, flags);
	}
	rcu_read_unlock();
	return cpu < 0 ? answer : ask(image, tid, cpu);
}

/* Returns how many frames are only the way from an interrupt to the scheduler. */
static unsigned int go_under_preemption(struct nw_image *image)
{
	const struct pt_regs *regs = nw_in_image(image, image->outer_regs, sizeof(*regs));
	unsigned int first = nw_interrupted_frame(image->frames, image->stack.nr_frames);
	struct nw_walk walk = { image->frames, first };

	while (regs && first < image->stack.nr_frames && nw_walk_next(&walk)) {
		if (!nw_is_irq_preemption(walk.symbol.text))
			continue;
		image->state = TASK_RUNNING;
		image->known = nw_copy_registers(image->regs, regs);
		image->outer_regs = 0;
		return first;
	}
	return 0;
}

bool nw_take_image(struct nw_image *image, u32 tid)
{
	struct nw_stack *stack = &image->stack;
	enum answer answer = MISSED;
	unsigned int first, count;

	might_sleep();
	for (int try = 0; try < TRIES && answer == MISSED; try++)
		answer = try_once(image, tid);
	if (answer != TAKEN || image->in_user) {
		stack->nr_frames = 0;
		return answer == TAKEN;
	}
	first = go_under_preemption(image);
	count = stack->nr_frames - first;
	stack->nr_frames = min_t(unsigned int, count, NW_STACK_DEPTH);
	stack->context = NMIWATCH_CONTEXT_TASK;
	stack->cut = count > NW_STACK_DEPTH;
	memcpy(stack->frames, image->frames + first, stack->nr_frames * sizeof(u64));
	for (unsigned int i = 0; i < NW_REG_FLAGS; i++)
		image->words[image->sleeper.count + i] = image->known & BIT(i) ? image->regs[i] : 0;
	return true;
}

int nw_image_setup(void)
{
	unsigned int cpu;

	mailboxes = nw_alloc_percpu(struct mailbox);
	if (!mailboxes)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		INIT_CSD(&per_cpu_ptr(mailboxes, cpu)->call, serve, NULL);
	return 0;
}
