// SPDX-License-Identifier: GPL-2.0
/* /proc/nmiwatch/status. It reads other CPUs' state and never waits for them. */
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "client.h"
#include "clock.h"
#include "health.h"
#include "history.h"
#include "kick.h"
#include "sources/deadman.h"
#include "sources/fallback.h"
#include "sources/source.h"
#include "status.h"

static const char *const state_names[] = {
	[NW_ROW_OFF] = "off",
	[NW_ROW_PENDING] = "pending",
	[NW_ROW_WATCHING] = "watching",
	[NW_ROW_DEGRADED] = "degraded",
	[NW_ROW_STALLED] = "stalled",
};

static const char *backstop_name(unsigned int cpu)
{
	if (!READ_ONCE(nw_rates(cpu)->watch_ns) || !nw_has_backstop(cpu))
		return "none";
	return nw_source(cpu) == NW_SOURCE_CYCLES ? "counter" : nw_deadman_name() ?: "counter";
}

static void show_cpu(struct seq_file *seq, unsigned int cpu)
{
	const struct nw_history *history = nw_history_of(cpu);
	bool pending = nw_is_kicked(cpu);
	enum nw_source source = nw_source(cpu);
	bool timer = source == NW_SOURCE_TIMER;
	bool has_buddy = nw_other_is_healthy(cpu, nw_now()) || (timer && nw_takes_nmis(cpu));
	bool covered = READ_ONCE(nw_rates(cpu)->watch_ns) && (!timer || has_buddy);
	const char *reasons[NW_MAX_SHORTCOMINGS];
	/* The watchdog, if there is one, says otherwise. */
	struct nw_status_row row = {
		.reason = "nmiwatch was built without CONFIG_NMIWATCH_WATCHDOG."
	};
	enum nw_fault fault = timer ? nw_fault_of(cpu) : NW_FAULT_NONE;
	int count = 0;

	nw_for_each_client(client) {
		if (client->describe)
			client->describe(cpu, &row);
	}

	if (!nw_is_online(cpu)) {
		row.state = NW_ROW_OFF;
		row.exempt = true;
		reasons[count++] = "offline.";
	} else if (pending) {
		if (row.state == NW_ROW_STALLED)
			reasons[count++] = row.reason;
		row.state = NW_ROW_PENDING;
		reasons[count++] = "it has yet to apply the latest settings.";
	} else if (row.state != NW_ROW_WATCHING) {
		reasons[count++] = row.reason;
	} else if (timer) {
		count = nw_timer_shortcomings(fault, has_buddy, reasons);
		if (count)
			row.state = NW_ROW_DEGRADED;
	}

	seq_printf(seq, "%-4u %-6s %-7s %-8s %-7s %10llu %10llu %7llu %7llu %7s %9s %8s", cpu,
		   nw_source_name(source), nw_takes_nmis(cpu) ? "visible" : "unseen",
		   state_names[row.state], covered ? "yes" : row.exempt ? "exempt" : "no",
		   READ_ONCE(history->pulses), READ_ONCE(history->nmis), row.lockups, row.stalls,
		   row.sees_touches ? "seen" : "unseen", nw_fault_words[fault].name,
		   backstop_name(cpu));
	for (int i = 0; i < count; i++)
		seq_printf(seq, " %s", reasons[i]);
	seq_putc(seq, '\n');
}

static int show_status(struct seq_file *seq, void *unused)
{
	unsigned int cpu;

	seq_printf(seq, "%-4s %-6s %-7s %-8s %-7s %10s %10s %7s %7s %7s %9s %8s reason\n",
		   "cpu", "source", "masked", "state", "covered", "pulses", "nmis", "lockups",
		   "stalls", "touches", "fallback", "backstop");
	for_each_present_cpu(cpu)
		show_cpu(seq, cpu);
	return 0;
}

int nw_status_setup(void)
{
	struct proc_dir_entry *dir = proc_mkdir("nmiwatch", NULL);

	if (!dir)
		return -ENOMEM;
	if (!proc_create_single("status", 0444, dir, show_status)) {
		proc_remove(dir);
		return -ENOMEM;
	}
	return 0;
}

void nw_status_shutdown(void)
{
	remove_proc_subtree("nmiwatch", NULL);
}
