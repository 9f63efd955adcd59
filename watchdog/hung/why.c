// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/nmiwatch/why; see Documentation/incidents.rst. Writes name tasks. The first read makes a
 * short survey of its own, in the reader's time, and so waits for nothing that the detector does.
 */
#include <linux/proc_fs.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/security.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "answer.h"
#include "compat/any_task.h"
#include "compat/kptr.h"
#include "cpus.h"
#include "pass.h"
#include "sleep.h"
#include "verdict.h"
#include "why.h"

/* There are more passes while a chain may not have come to its end, or a CPU may be stuck. */
#define PERIOD_US	12000
#define LEAST_PASSES	8
#define MOST_PASSES	40

/* The seq_file's lock covers it. */
struct asker {
	struct nw_question question;
	struct nw_survey *survey;
};

/* It may be a holder that takes its turn. */
static bool has_new_culprit(const struct nw_survey *survey, const struct nw_task *task)
{
	const struct nw_node *end = nw_follow(&task->stuck.node);

	return end->task && end->guilty &&
	       nw_length_of_wait(survey, nw_task_of(end)) < MOST_PASSES * survey->period_ns;
}

static bool is_settled(struct nw_survey *survey, const struct nw_question *question)
{
	const struct nw_task *task;

	if (nw_has_undecided_cpu(survey))
		return false;
	list_for_each_entry(task, &survey->tasks, list) {
		if (nw_is_asked_for(question, survey, task) && nw_is_blocked(survey, task) &&
		    (nw_is_unsettled(task) || has_new_culprit(survey, task)))
			return false;
		cond_resched();
	}
	return true;
}

static void make_survey(struct nw_survey *survey, const struct nw_question *question)
{
	nw_survey_init(survey);
	survey->period_ns = PERIOD_US * NSEC_PER_USEC;
	survey->patience_ns = LEAST_PASSES / 2 * survey->period_ns;
	survey->brief = true;
	for (;;) {
		nw_survey_refresh(survey);
		if (survey->pass == 1)
			nw_survey_scan(survey);
		for (unsigned int i = 0; i < question->count; i++)
			nw_survey_want(survey, question->tids[i]);
		nw_finish_pass(survey);
		if ((is_settled(survey, question) && survey->pass >= LEAST_PASSES) ||
		    survey->pass == MOST_PASSES || fatal_signal_pending(current))
			return;
		nw_sleep_us(PERIOD_US, PERIOD_US + 1000);
	}
}

/* This is called again if the text has not fitted. */
static int why_show(struct seq_file *seq, void *unused)
{
	struct asker *asker = seq->private;

	if (!asker->survey) {
		asker->survey = kvzalloc(nw_survey_size(), GFP_KERNEL);
		if (!asker->survey)
			return -ENOMEM;
		make_survey(asker->survey, &asker->question);
	}
	return nw_answer(seq, asker->survey, &asker->question);
}

/* Reclaim could wait for the very disk or filesystem that hangs. */
static ssize_t why_read(struct file *file, char __user *to, size_t len, loff_t *pos)
{
	unsigned int flags = memalloc_noio_save();
	ssize_t done = seq_read(file, to, len, pos);

	memalloc_noio_restore(flags);
	return done;
}

static int add_task(struct nw_question *question, pid_t pid)
{
	const struct task_struct *task;
	u32 tid;

	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	tid = task ? task->pid : 0;
	rcu_read_unlock();
	if (!tid)
		return -ESRCH;
	if (question->count == ARRAY_SIZE(question->tids))
		return -E2BIG;
	question->tids[question->count++] = tid;
	return 0;
}

static ssize_t why_write(struct file *file, const char __user *from, size_t len, loff_t *pos)
{
	struct seq_file *seq = file->private_data;
	struct asker *asker = seq->private;
	int pid, err;

	err = kstrtoint_from_user(from, len, 10, &pid);
	if (err)
		return err == -EFAULT ? err : -EINVAL;
	if (mutex_lock_killable(&seq->lock))
		return -EINTR;
	err = asker->survey ? -EBUSY : add_task(&asker->question, pid);
	mutex_unlock(&seq->lock);
	return err ?: len;
}

static int why_open(struct inode *inode, struct file *file)
{
	struct asker *asker;
	int err;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	err = security_locked_down(LOCKDOWN_KCORE);
	if (err)
		return err;
	asker = kzalloc(sizeof(*asker), GFP_NOIO);
	if (!asker)
		return -ENOMEM;
	asker->question.hides_addresses = !nw_may_see_addresses();
	err = single_open(file, why_show, asker);
	if (err)
		kfree(asker);
	return err;
}

static int why_release(struct inode *inode, struct file *file)
{
	struct asker *asker = ((struct seq_file *)file->private_data)->private;

	if (asker->survey)
		nw_survey_clear(asker->survey);
	kvfree(asker->survey);
	kfree(asker);
	return single_release(inode, file);
}

static const struct proc_ops why_ops = {
	.proc_open = why_open,
	.proc_write = why_write,
	.proc_read = why_read,
	.proc_lseek = seq_lseek,
	.proc_release = why_release,
};

int nw_why_publish(void)
{
	return proc_create("nmiwatch/why", 0600, NULL, &why_ops) ? 0 : -ENOMEM;
}
