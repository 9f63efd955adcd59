/* SPDX-License-Identifier: GPL-2.0 */
/* The latest incidents, in fixed memory. But for the setup, all of it is for any context. */
#ifndef NW_INCIDENT_LOG_H
#define NW_INCIDENT_LOG_H

#include "incident.h"

/* Lockups and hogs have a ring of their own, which no flood of stalls can clear. */
enum nw_which_log { NW_LOCKUP_LOG, NW_STALL_LOG, NW_LOGS };

#define NW_LOCKUP_SLOTS	16
#define NW_STALL_SLOTS	64
#define NW_SLOTS	(NW_LOCKUP_SLOTS + NW_STALL_SLOTS)

struct nw_entry {
	u64 id;		/* rises with each; never zero */
	bool ended;	/* it is over, and its length final */
	u64 culprit;	/* the function that is likely to blame, on any CPU; 0 if nobody looked */
	struct nw_incident incident;
	struct nw_profile profile;
};

int nw_incident_log_setup(void);

/* @profile may be NULL. Returns the id, or zero if the incident had to be dropped. */
u64 nw_incident_log_add(const struct nw_incident *incident, const struct nw_profile *profile,
			u64 culprit, bool ended);
void nw_incident_log_update(u64 id, const struct nw_length *length, bool ended);

/* These return false if there is no such incident, or if it is being written. */
bool nw_incident_log_read(unsigned int slot, struct nw_entry *entry);
bool nw_incident_log_find(u64 id, struct nw_entry *entry);

/* How many incidents were stored there, and are not any more. */
u64 nw_incident_log_dropped(enum nw_which_log log);

#endif
