// SPDX-License-Identifier: GPL-2.0
/*
 * Getting a finding from the CPU that made it to the log and the console.
 *
 * An NMI can wake nobody, and what it prints waits for an irq_work on its own
 * stuck CPU. So a finding is only posted. The next heartbeat on any CPU sees that
 * and wakes its own thread, which stores the whole text before it touches the console.
 * If the thread does not come, the heartbeat prints; if no heartbeat does, the NMI logs.
 */
#include <linux/console.h>
#include <linux/panic.h>
#include <linux/percpu.h>
#include <linux/ratelimit.h>

#include "watchdog/watchdog.h"

/* How long a stuck CPU leaves its report to others. */
#define GRACE_NS	(500 * NSEC_PER_MSEC)

/* How long everyone leaves it to whoever is printing. */
#define PRINTER_GRACE_NS (2 * NSEC_PER_SEC)

/* How long a heartbeat leaves it to its thread. */
#define THREAD_GRACE_NS	(20 * NSEC_PER_MSEC)

/* Reached through struct nw_watch. kmalloc() would round each up by half. */
struct notices {
	struct nw_notice hard, soft;
};

static struct notices __percpu *notices;

/* Something was posted, or logged without reaching the console. */
static bool attention __read_mostly;

/*
 * Each is a bit in @state that nobody waits for, and the desk that goes with it.
 * The printer can itself get stuck, and a panic must not depend on either.
 */
enum { PRINTING, STANDING_IN, PANICKING, NR_DESKS };
static unsigned long state;
static struct nw_desk *desks[NR_DESKS];

/* When PRINTING was taken; zero until its holder has got to say so. */
static u64 printing_ns;

static void post(struct nw_notice *notice, enum nw_notice_bit due)
{
	/* The notice, its bit, then the flag. Both pair with nw_print_notices(). */
	smp_mb__before_atomic();
	set_bit(due, &notice->bits);
	smp_mb__after_atomic();	/* as above */
	WRITE_ONCE(attention, true);
}

/* Returns whether the caller is the one to report, and may fill in the finding. */
bool nw_claim(struct nw_notice *notice, unsigned int cpu, u64 thresh_ns)
{
	if (test_and_set_bit_lock(NW_CLAIMED, &notice->bits))
		return false;
	/* The previous incident is not printed to its end yet. */
	if (test_bit_acquire(NW_DUE_END, &notice->bits)) {
		clear_bit_unlock(NW_CLAIMED, &notice->bits);
		return false;
	}
	clear_bit(NW_LOGGED, &notice->bits);
	notice->finding.thresh_ns = thresh_ns;
	notice->finding.source = nw_source(cpu);
	notice->remind_ns = nw_next_reminder_ns(thresh_ns);
	return true;
}

void nw_record_finding(struct nw_notice *notice, const struct nw_case *c,
		       const struct nw_pulse *pulse)
{
	notice->finding.c = *c;
	notice->finding.live = true;
	notice->finding.sample = *pulse->sample;
	notice->finding.regs = *pulse->regs;
}

void nw_post_report(struct nw_notice *notice)
{
	post(notice, NW_DUE_REPORT);
}

static void post_length(struct nw_notice *notice, const struct nw_witness *length,
			enum nw_notice_bit due)
{
	WRITE_ONCE(notice->latest.seen_ns, length->seen_ns);
	WRITE_ONCE(notice->latest.last_ns, length->last_ns);
	post(notice, due);
}

void nw_post_silent(struct nw_notice *notice, const struct nw_witness *length, bool absent)
{
	WRITE_ONCE(notice->absent, absent);
	post_length(notice, length, NW_DUE_SILENT);
}

/* By the claimant, as often as it likes. */
void nw_post_progress(struct nw_notice *notice, const struct nw_witness *length)
{
	if (length->seen_ns < notice->remind_ns)
		return;
	notice->remind_ns = nw_next_reminder_ns(length->seen_ns);
	post_length(notice, length, NW_DUE_REMINDER);
}

void nw_post_end(struct nw_notice *notice, const struct nw_witness *length, bool claimed)
{
	/* A silence that became a stall's lockup ends with that one's line. */
	if (!claimed &&
	    (test_bit(NW_CLAIMED, &notice->bits) || test_bit(NW_DUE_END, &notice->bits)))
		return;
	post_length(notice, length, NW_DUE_END);
	if (claimed)
		clear_bit_unlock(NW_CLAIMED, &notice->bits);
}

/* Context: Hard interrupt. */
void nw_post_stall(struct nw_watch *watch, u64 id)
{
	static struct ratelimit_state limit =
		RATELIMIT_STATE_INIT_FLAGS(limit, 60 * HZ, 10, RATELIMIT_MSG_ON_RELEASE);

	if (!id || !__ratelimit(&limit))
		return;
	/* Pairs with nw_print_notices(). */
	smp_store_mb(watch->stall_id, id);
	WRITE_ONCE(attention, true);
}

bool nw_notices_wait(void)
{
	return READ_ONCE(attention);
}

