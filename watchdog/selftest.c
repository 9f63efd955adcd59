// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/nmiwatch/selftest. A write stalls the writer's CPU, and a read from the same
 * open file says what the watchdog saw of that.
 *
 * At rest, pulses are further apart than a harmless stall is long. So for the moment
 * this CPU gets faster ones, from the same source, and a threshold far out of reach.
 */
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/proc_fs.h>

#include "watchdog/incident/symbol.h"
#include "watchdog.h"

#define SPIN_NS		(30 * NSEC_PER_MSEC)

/* On a busy host, the buddy may not get to run in the first of those. */
#define LONG_SPIN_NS	(80 * NSEC_PER_MSEC)

/* A clock that ticks by interrupts stands still in the spin. */
#define MAX_SPINS	(LONG_SPIN_NS / 2)

static DEFINE_MUTEX(one_at_a_time);

static __always_inline bool is_noticed(const struct nw_watch *watch, bool takes_nmis)
{
	if (!takes_nmis)
		return READ_ONCE(watch->selftest.missed);
	return READ_ONCE(watch->stall.known) &&
	       READ_ONCE(watch->stall.c.incident.witness.seen_ns) >=
	       NW_SELFTEST_STALL_MS * NSEC_PER_MSEC;
}

/* Returns for how long. */
static noinline __noclone u64 nw_selftest_spin(const struct nw_watch *watch, bool takes_nmis)
{
	u64 start_ns = nw_now(), spun_ns = 0;

	for (long spins = 0; spins < MAX_SPINS && spun_ns < LONG_SPIN_NS; spins++) {
		spun_ns = nw_now() - start_ns;
		if (spun_ns >= SPIN_NS && is_noticed(watch, takes_nmis))
			break;
	}
	return spun_ns;
}

static bool shows_spin(const struct nw_stack *stack)
{
	struct nw_walk walk = { stack->frames, stack->nr_frames };

	while (nw_walk_next(&walk)) {
		if (nw_symbol_has(&walk.symbol, (unsigned long)nw_selftest_spin))
			return true;
	}
	return false;
}

static void set_running(struct nw_selftest *selftest, bool running)
{
	WRITE_ONCE(selftest->running, running);
	nw_kick_and_settle_here();
}

static u64 stall_this_cpu(struct nw_watch *watch)
{
	struct nw_selftest *selftest = &watch->selftest;
	bool takes_nmis = nw_takes_nmis(watch->cpu);
	u64 spun_ns;

	selftest->seen_ns = 0;
	selftest->samples = 0;
	selftest->stack.nr_frames = 0;
	WRITE_ONCE(selftest->missed, false);
	set_running(selftest, true);

	/* Or another task's stall could pass for ours. */
	preempt_disable();
	local_irq_disable();
	WRITE_ONCE(selftest->spinning, true);
	spun_ns = nw_selftest_spin(watch, takes_nmis);
	local_irq_enable();
	while (irq_work_is_busy(&watch->stall.challenge))
		cpu_relax();
	WRITE_ONCE(selftest->spinning, false);
	preempt_enable();
	set_running(selftest, false);
	return spun_ns;
}

static int run(char *answer)
{
	struct nw_watch *watch = raw_cpu_ptr(nw_watches);
	const struct nw_selftest *selftest = &watch->selftest;
	const char *seen = "nothing";
	u64 spun_ns;

	if (!nw_limits(watch->cpu).thresh_ns)
		return -ENODEV;
	spun_ns = stall_this_cpu(watch);
	if (selftest->seen_ns >= NW_SELFTEST_STALL_MS * NSEC_PER_MSEC)
		seen = shows_spin(&selftest->stack) ? "stack" : "stall";
	else if (READ_ONCE(selftest->missed))
		seen = "silence";
	return scnprintf(answer, SIMPLE_TRANSACTION_LIMIT,
			 "cpu=%u seen=%s spin_us=%llu length_us=%llu samples=%u\n", watch->cpu,
			 seen, spun_ns / NSEC_PER_USEC, selftest->seen_ns / NSEC_PER_USEC,
			 selftest->samples);
}

static ssize_t selftest_write(struct file *file, const char __user *from, size_t len, loff_t *pos)
{
	char *text;
	int done;

	if (!file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN))
		return -EPERM;
	text = simple_transaction_get(file, from, len);
	if (IS_ERR(text))
		return PTR_ERR(text);
	if (!sysfs_streq(text, "1"))
		return -EINVAL;
	if (mutex_lock_interruptible(&one_at_a_time))
		return -EINTR;
	migrate_disable();
	done = run(text);
	migrate_enable();
	mutex_unlock(&one_at_a_time);
	if (done < 0)
		return done;
	simple_transaction_set(file, done);
	return len;
}

static const struct proc_ops selftest_ops = {
	.proc_open = nonseekable_open,
	.proc_write = selftest_write,
	.proc_read = simple_transaction_read,
	.proc_release = simple_transaction_release,
};

int nw_selftest_publish(void)
{
	return proc_create("nmiwatch/selftest", 0600, NULL, &selftest_ops) ? 0 : -ENOMEM;
}
