// SPDX-License-Identifier: GPL-2.0
/* /proc/nmiwatch/histogram: how long each CPU's stalls and lockups were. */
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "watchdog/watchdog.h"

#define FIRST_BOUND_MS 8U

void nw_count_stall(struct nw_watch *watch, u64 length_ns)
{
	unsigned int i = 0;

	while (i < NW_HISTOGRAM_LEN - 1 && length_ns > (u64)(FIRST_BOUND_MS << i) * NSEC_PER_MSEC)
		i++;
	WRITE_ONCE(watch->histogram[i], watch->histogram[i] + 1);
	WRITE_ONCE(watch->stalled_ns, watch->stalled_ns + length_ns);
}

static int show_histogram(struct seq_file *seq, void *unused)
{
	unsigned int cpu;

	seq_printf(seq, "%-4s %12s", "cpu", "total_us");
	for (int i = 0; i < NW_HISTOGRAM_LEN - 1; i++)
		seq_printf(seq, " %6u", FIRST_BOUND_MS << i);
	seq_printf(seq, " %6s\n", "inf");

	for_each_present_cpu(cpu) {
		const struct nw_watch *watch = nw_watch(cpu);

		seq_printf(seq, "%-4u %12llu", cpu, READ_ONCE(watch->stalled_ns) / NSEC_PER_USEC);
		for (int i = 0; i < NW_HISTOGRAM_LEN; i++)
			seq_printf(seq, " %6llu", READ_ONCE(watch->histogram[i]));
		seq_putc(seq, '\n');
	}
	return 0;
}

int nw_histogram_publish(void)
{
	return proc_create_single("nmiwatch/histogram", 0444, NULL, show_histogram) ? 0 : -ENOMEM;
}
