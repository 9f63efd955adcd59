// SPDX-License-Identifier: GPL-2.0
/* Code that says "this is fine", by touch_nmi_watchdog() or by our own calls. */
#include <linux/export.h>
#include <linux/nmiwatch.h>

#include "clock.h"
#include "compat/touch.h"
#include "excuse.h"

/* Each CPU writes its own. A buddy reads them. */
static DEFINE_PER_CPU(unsigned int, ended_sections);
static DEFINE_PER_CPU(unsigned int, open_sections);
static DEFINE_PER_CPU(u64, ended_ns);

void nmiwatch_excuse_begin(void)
{
	preempt_disable();
	this_cpu_inc(open_sections);
}
EXPORT_SYMBOL_GPL(nmiwatch_excuse_begin);

void nmiwatch_excuse_end(void)
{
	this_cpu_write(ended_ns, nw_now());
	this_cpu_inc(ended_sections);
	this_cpu_dec(open_sections);
	preempt_enable();
}
EXPORT_SYMBOL_GPL(nmiwatch_excuse_end);

bool nw_was_excused(unsigned int cpu, unsigned int *cursor)
{
	unsigned int last = *cursor;

	*cursor = nw_touches(cpu) + READ_ONCE(per_cpu(ended_sections, cpu));
	return *cursor != last || READ_ONCE(per_cpu(open_sections, cpu));
}

u64 nw_since_excuse_ns(u64 now)
{
	u64 last_ns = max_t(u64, nw_touch_ns(), this_cpu_read(ended_ns));

	return this_cpu_read(open_sections) ? 0 : now - min(now, last_ns);
}
