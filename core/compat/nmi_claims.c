// SPDX-License-Identifier: GPL-2.0
/*
 * x86: what the kernel's other handlers make of each NMI, told by the nmi_handler tracepoint.
 *
 * AMD's PMU can raise its NMI after the overflow has been dealt with. So its driver claims every
 * NMI for 100 ms after an overflow, which with our counter running is always. On CPU 0, where
 * NMIs from outside arrive, this picks out the claims that have no other reason.
 */
#include <linux/tracepoint.h>
#include <asm/hardirq.h>

#include "clock.h"
#include "compat/nmi_claims.h"

#define AMD_WINDOW_NS	(100 * NSEC_PER_MSEC)
/* A stopped counter's last NMI comes within microseconds. */
#define LATE_NS		NSEC_PER_MSEC
/*
 * Some virtual PMUs echo an overflow with a second NMI this soon. But a recording leaves a tenth of
 * all time that close to one. So such NMIs are echoes only if they are common: each that we let
 * through uses up some overflows that had none, and those can be saved up for a few in a row.
 * Whatever arrives during the handler comes that soon too, so one after a slow handler uses fewer.
 */
#define ECHO_NS		(100 * NSEC_PER_USEC)
#define CLEAN_PER_NMI	64
#define LEAST_PER_NMI	2U	/* more than its own overflow has saved */
#define MAX_CLEAN	(8 * CLEAN_PER_NMI)

/* Only its CPU's NMIs touch it. */
struct tally {
	struct nw_claims claims;
	unsigned int made_in;	/* the number of the NMI that the earlier claims are on */
	unsigned int taken_in;	/* and of that in which they were last taken */
};

static DEFINE_PER_CPU(struct tally, tallies);

/* Only CPU 0 touches it, in NMIs or with interrupts off. */
static struct {
	void *handler;		/* the driver's */
	bool overflowed;	/* our counter, since the last handler returned */
	bool reading;		/* it is being read */
	unsigned int clean;	/* how many overflows without an echo are saved up */
	unsigned int count;	/* of the PMU's interrupts, then */
	u64 overflow_ns;
	u64 handler_ns;		/* how long that overflow took */
	u64 founded_until_ns;	/* the driver would claim NMIs until then without our counter too */
} amd;

static struct tracepoint *tracepoint;
bool nw_claims_on_amd __read_mostly;
DEFINE_PER_CPU(unsigned int, nw_overflowed_in);

/* An NMI can have gone by before our handler was there. */
static struct tally *own_tally(void)
{
	struct tally *tally = this_cpu_ptr(&tallies);
	unsigned int number = this_cpu_read(nw_irq_stat_nmi);

	if (tally->made_in != number) {
		tally->made_in = number;
		tally->claims.earlier = 0;
		tally->claims.baseless = 0;
	}
	return tally;
}

void nw_note_amd_overflow(void)
{
	if (!smp_processor_id())
		amd.overflowed = true;
}

void nw_note_counter_read(bool reading)
{
	if (nw_claims_on_amd && !smp_processor_id())
		WRITE_ONCE(amd.reading, reading);
}

void nw_note_counter_stop(void)
{
	if (nw_claims_on_amd && !smp_processor_id())
		amd.founded_until_ns = max(amd.founded_until_ns, nw_now() + LATE_NS);
}

static bool is_echo(void)
{
	unsigned int cost = CLEAN_PER_NMI / (1 + amd.handler_ns / ECHO_NS);
	bool common = amd.clean < CLEAN_PER_NMI;

	amd.clean -= min(amd.clean, max(cost, LEAST_PER_NMI));
	return common;
}

static bool is_baseless(void *handler, s64 ns, int handled)
{
	unsigned int count = this_cpu_read(nw_irq_stat_perf);
	bool real = count != amd.count, ours = amd.overflowed || (real && READ_ONCE(amd.reading));
	u64 now = nw_now();

	amd.count = count;
	amd.overflowed = false;
	if (ours) {
		amd.handler = handler;
		amd.overflow_ns = now;
		amd.handler_ns = ns;
		amd.clean += amd.clean < MAX_CLEAN;
	}
	if (real && (!ours || handled > 1))
		amd.founded_until_ns = now + AMD_WINDOW_NS;
	if (real || ours || handler != amd.handler || now < amd.founded_until_ns)
		return false;
	return now > amd.overflow_ns + ECHO_NS || !is_echo();
}

static noinline void add_claim(struct tally *tally, void *handler, s64 ns, int handled)
{
	if (tally->claims.earlier && nw_claimed_for_overflow()) {
		tally->claims.shared = handled;
		tally->claims.shared_ns = nw_now();
	}
	if (nw_claims_on_amd && !smp_processor_id() && is_baseless(handler, ns, handled))
		tally->claims.baseless += handled;
	else if (tally->taken_in == tally->made_in)
		tally->claims.later += handled;
	else
		tally->claims.earlier += handled;
}

static void after_handler(void *ours, void *handler, s64 ns, int handled)
{
	struct tally *tally;

	if (handled <= 0 || handler == ours)
		return;
	tally = own_tally();
	/* Each sample makes a first claim, which is spared the call. */
	if (!tally->claims.earlier && !nw_claims_on_amd && tally->taken_in != tally->made_in)
		tally->claims.earlier = handled;
	else
		add_claim(tally, handler, ns, handled);
}

struct nw_claims nw_take_claims(void)
{
	struct tally *tally = own_tally();
	struct nw_claims claims = tally->claims;

	claims.overflowed = nw_claimed_for_overflow();
	tally->claims.later = 0;
	tally->claims.shared = 0;
	tally->taken_in = tally->made_in;
	return claims;
}

static void find(struct tracepoint *each, void *unused)
{
	if (!strcmp(each->name, "nmi_handler"))
		tracepoint = each;
}

static void *our_handler;

int nw_claims_setup(void *ours, bool on_amd)
{
	nw_claims_on_amd = on_amd;
	our_handler = ours;
	for_each_kernel_tracepoint(find, NULL);
	return tracepoint ? tracepoint_probe_register(tracepoint, after_handler, ours) : -ENOENT;
}

void nw_claims_shutdown(void)
{
	tracepoint_probe_unregister(tracepoint, after_handler, our_handler);
	/* It is only called in NMIs. */
	synchronize_rcu();
}
