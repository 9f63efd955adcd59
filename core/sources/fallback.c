// SPDX-License-Identifier: GPL-2.0
/* A CPU that cannot have its cycle counter uses the timer, and tries again. */
#include "clock.h"
#include "fallback.h"
#include "log.h"

#define RETRY_NS		(2ULL * NSEC_PER_SEC)
#define BOOT_RETRY_NS		(50 * NSEC_PER_MSEC)
#define MAX_RETRY_DOUBLINGS	5U

/* Its own CPU writes it, under its mutex in ../hotplug.c. */
struct fallback {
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

bool nw_retry_is_due(u64 now)
{
	u64 retry_ns = READ_ONCE(this_cpu_ptr(&fallbacks)->retry_ns);

	return retry_ns && now >= retry_ns;
}

bool nw_try_counter(void)
{
	struct fallback *own = this_cpu_ptr(&fallbacks);
	bool booting = system_state < SYSTEM_RUNNING;
	enum nw_fault fault;

	if (own->fault && !nw_retry_is_due(nw_now()))
		return false;

	WRITE_ONCE(own->retry_ns, 0);
	fault = nw_cycles_start();
	WRITE_ONCE(own->retry_ns, retry_time_ns(fault, own->failures));
	own->failures = fault == NW_FAULT_NO_OVERFLOW ? own->failures + 1 : 0;
	if (own->retry_ns && fault != own->fault)
		nw_log_ratelimited(KERN_WARNING, "cpu %u: degraded: %s", smp_processor_id(),
				   nw_fault_words[fault].text);
	/* Built in, we start before the PMU's driver, and perf announces no new PMU. */
	if (fault == NW_FAULT_NO_PMU && booting)
		WRITE_ONCE(own->retry_ns, nw_now() + BOOT_RETRY_NS);
	WRITE_ONCE(own->fault, fault);
	return !fault;
}

void nw_drop_counter(void)
{
	struct fallback *own = this_cpu_ptr(&fallbacks);

	nw_cycles_stop();
	WRITE_ONCE(own->fault, NW_FAULT_NONE);
	WRITE_ONCE(own->retry_ns, 0);
}
