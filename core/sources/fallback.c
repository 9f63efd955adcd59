// SPDX-License-Identifier: GPL-2.0
/* A CPU that cannot have its cycle counter uses the timer, and tries again. */

#include "clock.h"
#include "fallback.h"
#include "kick.h"
#include "log.h"
#include "rate.h"
#include "sleep.h"
#include "thread.h"

#define RETRY_NS		(2ULL * NSEC_PER_SEC)
#define BOOT_RETRY_NS		(50 * NSEC_PER_MSEC)
#define RELEASE_RETRY_US	50000
#define MAX_RETRY_DOUBLINGS	5U

struct fallback {
	bool wanted;		/* written by its CPU, and the rest by its thread */
	bool made;		/* it has a counter, which worked when that last looked */
	enum nw_fault fault;
	unsigned int failures;	/* how many tries in a row got a counter that never overflows */
	u64 retry_ns;		/* zero for never */
};

static DEFINE_PER_CPU(struct fallback, fallbacks);

enum nw_fault nw_fault_of(unsigned int cpu)
{
	return READ_ONCE(per_cpu(fallbacks, cpu).fault);
}

const struct nw_fault_words nw_fault_words[] = {
	[NW_FAULT_NONE] = { "none" },
	[NW_FAULT_NO_PERF] = { "no-perf",
		"this kernel lacks CONFIG_PERF_EVENTS; using the timer."
	},
	[NW_FAULT_NO_PMU] = { "no-pmu",
		"this machine has no cycle counter; using the timer."
	},
	[NW_FAULT_NOT_NMI] = { "not-nmi",
		"the cycle counter's overflow is not an NMI; using the timer. NMIs need CONFIG_ARM64_PSEUDO_NMI and irqchip.gicv3_pseudo_nmi=1."
	},
	[NW_FAULT_NO_MEMORY] = { "no-memory",
		"no memory for a cycle counter; using the timer until there is."
	},
	[NW_FAULT_POSTPONED] = { "postponed",
		"making a counter could hang on a stuck CPU; using the timer until it recovers."
	},
	[NW_FAULT_BUSY] = { "busy",
		"every PMU counter is taken; using the timer. Free one to get the cycle counter back."
	},
	[NW_FAULT_THROTTLED] = { "throttled",
		"perf throttles the cycle counter; using the timer. Raise kernel.perf_event_max_sample_rate to get it back."
	},
	[NW_FAULT_NO_OVERFLOW] = { "silent",
		"the cycle counter never overflows; using the timer. Check the hypervisor's PMU."
	},
	[NW_FAULT_STOPPED] = { "stopped",
		"the cycle counter has stopped overflowing; using the timer until it works again. Look for firmware, a hypervisor or a tool that resets the PMU."
	},
};

static u64 retry_time_ns(enum nw_fault fault, unsigned int failures)
{
	switch (fault) {
	case NW_FAULT_NO_MEMORY:
	case NW_FAULT_POSTPONED:
	case NW_FAULT_BUSY:
	case NW_FAULT_THROTTLED:
	case NW_FAULT_STOPPED:
		return nw_now() + RETRY_NS;
	case NW_FAULT_NO_OVERFLOW:
		/* Each such try costs a tenth of a second. */
		return nw_now() + (RETRY_NS << min(failures, MAX_RETRY_DOUBLINGS));
	default:
		return 0;
	}
}

static bool retry_is_due(const struct fallback *fallback, u64 now)
{
	u64 retry_ns = READ_ONCE(fallback->retry_ns);

	return retry_ns && now >= retry_ns;
}

enum nw_counter_state nw_want_counter(bool wanted)
{
	struct fallback *own = this_cpu_ptr(&fallbacks);
	/* Pairs with the release in try_counter(). */
	bool made = smp_load_acquire(&own->made), failed = READ_ONCE(own->fault);

	WRITE_ONCE(own->wanted, wanted);
	if (wanted && made && !nw_cycles_fault())
		return NW_COUNTER_WORKS;
	if (!made && wanted == failed)
		return NW_COUNTER_NONE;
	nw_queue_counter_work();
	return NW_COUNTER_CHANGING;
}

void nw_check_counter(u64 now)
{
	if (nw_own_rates()->source != NW_SOURCE_CYCLES) {
		if (retry_is_due(this_cpu_ptr(&fallbacks), now))
			nw_queue_counter_work();
	} else if (nw_cycles_check(now)) {
		nw_kick(smp_processor_id());
	}
}

static void try_counter(struct fallback *its, unsigned int cpu)
{
	bool booting = system_state < SYSTEM_RUNNING;
	enum nw_fault fault;

	if (its->fault && !retry_is_due(its, nw_now()))
		return;
	WRITE_ONCE(its->retry_ns, 0);
	fault = nw_cycles_start(cpu);
	WRITE_ONCE(its->retry_ns, retry_time_ns(fault, its->failures));
	its->failures = fault == NW_FAULT_NO_OVERFLOW ? its->failures + 1 : 0;
	if (its->retry_ns && fault != its->fault)
		nw_log_ratelimited(KERN_WARNING, "cpu %u: degraded: %s", cpu,
				   nw_fault_words[fault].text);
	/* Built in, we start before the PMU's driver, and perf announces no new PMU. */
	if (fault == NW_FAULT_NO_PMU && booting)
		WRITE_ONCE(its->retry_ns, nw_now() + BOOT_RETRY_NS);
	WRITE_ONCE(its->fault, fault);
	/* Pairs with the acquire in nw_want_counter(). */
	smp_store_release(&its->made, !fault);
}

void nw_drop_counter(unsigned int cpu)
{
	struct fallback *its = per_cpu_ptr(&fallbacks, cpu);

	nw_cycles_stop(cpu);
	WRITE_ONCE(its->made, false);
	WRITE_ONCE(its->fault, NW_FAULT_NONE);
	WRITE_ONCE(its->retry_ns, 0);
}

void nw_tend_counter(unsigned int cpu)
{
	struct fallback *its = per_cpu_ptr(&fallbacks, cpu);

	/* A counter that cannot be released yet is kept, and may be wanted again meanwhile. */
	while (its->made && !READ_ONCE(its->wanted) && !nw_cycles_can_change(cpu))
		nw_sleep_us(RELEASE_RETRY_US, 2 * RELEASE_RETRY_US);
	if (READ_ONCE(its->wanted))
		try_counter(its, cpu);
	else
		nw_drop_counter(cpu);
	nw_kick(cpu);
}
