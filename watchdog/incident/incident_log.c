// SPDX-License-Identifier: GPL-2.0
/*
 * The incident log, which any context can write. Nobody waits for anybody: a writer passes over
 * a slot that is busy or drops the incident, and a reader checks that the slot did not change.
 *
 * Stalls go round a ring, noscheds round another, and so do lockups, hogs and hung tasks whose
 * cause is in the log already. The first of each sort for a cause gets a slot that only a new cause
 * can take from it.
 */
#include <linux/atomic.h>

#include "incident_log.h"
#include "memory.h"
#include "symbol.h"

#define READ_TRIES	100
#define WRITE_TRIES	4

enum sort { LOCKUP, HOG, HUNG };

/* What incidents of one cause have in common, as "nmiwatch incidents" groups them. */
struct signature {
	u64 function;			/* the first byte of the culprit, or else of the place */
	enum nw_symptom symptom;	/* with a culprit, NW_SYMPTOM_SPIN for all */
	enum sort sort;
};

struct slot {
	atomic_t seq;		/* odd while a writer, who made it so, has the rest */
	struct nw_entry entry;	/* has id zero until it is first written */
	struct signature signature;	/* for the firsts */
};

struct ring {
	unsigned int start, size;
	atomic64_t turns;
};

/* The firsts, then the rings. */
static struct slot *slots;
static struct ring rings[NW_LOGS] = {
	[NW_LOCKUP_LOG] = { NW_FIRST_SLOTS, NW_REPEAT_SLOTS },
	[NW_STALL_LOG] = { NW_FIRST_SLOTS + NW_REPEAT_SLOTS, NW_STALL_SLOTS },
	[NW_NOSCHED_LOG] = { NW_SLOTS - NW_NOSCHED_SLOTS, NW_NOSCHED_SLOTS },
};

static atomic64_t last_id;
static atomic64_t dropped[NW_LOGS];
static atomic_t changes;

/* Fails if the slot has been taken since it had @seq. */
static bool begin_write(struct slot *slot, int seq)
{
	/* Fully ordered; pairs with the smp_rmb() in nw_incident_log_read(). */
	return !(seq & 1) && atomic_try_cmpxchg(&slot->seq, &seq, seq + 1);
}

static void end_write(struct slot *slot)
{
	/* Pairs with the acquire in nw_incident_log_read() and in take_first(). */
	atomic_inc_return_release(&slot->seq);
}

/* For a write to an entry that has a verdict. */
static void end_change(struct slot *slot)
{
	end_write(slot);
	/* Pairs with the acquire in nw_incident_log_changes(). */
	atomic_inc_return_release(&changes);
}

static struct slot *take_next(struct ring *ring)
{
	u64 turn = atomic64_fetch_inc(&ring->turns);
	struct slot *slot = slots + ring->start + turn % ring->size;

	return begin_write(slot, atomic_read(&slot->seq)) ? slot : NULL;
}

static struct signature signature_of(const struct nw_incident *incident,
				     const struct nw_finding *finding)
{
	enum sort sort = incident->kind == NW_KIND_HUNG ? HUNG : HOG;
	const struct nw_hop *own = finding->chain;

	if (nw_is_lockup(incident))
		sort = LOCKUP;
	if (finding->confidence)
		return (struct signature) {
			nw_function_start(finding->culprit ?: finding->suspects[0].function),
			NW_SYMPTOM_SPIN, sort,
		};
	return (struct signature) { nw_function_start(own->function), own->symptom, sort };
}

static bool has_first(struct signature signature)
{
	for (const struct slot *slot = slots; slot < slots + NW_FIRST_SLOTS; slot++) {
		if (READ_ONCE(slot->entry.id) &&
		    READ_ONCE(slot->signature.sort) == signature.sort &&
		    READ_ONCE(slot->signature.function) == signature.function &&
		    READ_ONCE(slot->signature.symptom) == signature.symptom)
			return true;
	}
	return false;
}

/* Which first makes room for a new cause: the oldest of the lowest rank. */
enum rank { RANK_EMPTY, RANK_OTHER, RANK_LOCKUP, RANK_EARLIEST, RANKS };

/* The earliest of each sort may have caused all the others. */
static enum rank rank_of(const struct slot *slot, u64 id)
{
	enum sort sort = READ_ONCE(slot->signature.sort);

	if (!id)
		return RANK_EMPTY;
	for (const struct slot *other = slots; other < slots + NW_FIRST_SLOTS; other++) {
		u64 other_id = READ_ONCE(other->entry.id);

		if (other_id && other_id < id && READ_ONCE(other->signature.sort) == sort)
			return sort == LOCKUP ? RANK_LOCKUP : RANK_OTHER;
	}
	return RANK_EARLIEST;
}

