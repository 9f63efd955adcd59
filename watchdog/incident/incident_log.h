/* SPDX-License-Identifier: GPL-2.0 */
/* Past incidents, in fixed memory. But for the setup, all of it is for any context. */
#ifndef NW_INCIDENT_LOG_H
#define NW_INCIDENT_LOG_H

#include "finding.h"

/* The first also has hogs and hung tasks. No flood in one log can clear another. */
enum nw_which_log { NW_LOCKUP_LOG, NW_STALL_LOG, NW_NOSCHED_LOG, NW_LOGS };

/* The lockups' has the first of each cause, and apart from them the latest repeats. */
#define NW_FIRST_SLOTS	16
#define NW_REPEAT_SLOTS	16
#define NW_STALL_SLOTS	64
#define NW_NOSCHED_SLOTS 32
#define NW_SLOTS	(NW_FIRST_SLOTS + NW_REPEAT_SLOTS + NW_STALL_SLOTS + NW_NOSCHED_SLOTS)

struct nw_entry {
	u64 id;		/* rises with each; never zero */
	bool ended;	/* it is over, and its length final */
	u32 revision;	/* how often its finding was replaced */
	struct nw_finding finding;	/* of no length if nobody looked at other CPUs */
	struct nw_incident incident;
	struct nw_profile profile;
};

/* Tells whether a verdict has changed. The id is zero for an entry that has none. */
struct nw_entry_mark {
	u64 id;
	u32 revision;
	bool ended;
};

int nw_incident_log_setup(void);

/* These return the id, or zero if the incident had to be dropped. Here @finding may be NULL. */
u64 nw_incident_log_add(const struct nw_incident *incident, const struct nw_profile *profile,
			const struct nw_finding *finding, bool ended);

/* The same for a lockup, a hog or a hung task. */
u64 nw_incident_log_add_lockup(const struct nw_incident *incident, const struct nw_profile *profile,
			       const struct nw_finding *finding);

void nw_incident_log_update(u64 id, const struct nw_length *length, bool ended);

/* Returns whether the incident was still there. */
bool nw_incident_log_revise(u64 id, const struct nw_finding *finding);

/* These return false if there is no such incident, or if it is being written. */
bool nw_incident_log_read(unsigned int slot, struct nw_entry *entry);
bool nw_incident_log_find(u64 id, struct nw_entry *entry);

/* This moves on after each write to an entry with a verdict. A mark is read as it changes. */
int nw_incident_log_changes(void);
struct nw_entry_mark nw_incident_log_mark(unsigned int slot);

/* How many incidents were stored there, and are not any more. */
u64 nw_incident_log_dropped(enum nw_which_log log);

#endif
