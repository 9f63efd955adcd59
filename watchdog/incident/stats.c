// SPDX-License-Identifier: GPL-2.0
/* How many incidents each CPU has had, and in /proc/nmiwatch/histogram how long they were. */
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "memory.h"
#include "pulse_lock.h"
#include "stats.h"

#define FIRST_BOUND_MS 8U

static struct nw_stats __percpu *all_stats;

const struct nw_stats *nw_stats(unsigned int cpu)
{
	return per_cpu_ptr(all_stats, cpu);
}

void nw_count_lockup(unsigned int cpu)
{
	struct nw_stats *stats = per_cpu_ptr(all_stats, cpu);

	WRITE_ONCE(stats->lockups, stats->lockups + 1);
}

void nw_count_announced(unsigned int cpu, enum nw_kind kind)
{
	struct nw_stats *stats = per_cpu_ptr(all_stats, cpu);

	WRITE_ONCE(stats->announced[kind], stats->announced[kind] + 1);
}

void nw_count_stall(unsigned int cpu, u64 length_ns, bool lockup)
{
	struct nw_stats *stats = per_cpu_ptr(all_stats, cpu);
	unsigned int i = 0;

	nw_assert_pulse_locked();
	WRITE_ONCE(stats->stalls, stats->stalls + !lockup);
	while (i < NW_HISTOGRAM_LEN - 1 && length_ns > (u64)(FIRST_BOUND_MS << i) * NSEC_PER_MSEC)
		i++;
	WRITE_ONCE(stats->histogram[i], stats->histogram[i] + 1);
	WRITE_ONCE(stats->stalled_ns, stats->stalled_ns + length_ns);
}

void nw_count_nosched(unsigned int cpu, u64 length_ns)
{
	struct nw_stats *stats = per_cpu_ptr(all_stats, cpu);

	nw_assert_pulse_locked();
	WRITE_ONCE(stats->nosched_ns, stats->nosched_ns + length_ns);
}

static int show_histogram(struct seq_file *seq, void *unused)
{
	unsigned int cpu;

	seq_printf(seq, "%-4s %12s", "cpu", "total_us");
	for (int i = 0; i < NW_HISTOGRAM_LEN - 1; i++)
		seq_printf(seq, " %6u", FIRST_BOUND_MS << i);
	seq_printf(seq, " %6s\n", "inf");

	for_each_present_cpu(cpu) {
		const struct nw_stats *stats = nw_stats(cpu);

		seq_printf(seq, "%-4u %12llu", cpu, READ_ONCE(stats->stalled_ns) / NSEC_PER_USEC);
		for (int i = 0; i < NW_HISTOGRAM_LEN; i++)
			seq_printf(seq, " %6llu", READ_ONCE(stats->histogram[i]));
		seq_putc(seq, '\n');
	}
	return 0;
}

int nw_stats_setup(void)
{
	all_stats = nw_alloc_percpu(struct nw_stats);
	return all_stats ? 0 : -ENOMEM;
}

int nw_stats_publish(void)
{
	return proc_create_single("nmiwatch/histogram", 0444, NULL, show_histogram) ? 0 : -ENOMEM;
}
