// SPDX-License-Identifier: GPL-2.0
/* /proc/nmiwatch/status. It reads other CPUs' state and never waits for them. */
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "arch.h"
#include "cpu.h"

#define MAX_REASONS 4

static const char *const state_names[] = {
	[NW_STATE_OFF] = "off",
	[NW_STATE_PENDING] = "pending",
	[NW_STATE_WATCHING] = "watching",
	[NW_STATE_DEGRADED] = "degraded",
	[NW_STATE_STALLED] = "stalled",
};

const char *nw_source_name(enum nw_source source)
{
	static const char *const names[] = {
		[NW_SOURCE_NONE] = "none",
		[NW_SOURCE_CYCLES] = "cycles",
		[NW_SOURCE_TIMER] = "timer",
	};

	return names[source];
}

const char *nw_fault_text(enum nw_fault fault)
{
	static const char *const texts[] = {
		[NW_FAULT_NO_PERF] = "this kernel lacks CONFIG_PERF_EVENTS; using the timer.",
		[NW_FAULT_NO_PMU] = "this machine has no cycle counter; using the timer.",
		[NW_FAULT_NOT_NMI] =
			"the cycle counter's overflow is not an NMI; using the timer. NMIs need CONFIG_ARM64_PSEUDO_NMI and irqchip.gicv3_pseudo_nmi=1.",
		[NW_FAULT_NO_MEMORY] =
			"no memory for a cycle counter; using the timer until there is.",
		[NW_FAULT_POSTPONED] =
			"making a counter could hang on a stuck CPU; using the timer until it recovers.",
		[NW_FAULT_BUSY] =
			"every PMU counter is taken; using the timer. Free one to get the cycle counter back.",
		[NW_FAULT_THROTTLED] =
			"perf throttles the cycle counter; using the timer. Raise kernel.perf_event_max_sample_rate to get it back.",
		[NW_FAULT_SILENT] =
			"the cycle counter never overflows; using the timer. Check the hypervisor's PMU.",
		[NW_FAULT_STOPPED] =
			"the cycle counter has stopped overflowing; using the timer until it works again. Look for firmware, a hypervisor or a tool that resets the PMU.",
	};

	return texts[fault];
}

/* What keeps a watched CPU that runs on the timer from its best. Returns how many things. */
static int timer_shortcomings(const struct nw_cpu *c, bool has_buddy, const char **reasons)
{
	enum nw_fault fault = READ_ONCE(c->cycles.fault);
	unsigned int wish = READ_ONCE(nw_wish);
	int count = 0;

	if (!has_buddy)
		reasons[count++] = "no healthy CPU is left as its buddy: a lockup goes unseen.";
	else if (!nw_arch_can_send_nmi)
		reasons[count++] = "no NMI reaches it, so a lockup is reported with no live stack.";

	/* Where a buddy's NMI does the job, having no PMU is how things should be. */
	if (fault && (count || fault != NW_FAULT_NO_PMU || wish == NW_WISH_CYCLES))
		reasons[count++] = nw_fault_text(fault);
	else if (count && wish == NW_WISH_TIMER)
		reasons[count++] = "source is timer; set it to auto to try the cycle counter.";
	return count;
}

static void show_cpu(struct seq_file *seq, unsigned int cpu)
{
	const struct nw_cpu *c = nw_cpu(cpu);
	bool pending = nw_is_pending(cpu);
	enum nw_source source = nw_source(cpu);
	bool timer = source == NW_SOURCE_TIMER;
	bool has_buddy = nw_has_buddy(cpu, nw_now()) || (timer && nw_takes_nmis(cpu));
	bool covered = READ_ONCE(c->watch_ns) && (!timer || has_buddy);
	const char *reasons[MAX_REASONS];
	/* The watchdog, if there is one, says otherwise. */
	struct nw_row row = { .reason = "nmiwatch was built without CONFIG_NMIWATCH_WATCHDOG." };
	int count = 0;

	for (const struct nw_user *const *user = nw_users; *user; user++) {
		if ((*user)->describe)
			(*user)->describe(cpu, &row);
	}

	if (!READ_ONCE(c->online)) {
		row.state = NW_STATE_OFF;
		row.exempt = true;
		reasons[count++] = "offline.";
	} else if (pending) {
		if (row.state == NW_STATE_STALLED)
			reasons[count++] = row.reason;
		row.state = NW_STATE_PENDING;
		reasons[count++] = "it has yet to apply the latest settings.";
	} else if (row.state != NW_STATE_WATCHING) {
		reasons[count++] = row.reason;
	} else if (timer) {
		count = timer_shortcomings(c, has_buddy, reasons);
		if (count)
			row.state = NW_STATE_DEGRADED;
	}

	seq_printf(seq, "%-4u %-6s %-7s %-8s %-7s %10llu %10llu %7llu %7llu %7s", cpu,
		   nw_source_name(source), nw_takes_nmis(cpu) ? "visible" : "unseen",
		   state_names[row.state], covered ? "yes" : row.exempt ? "exempt" : "no",
		   READ_ONCE(c->pulses), READ_ONCE(c->nmi_pulses), row.lockups, row.stalls,
		   row.sees_touches ? "seen" : "unseen");
	for (int i = 0; i < count; i++)
		seq_printf(seq, " %s", reasons[i]);
	seq_putc(seq, '\n');
}

static int show_status(struct seq_file *seq, void *unused)
{
	unsigned int cpu;

	seq_printf(seq, "%-4s %-6s %-7s %-8s %-7s %10s %10s %7s %7s %7s reason\n", "cpu",
		   "source", "masked", "state", "covered", "pulses", "nmis", "lockups", "stalls",
		   "touches");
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
