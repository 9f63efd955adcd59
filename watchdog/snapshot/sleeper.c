// SPDX-License-Identifier: GPL-2.0
/*
 * A lock that no CPU is on its way to unlock may be a sleeping task's. A kernel that counts
 * preemption names that task when it sleeps. On any other, all tasks have to be looked at, which
 * is too slow for a report and is done after it.
 */
#include <linux/pid_namespace.h>
#include <linux/workqueue.h>

#include "arch/inspect.h"
#include "compat/any_task.h"
#include "cpu.h"
#include "examine.h"
#include "sleeper.h"

#define NEAR_BYTES 8192

/* Whoever sets @searching writes the request, which the worker then reads. */
static unsigned long searching;
static u64 wanted_lock;
static void (*on_done)(void);

static bool stopping;
static u32 found_tid;

bool nw_has_exited(u32 tid)
{
	const struct task_struct *task;
	bool exited;

	rcu_read_lock();
	task = nw_task_with(tid);
	exited = !task || READ_ONCE(task->exit_state);
	rcu_read_unlock();
	return exited;
}

bool nw_describe_sleeper(struct nw_stuck *to, struct nw_saved_words *words, u32 tid)
{
	struct nw_look *look = tid ? nw_get_look() : NULL;
	const struct task_struct *task;
	bool found;

	if (!look)
		return false;
	*to = (struct nw_stuck) { .node.asleep = true, .tid = tid };
	rcu_read_lock();
	task = nw_task_with(tid);
	found = task && nw_examine_sleeper(look, task, &to->stack);
	if (found) {
		to->node.cpu = task_cpu(task);
		to->node.diagnosis.symptom = NW_SYMPTOM_SPIN;
		to->node.live.words = words;
		to->node.live.outlook = &to->outlook;
		to->outlook = look->outlook;
		memcpy(to->comm, task->comm, NW_COMM_LEN - 1);
		nw_save_stack_words(words, look->context.regs[NW_ISA.sp], 0);
	}
	rcu_read_unlock();
	nw_put_look(look);
	return found;
}

static bool will_unlock(const struct task_struct *task, u64 lock)
{
	struct nw_look *look = nw_get_look();
	struct nw_stack stack;
	bool found = false;

	if (!look)
		return false;
	if (nw_examine_sleeper(look, task, &stack)) {
		for (unsigned int i = 0; i < look->outlook.nr_writes; i++)
			found |= nw_hits(&look->outlook.writes[i], lock, sizeof(u32));
	}
	nw_put_look(look);
	return found;
}

/* A look is slow, and most holders have a pointer to their lock's object or module at hand. */
static bool seems_near(const struct task_struct *task, u64 lock)
{
	static struct nw_saved_words words;
	u64 regs[NW_REG_FLAGS], pc;

	if (!nw_copy_sleepers_registers(regs, &pc, task))
		return false;
	nw_save_stack_words(&words, regs[NW_ISA.sp], 0);
	for (unsigned int i = 0; i < NW_SAVED_WORDS; i++) {
		if (words.own[i] - lock + NEAR_BYTES < 2 * NEAR_BYTES)
			return true;
	}
	return false;
}

/* Returns the next id to look at; zero at the end, and negative if it has found the holder. */
static int look_at_next(int tid, bool near)
{
	const struct task_struct *task;
	struct pid *pid;

	rcu_read_lock();
	preempt_disable();
	pid = find_ge_pid(tid, &init_pid_ns);
	task = pid_task(pid, PIDTYPE_PID);
	tid = pid ? pid_nr(pid) + 1 : 0;
	if (task && READ_ONCE(task->__state) != TASK_IDLE &&
	    seems_near(task, wanted_lock) == near && will_unlock(task, wanted_lock)) {
		WRITE_ONCE(found_tid, task->pid);
		tid = -1;
	}
	preempt_enable();
	rcu_read_unlock();
	return tid;
}

static void search(struct work_struct *work)
{
	void (*done)(void) = on_done;
	int tid = 0;

	for (int near = 1; near >= 0 && !tid; near--) {
		for (tid = 1; tid > 0 && !READ_ONCE(stopping); cond_resched())
			tid = look_at_next(tid, near);
	}
	clear_bit_unlock(0, &searching);
	done();
}

static DECLARE_WORK(search_work, search);

void nw_search_sleepers(u64 lock, void (*done)(void))
{
	lockdep_assert_once(!in_nmi());
	if (test_and_set_bit_lock(0, &searching))
		return;
	wanted_lock = lock;
	on_done = done;
	queue_work_on(raw_smp_processor_id(), system_long_wq, &search_work);
}

bool nw_is_searching_sleepers(void)
{
	return test_bit_acquire(0, &searching);
}

u32 nw_found_sleeper(void)
{
	return READ_ONCE(found_tid);
}

void nw_sleeper_shutdown(void)
{
	WRITE_ONCE(stopping, true);
	cancel_work_sync(&search_work);
}
