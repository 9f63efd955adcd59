// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/nmiwatch/incidents; see Documentation/incidents.rst.
 *
 * Looking up names is too slow for the interrupt that ends a stall, so it is done
 * here: at the first read, or sooner if a module is about to take its names away.
 */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "incidents.h"
#include "memory.h"
#include "text.h"
#include "verdict_data.h"
#include "watchdog/incident/incident_log.h"
#include "watchdog/incident/symbol_cache.h"
#include "watchdog/snapshot/conclude.h"

#define NAMES_BYTES	6132

/* The end of an incident's first line, and the lines of its stacks. */
struct names {
	u64 id;
	u32 revision;
	char text[NAMES_BYTES];
};

/* The lock covers all of it. Nothing that a stuck CPU needs is done under it. */
static DEFINE_MUTEX(lock);
static struct {
	struct nw_entry entry;
	struct nw_text text;
	struct names *current_names;
	struct names names[NW_SLOTS];
} *room;

static void append(struct nw_text *text, const char *line)
{
	strlcat(room->current_names->text, line, NAMES_BYTES);
	strlcat(room->current_names->text, "\n", NAMES_BYTES);
	/* No prefix is added here. */
	text->used -= NW_LINE_COST - 1;
}

static void name_entry(struct names *names, struct nw_entry *entry)
{
	struct nw_text *text = &room->text;

	names->id = entry->id;
	names->revision = entry->revision;
	*names->text = '\0';
	room->current_names = names;
	text->used = 0;
	text->dropped = 0;
	if (!entry->finding.length)
		nw_conclude_alone(&entry->finding, &entry->incident, &entry->profile);
	nw_say_verdict_data(text, &entry->finding);
	nw_say_profile_data(text, &entry->profile);
}

/* Leaves the incident in room->entry. */
static bool read_slot(unsigned int slot)
{
	lockdep_assert_held(&lock);
	if (!nw_incident_log_read(slot, &room->entry))
		return false;
	if (room->names[slot].id != room->entry.id ||
	    room->names[slot].revision != room->entry.revision)
		name_entry(&room->names[slot], &room->entry);
	return true;
}

static void show_entry(struct seq_file *seq, const struct nw_entry *entry, const char *names)
{
	const struct nw_incident *incident = &entry->incident;
	struct nw_text *text = &room->text;

	nw_add_incident(text, entry->id, nw_kind_name(incident->kind, nw_is_lockup(incident)),
			incident, entry->ended, entry->profile.samples);
	seq_printf(seq, "%s%s", text->line, names);
	text->len = 0;
	for (unsigned int i = 0; i < nw_nr_counts(incident); i++) {
		seq_printf(seq, "counter name=%s span_us=%llu", incident->counters.names[i],
			   incident->counts.span_ns / NSEC_PER_USEC);
		if (!(incident->counts.missed & BIT(i)))
			seq_printf(seq, " count=%llu", incident->counts.deltas[i]);
		seq_putc(seq, '\n');
	}
}

static int show_incidents(struct seq_file *seq, void *unused)
{
	if (mutex_lock_killable(&lock))
		return -EINTR;
	seq_printf(seq, "dropped lockups=%llu stalls=%llu\n",
		   nw_incident_log_dropped(NW_LOCKUP_LOG), nw_incident_log_dropped(NW_STALL_LOG));
	seq_printf(seq, "dropped_nosched count=%llu\n", nw_incident_log_dropped(NW_NOSCHED_LOG));
	for (unsigned int slot = 0; slot < NW_SLOTS && !seq_has_overflowed(seq); slot++) {
		if (read_slot(slot))
			show_entry(seq, &room->entry, room->names[slot].text);
		cond_resched();
	}
	mutex_unlock(&lock);
	return 0;
}

/* A module that has come to life is about to lose its init functions. */
static int on_module_event(struct notifier_block *block, unsigned long state, void *module)
{
	nw_forget_symbols();
	if (nw_module_is_coming(state) || mutex_lock_killable(&lock))
		return NOTIFY_DONE;
	for (unsigned int slot = 0; slot < NW_SLOTS; slot++) {
		read_slot(slot);
		cond_resched();
	}
	mutex_unlock(&lock);
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = { .notifier_call = on_module_event };

int nw_incidents_publish(void)
{
	return proc_create_single("nmiwatch/incidents", 0400, NULL, show_incidents) ? 0 : -ENOMEM;
}

int nw_incidents_setup(void)
{
	room = nw_alloc(sizeof(*room));
	if (!room)
		return -ENOMEM;
	room->text.emit = append;
	room->text.budget = NAMES_BYTES;
	return register_module_notifier(&module_notifier);
}

void nw_incidents_shutdown(void)
{
	unregister_module_notifier(&module_notifier);
}
