// SPDX-License-Identifier: GPL-2.0
/* A record as in /proc/nmiwatch/incidents for each stuck CPU, and for tasks that wait alike. */
#include <linux/list_sort.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "answer.h"
#include "compat/any_task.h"
#include "cpus.h"
#include "verdict.h"
#include "watchdog/report/verdict_data.h"
#include "watchdog/snapshot/conclude.h"

#define MAX_BYTES	(SZ_4M - SZ_64K)
#define STACK_BYTES	4096

struct answer {
	struct nw_text text;
	struct seq_file *seq;
	struct nw_incident incident;
	struct nw_finding finding;
};

static bool names(const struct nw_question *question, u32 tid)
{
	for (unsigned int i = 0; i < question->count; i++) {
		if (question->tids[i] == tid)
			return true;
	}
	return false;
}

bool nw_is_asked_for(const struct nw_question *question, const struct nw_survey *survey,
		     const struct nw_task *task)
{
	return names(question, task->stuck.tid) ||
	       (nw_may_be_hung(survey, task) && (!question->count || names(question, task->tgid)));
}

static void put_line(struct nw_text *text, const char *line)
{
	seq_printf(container_of(text, struct answer, text)->seq, "%s\n", line);
}

u64 nw_length_of_wait(const struct nw_survey *survey, const struct nw_task *task)
{
	u64 length_ns;

	if (!nw_is_blocked(survey, task))
		return 0;
	rcu_read_lock();
	length_ns = nw_since_last_run_ns(nw_task_with(task->stuck.tid));
	rcu_read_unlock();
	return max(length_ns, nw_asleep_ns(survey, task));
}

static void say_record(struct answer *answer, const char *kind, const struct nw_stuck *stuck,
		       u64 length_ns)
{
	struct nw_incident *incident = &answer->incident;
	struct nw_text *text = &answer->text;

	*incident = (struct nw_incident) {
		.kind = stuck->node.task ? NW_KIND_HUNG : stuck->kind,
		.cpu = stuck->node.cpu,
		.tid = stuck->tid,
		.real_ns = ktime_get_real_ns() - length_ns,
		.length = { length_ns, length_ns },
	};
	memcpy(incident->comm, stuck->comm, NW_COMM_LEN);
	nw_add_incident(text, 0, kind, incident, false, 1);
	nw_say_verdict_data(text, &answer->finding);
	if (!stuck->stack.nr_frames)
		return;
	nw_line(text, "stack samples=1");
	nw_say_stack(text, &stuck->stack, STACK_BYTES);
}

static void say_cpus(struct answer *answer, struct nw_survey *survey,
		     const struct nw_question *question)
{
	for (const struct nw_node *cpu = nw_busy_cpus(survey); cpu; cpu = cpu->next) {
		const struct nw_stuck *stuck = nw_stuck_of(cpu);

		if (!nw_stays_stuck(survey, cpu) ||
		    (question->count && !names(question, stuck->tid)))
			continue;
		nw_conclude(&answer->finding, &survey->analysis, cpu);
		say_record(answer, nw_kind_name(stuck->kind, false), stuck, cpu->live.stuck_ns);
		cond_resched();
	}
}

/* A culprit has a record to itself, and so has a task that is not blocked. */
static u32 own_key(const struct nw_task *task)
{
	return task->stuck.node.guilty || !task->mark ? task->stuck.tid : 0;
}

/* Zero for two that get the same record. */
static int compare(const struct nw_task *a, const struct nw_task *b)
{
	const struct nw_node *one = &a->stuck.node, *other = &b->stuck.node;
	const u64 keys[][2] = {
		{ a->mark, b->mark },
		{ a->cause, b->cause },
		{ (u64)one->edge.to, (u64)other->edge.to },
		{ one->live.lock, other->live.lock },
		{ a->stack_hash, b->stack_hash },
		{ own_key(a), own_key(b) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (keys[i][0] != keys[i][1])
			return keys[i][0] > keys[i][1] ? 1 : -1;
	}
	return 0;
}

static int compare_entries(void *unused, const struct list_head *a, const struct list_head *b)
{
	cond_resched();
	return compare(list_entry(a, struct nw_task, list), list_entry(b, struct nw_task, list));
}

static void say_task(struct answer *answer, const struct nw_survey *survey,
		     const struct nw_task *task, const struct nw_task *last)
{
	struct nw_text *text = &answer->text;

	if (last && !compare(last, task)) {
		nw_add(text, "also pid=%u comm=", task->stuck.tid);
		nw_add_escaped(text, task->stuck.comm, NW_COMM_LEN - 1, " ");
		nw_line(text, " length_us=%llu", nw_length_of_wait(survey, task) / NSEC_PER_USEC);
		return;
	}
	nw_conclude_task(&answer->finding, survey, task);
	say_record(answer, task->mark ? nw_kind_name(NW_KIND_HUNG, false) : "task", &task->stuck,
		   nw_length_of_wait(survey, task));
}

/* A task is marked if it is blocked, and not for want of anything to do. */
static void say_tasks(struct answer *answer, struct nw_survey *survey,
		      const struct nw_question *question)
{
	unsigned int skipped = question->count ? 0 : survey->skipped;
	struct nw_task *task, *last = NULL;

	list_for_each_entry(task, &survey->tasks, list) {
		task->mark = nw_may_be_hung(survey, task) ||
			     (task->visited == survey->pass && task->stuck.node.edge.to);
		cond_resched();
	}
	list_sort(NULL, &survey->tasks, compare_entries);
	list_for_each_entry(task, &survey->tasks, list) {
		cond_resched();
		if (seq_has_overflowed(answer->seq))
			return;
		if (!nw_is_asked_for(question, survey, task) || !nw_node_for(survey, task)->task)
			continue;
		if (answer->seq->count > MAX_BYTES) {
			skipped++;
			continue;
		}
		say_task(answer, survey, task, last);
		last = task;
	}
	if (skipped)
		nw_line(&answer->text, "skipped tasks=%u", skipped);
}

int nw_answer(struct seq_file *seq, struct nw_survey *survey, const struct nw_question *question)
{
	struct answer *answer = kzalloc(sizeof(*answer), GFP_KERNEL);

	if (!answer)
		return -ENOMEM;
	answer->seq = seq;
	answer->text.emit = put_line;
	answer->text.budget = SIZE_MAX;
	answer->text.hides_addresses = question->hides_addresses;
	say_cpus(answer, survey, question);
	say_tasks(answer, survey, question);
	kfree(answer);
	return 0;
}
