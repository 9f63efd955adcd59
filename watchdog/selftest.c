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

#include "detect/knobs.h"
#include "detect/stall.h"
#include "detect/test_stall.h"
#include "health.h"
#include "incident/life_cycle.h"
#include "incident/symbol.h"
#include "kick.h"
#include "selftest.h"

/* A stall this long has been seen. */
#define SEEN_NS		(8 * NSEC_PER_MSEC)

#define SPIN_NS		(30 * NSEC_PER_MSEC)

/* On a busy host, the buddy may not get to run in the first of those. */
#define LONG_SPIN_NS	(80 * NSEC_PER_MSEC)

/* A clock that ticks by interrupts stands still in the spin. */
#define MAX_SPINS	(LONG_SPIN_NS / 2)

static DEFINE_MUTEX(one_at_a_time);

static __always_inline bool is_noticed(const struct nw_incident *stall, bool takes_nmis)
{
	if (!takes_nmis)
		return READ_ONCE(nw_test_stall.missed);
	return nw_has_reached(stall, NW_CONFIRMED) && READ_ONCE(stall->length.ns) >= SEEN_NS;
}

/* Returns for how long. */
static noinline __noclone u64 nw_selftest_spin(const struct nw_incident *stall, bool takes_nmis)
{
	u64 start_ns = nw_now(), spun_ns = 0;

	for (long spins = 0; spins < MAX_SPINS && spun_ns < LONG_SPIN_NS; spins++) {
		spun_ns = nw_now() - start_ns;
		if (spun_ns >= SPIN_NS && is_noticed(stall, takes_nmis))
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

static u64 stall_this_cpu(unsigned int cpu)
{
	bool takes_nmis = nw_takes_nmis(cpu);
	u64 spun_ns;

	lockdep_assert_held(&one_at_a_time);
	nw_test_stall_begin(cpu);
	nw_kick_and_settle_here();

	/* Or another task's stall could pass for ours. */
	preempt_disable();
	local_irq_disable();
	nw_test_stall_set_spinning(true);
	spun_ns = nw_selftest_spin(nw_incident(cpu, NW_KIND_STALL), takes_nmis);
	local_irq_enable();
	while (nw_stall_is_probing())
		cpu_relax();
	nw_test_stall_set_spinning(false);
	preempt_enable();

	nw_test_stall_end();
	nw_kick_and_settle_here();
	return spun_ns;
}

static int run(char *answer)
{
	const struct nw_test_stall *result = &nw_test_stall;
	unsigned int cpu = smp_processor_id();
	const char *seen = "nothing";
	u64 spun_ns;

	if (!nw_limits(cpu).thresh_ns)
		return -ENODEV;
	spun_ns = stall_this_cpu(cpu);
	if (result->length_ns >= SEEN_NS)
		seen = shows_spin(&result->stack) ? "stack" : "stall";
	else if (READ_ONCE(result->missed))
		seen = "silence";
	return scnprintf(answer, SIMPLE_TRANSACTION_LIMIT,
			 "cpu=%u seen=%s spin_us=%llu length_us=%llu samples=%u\n", cpu, seen,
			 spun_ns / NSEC_PER_USEC, result->length_ns / NSEC_PER_USEC,
			 result->samples);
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
