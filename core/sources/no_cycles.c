// SPDX-License-Identifier: GPL-2.0
/* Stands in for the files that need perf events, in a kernel without them. */
#include "core/cpu.h"

bool nw_counters_wanted;

void nw_use_raw_event(u64 config) { }
void nw_cycles_set_period(struct nw_cpu *c) { }
void nw_cycles_check(struct nw_cpu *c, u64 now) { }
void nw_abandon_counter(void) { }
void nw_perf_limit_setup(void) { }
void nw_perf_limit_shutdown(void) { }

u64 nw_own_lag_ns(void)
{
	return 0;
}

u64 nw_idle_sample(struct nw_cpu *c, struct pt_regs *regs, u64 now)
{
	return U64_MAX;
}

bool nw_cycles_start(struct nw_cpu *c)
{
	WRITE_ONCE(c->cycles.fault, NW_FAULT_NO_PERF);
	return false;
}

void nw_cycles_stop(struct nw_cpu *c)
{
	WRITE_ONCE(c->cycles.fault, NW_FAULT_NONE);
}

bool nw_cycles_need_attention(const struct nw_cpu *c, u64 now)
{
	return false;
}

void nw_counters_setup(void) { }
void nw_counters_shutdown(void) { }
void nw_counters_refresh(void) { }
void nw_counters_settle(void) { }
void nw_counters_read(struct nw_reading *reading) { }

int nw_counters_choose(struct nw_counter_set *set, const struct nmiwatch_counter *what,
		       unsigned int count, unsigned int *refused)
{
	*refused = 0;
	return count ? -ENOENT : 0;
}
