// SPDX-License-Identifier: GPL-2.0
/* Two rings of incidents that any context can write: nobody waits for anybody. */
#include <linux/atomic.h>
#include <linux/slab.h>

#include "incident_log.h"

#define READ_TRIES 100

/**
 * struct slot - room for one incident
 * @seq: odd while a writer, who made it so, has @entry
 * @entry: has id zero until it is first written
 */
struct slot {
	atomic_t seq;
	struct nw_entry entry;
};

static struct slot *slots;
static atomic64_t last_id;
static atomic64_t stored[NW_SHELVES];
static atomic64_t dropped[NW_SHELVES];

static bool begin_write(struct slot *slot)
{
	int seq = atomic_read(&slot->seq);

	return !(seq & 1) && atomic_try_cmpxchg(&slot->seq, &seq, seq + 1);
}

static void end_write(struct slot *slot)
{
	/* Pairs with the acquires below. */
	atomic_inc_return_release(&slot->seq);
}

u64 nw_archive(const struct nw_incident *incident, const struct nw_tally *tally, u64 culprit,
	       bool ended)
{
	bool lockup = incident->kind == NW_KIND_LOCKUP || incident->kind == NW_KIND_HOG;
	enum nw_shelf shelf = lockup ? NW_SHELF_LOCKUPS : NW_SHELF_STALLS;
	u64 turn = atomic64_fetch_inc(&stored[shelf]), id;
	struct slot *slot = slots + (lockup ? turn % NW_LOCKUP_SLOTS :
					      NW_LOCKUP_SLOTS + turn % NW_STALL_SLOTS);

	if (!begin_write(slot)) {
		atomic64_inc(&dropped[shelf]);
		return 0;
	}
	if (slot->entry.id)
		atomic64_inc(&dropped[shelf]);
	id = atomic64_inc_return(&last_id);
	WRITE_ONCE(slot->entry.id, id);
	slot->entry.ended = ended;
	slot->entry.culprit = culprit;
	slot->entry.incident = *incident;
	if (tally)
		slot->entry.tally = *tally;
	else
		nw_tally_clear(&slot->entry.tally);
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

void nw_archive_update(u64 id, const struct nw_witness *length, bool ended)
{
	struct slot *slot = slot_with(id);

	/* Any other writer is replacing it. */
	if (!slot || !begin_write(slot))
		return;
	if (slot->entry.id == id) {
		slot->entry.incident.witness = *length;
		slot->entry.ended = ended;
	}
	end_write(slot);
}

static bool is_unchanged(const struct slot *slot, int seq)
{
	/* Pairs with the cmpxchg in begin_write(). */
	smp_rmb();
	return !(seq & 1) && atomic_read(&slot->seq) == seq;
}

bool nw_archive_fetch(u64 id, struct nw_case *c)
{
	const struct slot *slot = slot_with(id);
	int seq;

	if (!slot)
		return false;
	seq = atomic_read_acquire(&slot->seq);
	/* A torn copy is caught below. */
	data_race(c->incident = slot->entry.incident);
	data_race(c->tally = slot->entry.tally);	/* likewise */
	return READ_ONCE(slot->entry.id) == id && is_unchanged(slot, seq);
}

bool nw_archive_read(unsigned int slot, struct nw_entry *entry)
{
	for (int try = 0; try < READ_TRIES; try++) {
		int seq = atomic_read_acquire(&slots[slot].seq);

		/* A torn copy is caught below. */
		data_race(*entry = slots[slot].entry);
		if (is_unchanged(&slots[slot], seq))
			return entry->id;
	}
	return false;
}

u64 nw_archive_dropped(enum nw_shelf shelf)
{
	return atomic64_read(&dropped[shelf]);
}

int nw_archive_setup(void)
{
	slots = kvcalloc(NW_SLOTS, sizeof(*slots), GFP_KERNEL);
	return slots ? 0 : -ENOMEM;
}

void nw_archive_shutdown(void)
{
	kvfree(slots);
}
