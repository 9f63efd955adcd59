/* SPDX-License-Identifier: GPL-2.0 */
/* The latest incidents, in fixed memory. */
#ifndef NW_ARCHIVE_H
#define NW_ARCHIVE_H

#include "incident.h"

/* Lockups and hogs have a shelf of their own, which no flood of stalls can clear. */
enum nw_shelf { NW_SHELF_LOCKUPS, NW_SHELF_STALLS, NW_SHELVES };

#define NW_LOCKUP_SLOTS	16
#define NW_STALL_SLOTS	64
#define NW_SLOTS	(NW_LOCKUP_SLOTS + NW_STALL_SLOTS)

/**
 * struct nw_entry - one incident
 * @id: rises with each; never zero
 * @ended: it is over, and its length final
 * @culprit: the function that is likely to blame, on any CPU; zero if nobody looked
 * @incident: when and where
 * @tally: its stacks
 */
struct nw_entry {
	u64 id;
	bool ended;
	u64 culprit;
	struct nw_incident incident;
	struct nw_tally tally;
};

/* archive.c. Context: Any, but for the first two, which may sleep. */
int nw_archive_setup(void);
void nw_archive_shutdown(void);

/* @tally may be NULL. Returns the id, or zero if the incident had to be dropped. */
u64 nw_archive(const struct nw_incident *incident, const struct nw_tally *tally, u64 culprit,
	       bool ended);
void nw_archive_update(u64 id, const struct nw_witness *length, bool ended);

/* These return false if there is no such incident, or if it is being written. */
bool nw_archive_fetch(u64 id, struct nw_case *c);
bool nw_archive_read(unsigned int slot, struct nw_entry *entry);

/* How many incidents were stored there, and are not any more. */
u64 nw_archive_dropped(enum nw_shelf shelf);

/* incidents.c. Context: May sleep. Setup and shutdown include the archive's. */
int nw_incidents_setup(void);
int nw_incidents_publish(void);
void nw_incidents_shutdown(void);

#endif
