// SPDX-License-Identifier: GPL-2.0
/*
 * Copies verdicts from the incident log. A verdict is named once, as soon as it is made: later its
 * module may have gone. One that is not over keeps its slot before one that is.
 *
 * Whoever gets the bit lock does the work, and nobody waits for it.
 */
#include "bank.h"
#include "draft.h"
#include "memory.h"
#include "verdicts.h"
#include "watchdog/incident/incident_log.h"
#include "watchdog/report/verdict_data.h"

static unsigned long busy;

/* The holder of @busy writes all the rest. Anyone reads @seen_changes. */
static int seen_changes;
static struct {
	struct nw_entry_mark marks[NW_SLOTS];		/* of the log's slots, at present */
	u64 seen[NW_SLOTS];				/* their ids, the last time */
	struct nw_entry_mark kept[NW_FLIGHT_VERDICTS];	/* of our own */
	struct nw_entry entry;
	struct nw_draft draft;
} *room;

bool nw_verdicts_have_changed(void)
{
	return nw_incident_log_changes() != READ_ONCE(seen_changes);
}

/* Returns false if it is being written, which ends in another change. */
static bool store(unsigned int slot, u64 id)
{
	struct nw_flight_bank *bank = nw_bank();
	struct nw_flight_verdict *to = &bank->verdicts[slot];
	struct nw_entry_mark *kept = &room->kept[slot];
	struct nw_entry *entry = &room->entry;
	bool is_new;

	if (!nw_incident_log_find(id, entry) || !entry->finding.length)
		return false;
	is_new = kept->id != id || kept->revision != entry->revision;
	if (is_new) {
		nw_draft_begin(&room->draft, sizeof(to->text));
		nw_draft_incident(&room->draft, id, &entry->incident, entry->profile.samples,
				  &entry->finding);
		nw_say_profile_data(&room->draft.text, &entry->profile);
		/* At no time may a verdict have another's end. */
		nw_seal(bank, to, sizeof(to->head.seal));
	}
	to->end.length_ns = entry->incident.length.ns;
	nw_seal(bank, &to->end, entry->ended ? sizeof(to->end) : sizeof(to->end.seal));
	if (is_new)
		nw_draft_store(&room->draft, bank, &to->head, entry->incident.length.last_ns);
	*kept = (struct nw_entry_mark) { id, entry->revision, entry->ended };
	return true;
}

/* If the log has dropped one that was not over, nothing is going to say when it is. */
static void follow_kept(unsigned int slot)
{
	struct nw_entry_mark *kept = &room->kept[slot], *mark = room->marks;
	struct nw_flight_bank *bank = nw_bank();

	while (mark < room->marks + NW_SLOTS && mark->id != kept->id)
		mark++;
	if (mark < room->marks + NW_SLOTS) {
		if (mark->revision != kept->revision || mark->ended != kept->ended)
			store(slot, kept->id);
	} else if (!kept->ended) {
		nw_seal(bank, &bank->verdicts[slot], sizeof(struct nw_flight_seal));
		kept->id = 0;
	}
}

static u64 rank_of(const struct nw_entry_mark *mark)
{
	return mark->id | (mark->id && !mark->ended ? BIT_ULL(63) : 0);
}

/* Returns false once none of the new ones is worth a slot. */
static bool add_best(void)
{
	unsigned int best = NW_SLOTS, worst = 0;

	for (unsigned int i = 0; i < NW_SLOTS; i++) {
		if (room->marks[i].id != room->seen[i] &&
		    (best == NW_SLOTS || rank_of(&room->marks[i]) > rank_of(&room->marks[best])))
			best = i;
	}
	for (unsigned int i = 1; i < NW_FLIGHT_VERDICTS; i++) {
		if (rank_of(&room->kept[i]) < rank_of(&room->kept[worst]))
			worst = i;
	}
	if (best == NW_SLOTS || rank_of(&room->marks[best]) <= rank_of(&room->kept[worst]))
		return false;
	if (store(worst, room->marks[best].id))
		room->seen[best] = room->marks[best].id;
	else
		room->marks[best].id = room->seen[best];
	return true;
}

void nw_record_verdicts(void)
{
	if (!nw_verdicts_have_changed() || test_and_set_bit_lock(0, &busy))
		return;
	WRITE_ONCE(seen_changes, nw_incident_log_changes());
	for (unsigned int i = 0; i < NW_SLOTS; i++)
		room->marks[i] = nw_incident_log_mark(i);
	for (unsigned int i = 0; i < NW_FLIGHT_VERDICTS; i++) {
		if (room->kept[i].id)
			follow_kept(i);
	}
	while (add_best())
		;
	for (unsigned int i = 0; i < NW_SLOTS; i++)
		room->seen[i] = room->marks[i].id;
	clear_bit_unlock(0, &busy);
}

int nw_verdicts_setup(void)
{
	room = nw_alloc(sizeof(*room));
	return room ? 0 : -ENOMEM;
}
