/* SPDX-License-Identifier: GPL-2.0 */
/* The clients of the core: the watchdog and the sampler. */
#ifndef NW_CLIENT_H
#define NW_CLIENT_H

#include "rate.h"

struct nw_pulse;
struct pt_regs;

/* A row of /proc/nmiwatch/status, as far as the clients fill it in. */
struct nw_status_row {
	enum nw_row_state {
		NW_ROW_OFF, NW_ROW_PENDING, NW_ROW_WATCHING, NW_ROW_DEGRADED, NW_ROW_STALLED
	} state;
	const char *reason;	/* why it is not watching */
	bool exempt;		/* it is not meant to be watched */
	bool sees_touches;	/* touch_nmi_watchdog() is honoured */
	u64 lockups, stalls;	/* since the module was loaded */
};

/**
 * struct nw_client - the watchdog or the sampler; all but @demand and @pulse may be NULL
 * @demand: lower the fields to what this CPU should do. Under the pulse lock.
 * @pulse: NMI or hard interrupt, under the pulse lock, on the CPU that was looked at
 * @beat: this CPU's heartbeat ran or was stopped. Interrupts are off.
 * @overdue: the heartbeat of @cpu is overdue. Hard interrupt, on a buddy.
 *	Returns how soon to be called again, or zero for no sooner than usual.
 * @outside_nmi: an NMI that no handler has claimed, before the kernel acts on it
 * @work: after nw_queue_work(), in that CPU's thread, which may be on another. May sleep.
 * @stop: after this CPU's last pulse, as it goes offline or the core stops.
 *	On that CPU, with interrupts off.
 * @describe: fill in the row for @cpu. Any CPU; must not wait for @cpu.
 */
struct nw_client {
	void (*demand)(struct nw_demand *demand);
	void (*pulse)(const struct nw_pulse *pulse);
	void (*beat)(void);
	u64 (*overdue)(unsigned int cpu, u64 now);
	void (*outside_nmi)(struct pt_regs *regs);
	void (*work)(void);
	void (*stop)(void);
	void (*describe)(unsigned int cpu, struct nw_status_row *row);
};

extern const struct nw_client *nw_clients[];

#define nw_for_each_client(client) \
	for (const struct nw_client **next_ = nw_clients, *client; \
	     (client = READ_ONCE(*next_)); next_++)

/* From the module's init, for good. Pulses may be running. */
void nw_add_client(const struct nw_client *client);

#endif