/* Context: Interrupts off, not NMI. */
void nw_summon_printer(void)
{
	struct nw_watch *watch = this_cpu_ptr(nw_watches);

	if (!READ_ONCE(attention)) {
		watch->summoned_ns = 0;
	} else if (!watch->summoned_ns) {
		watch->summoned_ns = nw_now();
		nw_queue_work();
	} else if (nw_now() > watch->summoned_ns + THREAD_GRACE_NS) {
		/* This CPU takes interrupts but runs no thread: it waits for the stuck one. */
		nw_print_notices();
	}
}

/* Returns NR_DESKS if the printing is to be left to others. */
static int take_desk(u64 now)
{
	u64 since_ns;

	if (!test_and_set_bit_lock(PRINTING, &state)) {
		WRITE_ONCE(printing_ns, now);
		return PRINTING;
	}
	/* The printer may be the very thread that is stuck. */
	since_ns = READ_ONCE(printing_ns);
	if (since_ns && now > since_ns + PRINTER_GRACE_NS &&
	    !test_and_set_bit_lock(STANDING_IN, &state))
		return STANDING_IN;
	return NR_DESKS;
}

static void leave_desk(int desk)
{
	if (desk == PRINTING)
		WRITE_ONCE(printing_ns, 0);
	clear_bit_unlock(desk, &state);
}

/* printk wakes them by one irq_work, which a stuck CPU that has printed keeps pending. */
static void wake_console_threads(void)
{
#ifndef NW_NO_CONSOLE_THREADS
	int cookie = console_srcu_read_lock();
	struct console *console;

	for_each_console_srcu(console) {
		if (console_srcu_read_flags(console) & CON_NBCON)
			rcuwait_wake_up(&console->rcuwait);
	}
	console_srcu_read_unlock(cookie);
#endif
}

/* Context: A CPU's own thread, or its heartbeat. */
void nw_print_notices(void)
{
	struct nw_watch *watch = raw_cpu_ptr(nw_watches);
	struct task_struct *interrupted = watch->printer;
	bool have_console;
	int desk;

	WRITE_ONCE(watch->summoned_ns, 0);
	desk = READ_ONCE(attention) ? take_desk(nw_now()) : NR_DESKS;
	if (desk == NR_DESKS)
		return;
	/* Pairs with post(). */
	smp_store_mb(attention, false);
	WRITE_ONCE(watch->printer, current);
	/* With the console ours, it is written below rather than from an interrupt. */
	have_console = desk == PRINTING && console_trylock();
	nw_print_due(desks[desk]);
	leave_desk(desk);
	if (have_console)
		console_unlock();
	wake_console_threads();
	WRITE_ONCE(watch->printer, interrupted);
}

/* From the stuck CPU's NMI: log the notices if no other CPU is going to. */
void nw_print_unaided(struct nw_notice *notice, bool posted, u64 waited_ns, u64 now)
{
	unsigned long due = BIT(NW_DUE_REPORT) | BIT(NW_DUE_END);
	unsigned long *bits = &notice->bits;
	int desk;

	if (!nw_has_buddy(smp_processor_id(), now))
		due |= BIT(NW_DUE_REMINDER);
	else if (waited_ns < GRACE_NS)
		return;
	if (!(READ_ONCE(*bits) & due) && (!posted || test_bit(NW_LOGGED, bits)))
		return;
	desk = take_desk(now);
	if (desk == NR_DESKS)
		return;
	/* The printer got stuck in the middle of this very report. */
	if (desk == STANDING_IN && posted && !test_bit(NW_LOGGED, bits))
		set_bit(NW_DUE_REPORT, bits);
	nw_print_due(desks[desk]);
	leave_desk(desk);
	WRITE_ONCE(attention, true);
}

/* Returns only if another CPU got here first. */
void nw_panic(struct nw_watch *watch, struct pt_regs *regs, u64 stuck_ns)
{
	if (test_and_set_bit(PANICKING, &state))
		return;
	set_bit(PRINTING, &state);
	set_bit(STANDING_IN, &state);
	nw_print_last_words(desks[PANICKING], watch, stuck_ns);
	nw_cycles_abandon();
	nmi_panic(regs, "Hard LOCKUP");
}

void nw_notices_shutdown(void)
{
	for (int i = 0; i < NR_DESKS; i++)
		nw_desk_destroy(desks[i]);
	free_percpu(notices);
}

int nw_notices_setup(void)
{
	unsigned int cpu;

	notices = alloc_percpu(struct notices);
	if (!notices)
		return -ENOMEM;
	for (int i = 0; i < NR_DESKS; i++) {
		desks[i] = nw_desk_create();
		if (!desks[i]) {
			nw_notices_shutdown();
			return -ENOMEM;
		}
	}
	for_each_possible_cpu(cpu) {
		nw_watch(cpu)->hard = &per_cpu_ptr(notices, cpu)->hard;
		nw_watch(cpu)->soft = &per_cpu_ptr(notices, cpu)->soft;
	}
	return 0;
}
