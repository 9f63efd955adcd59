// SPDX-License-Identifier: GPL-2.0
/*
 * Who prints the pending reports. In order of preference:
 *
 * 1. The thread of the first CPU whose heartbeat finds any. It stores the whole text in the log
 *    before it touches the console. It never preempts a real-time task for that.
 * 2. That heartbeat itself, if its thread does not come.
 * 3. The stuck CPU's NMI, if no heartbeat does. That reaches the log, and with no healthy CPU
 *    left a serial console.
 *
 * One prints at a time. It can get stuck too, so then a second stands in, with another buffer.
 * A panic has a third, and depends on neither.
 */
#include <linux/console.h>
#include <linux/delay.h>
#include <linux/panic.h>

#include "compat/uart.h"
#include "cycles.h"
#include "drain.h"
#include "health.h"
#include "kick.h"
#include "log.h"
#include "printer.h"
#include "sleep.h"
#include "thread.h"
#include "watchdog/detect/grace.h"
#include "watchdog/detect/haste.h"
#include "watchdog/incident/life_cycle.h"
#include "watchdog/incident/pending.h"

/* How long a stuck CPU leaves its report to others. */
#define NMI_WAITS_NS		(500 * NSEC_PER_MSEC)

/* How long everyone leaves it to whoever is printing. */
#define STAND_IN_WAITS_NS	(2 * NSEC_PER_SEC)

/* How long a heartbeat leaves it to its thread. */
#define HEARTBEAT_WAITS_NS	(20 * NSEC_PER_MSEC)

/* How long a CPU that runs a real-time task leaves it to the healthy others. */
#define REAL_TIME_WAITS_NS	(250 * NSEC_PER_MSEC)

/* Each is a bit lock in @busy that nobody waits for, and the buffer that goes with it. */
enum printer { FIRST, STAND_IN, PANIC, NOBODY };
static unsigned long busy;
static struct nw_report_buffer *buffers[NOBODY];

/* When and where FIRST was taken; zero until its holder has got to say so. */
static u64 first_since_ns;
static unsigned int first_cpu;

/* When a CPU woke its thread to print, until that runs. Each writes its own. */
static DEFINE_PER_CPU(u64, called_ns);

static void (*on_panic)(void);

static bool try_become_first(u64 now)
{
	if (test_and_set_bit_lock(FIRST, &busy))
		return false;
	WRITE_ONCE(first_cpu, raw_smp_processor_id());
	WRITE_ONCE(first_since_ns, now);
	return true;
}

static enum printer try_become_printer(u64 now)
{
	u64 since_ns;

	if (try_become_first(now))
		return FIRST;
	since_ns = READ_ONCE(first_since_ns);
	if (since_ns && now > since_ns + STAND_IN_WAITS_NS &&
	    !test_and_set_bit_lock(STAND_IN, &busy))
		return STAND_IN;
	return NOBODY;
}

static void leave(enum printer printer)
{
	if (printer == FIRST)
		WRITE_ONCE(first_since_ns, 0);
	clear_bit_unlock(printer, &busy);
}

static void drain_and_leave(enum printer printer)
{
	lockdep_assert_once(test_bit(printer, &busy));
	nw_drain(buffers[printer]);
	leave(printer);
}

void nw_print_pending(void)
{
	enum printer printer;
	bool have_console;

	lockdep_assert_once(!in_nmi());
	raw_cpu_write(called_ns, 0);
	printer = nw_needs_attention() ? try_become_printer(nw_now()) : NOBODY;
	if (printer == NOBODY)
		return;
	nw_set_attention(false);
	/* With the console ours, it is written below rather than from an interrupt. */
	have_console = printer == FIRST && console_trylock();
	drain_and_leave(printer);
	if (have_console)
		console_unlock();
	nw_wake_console_threads();
}

/* Returns whether the log was free. */
static bool log_lines(const char *lines, size_t len, bool in_any_case)
{
	bool first;

	preempt_disable();
	first = try_become_first(nw_now());
	for (size_t at = 0; at < len && (first || in_any_case); at += strlen(lines + at) + 1)
		nw_printk(KERN_CRIT "%s\n", lines + at);
	if (first)
		leave(FIRST);
	/* Whoever came for a pending report meanwhile has given up. */
	if (first && nw_needs_attention())
		nw_kick(smp_processor_id());
	preempt_enable();
	return first || in_any_case;
}

void nw_print_lines(const char *lines, size_t len)
{
	u64 until_ns = nw_now() + STAND_IN_WAITS_NS;
	bool done;

	do {
		/* Taken so, it lets others run as it is written. Its holder may be hung. */
		bool have_console = !is_console_locked();

		if (have_console)
			console_lock();
		done = log_lines(lines, len, nw_now() > until_ns);
		if (have_console)
			console_unlock();
		if (!done)
			nw_sleep_us(1000, 4000);
	} while (!done);
	nw_wake_console_threads();
}