/* NULL if another writer has just taken the slot that was chosen. */
static struct slot *take_first(void)
{
	enum rank best_rank = RANKS;
	struct slot *best = NULL;
	u64 best_id = 0;
	int best_seq = 0;

	for (struct slot *slot = slots; slot < slots + NW_FIRST_SLOTS; slot++) {
		/* Pairs with the release in end_write(). */
		int seq = atomic_read_acquire(&slot->seq);
		u64 id = READ_ONCE(slot->entry.id);
		enum rank rank = rank_of(slot, id);

		if (!(seq & 1) && (rank < best_rank || (rank == best_rank && id < best_id))) {
			best = slot;
			best_rank = rank;
			best_id = id;
			best_seq = seq;
		}
	}
	return best && begin_write(best, best_seq) ? best : NULL;
}

/* Ends the write to @slot, if one could be begun. */
static u64 store(struct slot *slot, enum nw_which_log log, const struct nw_incident *incident,
		 const struct nw_profile *profile, const struct nw_finding *finding, bool ended)
{
	u64 id;

	if (!slot) {
		atomic64_inc(&dropped[log]);
		return 0;
	}
	if (slot->entry.id)
		atomic64_inc(&dropped[log]);
	id = atomic64_inc_return(&last_id);
	WRITE_ONCE(slot->entry.id, id);
	slot->entry.ended = ended;
	slot->entry.revision = 0;
	slot->entry.incident = *incident;
	slot->entry.profile = *profile;
	if (finding) {
		slot->entry.finding = *finding;
		end_change(slot);
	} else {
		slot->entry.finding.length = 0;
		end_write(slot);
	}
	return id;
}

u64 nw_incident_log_add(const struct nw_incident *incident, const struct nw_profile *profile,
			const struct nw_finding *finding, bool ended)
{
	enum nw_which_log log = incident->kind == NW_KIND_NOSCHED ? NW_NOSCHED_LOG : NW_STALL_LOG;

	return store(take_next(&rings[log]), log, incident, profile, finding, ended);
}

u64 nw_incident_log_add_lockup(const struct nw_incident *incident, const struct nw_profile *profile,
			       const struct nw_finding *finding)
{
	struct signature signature = signature_of(incident, finding);
	struct slot *slot = NULL;

	for (int try = 0; !slot && try < WRITE_TRIES && !has_first(signature); try++)
		slot = take_first();
	if (slot) {
		WRITE_ONCE(slot->signature.function, signature.function);
		WRITE_ONCE(slot->signature.symptom, signature.symptom);
		WRITE_ONCE(slot->signature.sort, signature.sort);
	} else {
		slot = take_next(&rings[NW_LOCKUP_LOG]);
	}
	return store(slot, NW_LOCKUP_LOG, incident, profile, finding, false);
}

static struct slot *slot_with(u64 id)
{
	for (struct slot *slot = slots; id && slot < slots + NW_SLOTS; slot++) {
		if (READ_ONCE(slot->entry.id) == id)
			return slot;
	}
	return NULL;
}

/* Returns NULL, or the slot with a write begun. Any other writer is replacing it. */
static struct slot *reopen(u64 id)
{
	struct slot *slot = slot_with(id);

	if (!slot || !begin_write(slot, atomic_read(&slot->seq)))
		return NULL;
	if (slot->entry.id == id)
		return slot;
	end_write(slot);
	return NULL;
}

void nw_incident_log_update(u64 id, const struct nw_length *length, bool ended)
{
	struct slot *slot = reopen(id);

	if (!slot)
		return;
	slot->entry.incident.length = *length;
	slot->entry.ended = ended;
	end_change(slot);
}

bool nw_incident_log_revise(u64 id, const struct nw_finding *finding)
{
	struct slot *slot = reopen(id);

	if (!slot)
		return false;
	slot->entry.finding = *finding;
	slot->entry.revision++;
	end_change(slot);
	return true;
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

int nw_incident_log_changes(void)
{
	/* Pairs with the release in end_change(). */
	return atomic_read_acquire(&changes);
}

struct nw_entry_mark nw_incident_log_mark(unsigned int slot)
{
	const struct nw_entry *entry = &slots[slot].entry;

	return (struct nw_entry_mark) {
		READ_ONCE(entry->finding.length) ? READ_ONCE(entry->id) : 0,
		READ_ONCE(entry->revision), READ_ONCE(entry->ended),
	};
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
