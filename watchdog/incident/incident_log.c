// SPDX-License-Identifier: GPL-2.0
/*
 * Two rings of incidents that any context can write. Nobody waits for anybody: a writer that
 * finds its slot busy drops the incident, and a reader checks that the slot did not change.
 */
#include <linux/atomic.h>

#include "incident_log.h"
#include "memory.h"

#define READ_TRIES 100

struct slot {
	atomic_t seq;		/* odd while a writer, who made it so, has @entry */
	struct nw_entry entry;	/* has id zero until it is first written */
};

static struct slot *slots;
static atomic64_t last_id;
static atomic64_t stored[NW_LOGS];
static atomic64_t dropped[NW_LOGS];

static bool begin_write(struct slot *slot)
{
	int seq = atomic_read(&slot->seq);

	/* Fully ordered; pairs with the smp_rmb() in nw_incident_log_read(). */
	return !(seq & 1) && atomic_try_cmpxchg(&slot->seq, &seq, seq + 1);
}

static void end_write(struct slot *slot)
{
	/* Pairs with the acquire in nw_incident_log_read(). */
	atomic_inc_return_release(&slot->seq);
}

u64 nw_incident_log_add(const struct nw_incident *incident, const struct nw_profile *profile,
			u64 culprit, bool ended)
{
	bool lockup = nw_is_lockup(incident) || incident->kind == NW_KIND_HOG;
	enum nw_which_log log = lockup ? NW_LOCKUP_LOG : NW_STALL_LOG;
	u64 turn = atomic64_fetch_inc(&stored[log]), id;
	struct slot *slot = slots + (lockup ? turn % NW_LOCKUP_SLOTS :
					      NW_LOCKUP_SLOTS + turn % NW_STALL_SLOTS);

	if (!begin_write(slot)) {
		atomic64_inc(&dropped[log]);
		return 0;
	}
	if (slot->entry.id)
		atomic64_inc(&dropped[log]);
	id = atomic64_inc_return(&last_id);
	WRITE_ONCE(slot->entry.id, id);
	slot->entry.ended = ended;
	slot->entry.culprit = culprit;
	slot->entry.incident = *incident;
	if (profile)
		slot->entry.profile = *profile;
	else
		nw_profile_clear(&slot->entry.profile);
	end_write(slot);
	return id;
}

static struct slot *slot_with(u64 id)
{
	for (struct slot *slot = slots; id && slot < slots + NW_SLOTS; slot++) {
		if (READ_ONCE(slot->entry.id) == id)
			return slot;
	}
	return NULL;
}

void nw_incident_log_update(u64 id, const struct nw_length *length, bool ended)
{
	struct slot *slot = slot_with(id);

	/* Any other writer is replacing it. */
	if (!slot || !begin_write(slot))
		return;
	if (slot->entry.id == id) {
		slot->entry.incident.length = *length;
		slot->entry.ended = ended;
	}
	end_write(slot);
}

bool nw_incident_log_read(unsigned int slot, struct nw_entry *entry)
{
	for (int try = 0; try < READ_TRIES; try++) {
		/* Pairs with the release in end_write(). */
		int seq = atomic_read_acquire(&slots[slot].seq);

		/* A torn copy is caught below. */
		data_race(*entry = slots[slot].entry);
		/* Pairs with the cmpxchg in begin_write(). */
		smp_rmb();
		if (!(seq & 1) && atomic_read(&slots[slot].seq) == seq)
			return entry->id;
	}
	return false;
}

bool nw_incident_log_find(u64 id, struct nw_entry *entry)
{
	const struct slot *slot = slot_with(id);

	return slot && nw_incident_log_read(slot - slots, entry) && entry->id == id;
}

u64 nw_incident_log_dropped(enum nw_which_log log)
{
	return atomic64_read(&dropped[log]);
}

int nw_incident_log_setup(void)
{
	slots = nw_alloc(NW_SLOTS * sizeof(*slots));
	return slots ? 0 : -ENOMEM;
}