static u64 patience_ns(void)
{
	return nw_in_real_time_task() && nw_other_is_healthy(smp_processor_id(), nw_now()) ?
	       REAL_TIME_WAITS_NS : HEARTBEAT_WAITS_NS;
}

void nw_call_printer(void)
{
	u64 *called = this_cpu_ptr(&called_ns);

	lockdep_assert_irqs_disabled();
	if (!nw_needs_attention()) {
		*called = 0;
	} else if (!*called) {
		*called = nw_now();
		if (nw_in_real_time_task())
			nw_kick_healthy_other();
		else
			nw_queue_work();
	} else if (nw_now() > *called + patience_ns()) {
		/* This CPU takes interrupts but runs no thread: it waits for the stuck one. */
		nw_grace_for_printing(true);
		nw_print_pending();
		nw_grace_for_printing(false);
	}
}

/* @posted: the report is this stall's. If not, the end of the last one is in its way. */
static void print_from_nmi(const struct nw_check *check, struct nw_pending *pending, bool posted,
			   u64 waited_ns)
{
	bool alone = !nw_other_is_healthy(check->cpu, check->now);
	unsigned long due = BIT(NW_DUE_REPORT) | BIT(NW_DUE_END);
	enum printer printer;

	if (alone)
		due |= BIT(NW_DUE_REMINDER);
	else if (waited_ns < NMI_WAITS_NS)
		return;
	if (!(READ_ONCE(pending->bits) & due) && (!posted || nw_pending_has(pending, NW_LOGGED)))
		return;
	printer = try_become_printer(check->now);
	if (printer == NOBODY)
		return;
	/* The first printer got stuck in the middle of this very report. */
	if (printer == STAND_IN && posted && !nw_pending_has(pending, NW_LOGGED))
		nw_post_report(pending);
	drain_and_leave(printer);
	nw_set_attention(true);
	/* A panic writes to all consoles, and a driver that hung here would prevent it. */
	if (alone && !check->limits.panic_ns)
		nw_flush_uarts();
}

void nw_print_now(void)
{
	enum printer printer = NOBODY;

	lockdep_assert_once(in_nmi());
	if (!nw_needs_attention() && !test_bit(FIRST, &busy))
		return;
	for (int ms = 0; ms <= STAND_IN_WAITS_NS / NSEC_PER_MSEC && !test_bit(PANIC, &busy); ms++) {
		printer = try_become_printer(nw_keep_time());
		/* It cannot go on until this NMI has ended. */
		if (printer == NOBODY && READ_ONCE(first_cpu) == smp_processor_id() &&
		    !test_and_set_bit_lock(STAND_IN, &busy))
			printer = STAND_IN;
		if (printer != NOBODY)
			break;
		udelay(USEC_PER_MSEC);
	}
	if (printer == NOBODY)
		return;
	drain_and_leave(printer);
	nw_set_attention(true);
}

void nw_act_in_nmi(const struct nw_check *check, enum nw_verdict verdict)
{
	const struct nw_incident *stall = check->stall;
	struct nw_pending *hard = nw_pending(check->cpu, NW_HARD);
	struct nw_pending *soft = nw_pending(check->cpu, NW_SOFT);
	u64 now = check->now;

	lockdep_assert_once(in_nmi());
	/* In haste, the CPU that has called for it prints once all have posted. */
	if (!verdict || (nw_haste() && verdict != NW_VERDICT_PANIC))
		return;
	if (verdict == NW_VERDICT_PANIC && nw_pending_has(hard, NW_CLAIMED))
		nw_panic(stall, check->pulse->regs);
	else if (nw_has_reached(stall, NW_LOCKUP))
		print_from_nmi(check, hard, true, now - stall->reported_ns);
	else if (verdict != NW_VERDICT_OVERLONG)
		print_from_nmi(check, hard, false, stall->length.ns - check->limits.thresh_ns);
	else if (nw_has_reached(stall, NW_REPORTED))
		print_from_nmi(check, soft, true, now - stall->reported_ns);
}

void nw_panic(const struct nw_incident *incident, struct pt_regs *regs)
{
	if (test_and_set_bit(PANIC, &busy))
		return;
	set_bit(FIRST, &busy);
	set_bit(STAND_IN, &busy);
	nw_say_last_words(buffers[PANIC], incident);
	on_panic();
	nw_cycles_abandon();
	nmi_panic(regs, "Hard LOCKUP");
}

int nw_printer_setup(void (*before_panic)(void))
{
	on_panic = before_panic;
	for (enum printer printer = FIRST; printer < NOBODY; printer++) {
		buffers[printer] = nw_alloc_report_buffer();
		if (!buffers[printer])
			return -ENOMEM;
	}
	return nw_drain_setup();
}
