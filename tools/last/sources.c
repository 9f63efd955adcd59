// SPDX-License-Identifier: GPL-2.0
/*
 * Which boot was the last? The latest that any source knows of: the journal, wtmp, our own mark on
 * the disk, the flight recorder, or the log of a crash.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "from_record.h"
#include "journal.h"
#include "kdump.h"
#include "lib/text.h"
#include "pstore.h"
#include "sources.h"
#include "wtmp.h"

static void consider(struct boot *last, const struct boot *boot)
{
	enum boot_order order = boot->source ? boot_compare(boot, last) : BOOT_OLDER;

	if (order == BOOT_LATER)
		*last = *boot;
	if (order != BOOT_SAME)
		return;
	last->end = MAX(last->end, boot->end);
	last->uptime = MAX(last->uptime, boot->uptime);
	last->clean |= boot->clean;
	last->confirmed |= boot->confirmed;
	if (!*last->id)
		memcpy(last->id, boot->id, sizeof(last->id));
}

static void set_aside(struct account *account, struct crash_log *log)
{
	char *when = format_time(log->time), *path = escape(log->path ?: "", "");

	if (log->path)
		strings_add_once(&account->notes, "%s has a log from %s, which %s. To read it: nmiwatch explain %s",
				 log->source, when, account->boot.source ? "is an older boot's" :
				 "nothing shows to be the last boot's", path);
	free(when);
	free(path);
	crash_log_free(log);
}

static void place_log(struct account *account, struct crash_log *log, const struct boot *running)
{
	double end = MIN(log->time, running->start);
	struct boot its = { log->source, .start = end - log->uptime, .end = end };

	if (!log->source)
		return;
	switch (crash_log_compare(log, &account->boot, running)) {
	case BOOT_OLDER:
		set_aside(account, log);
		break;
	case BOOT_LATER:
		account->boot = its;
		break;
	case BOOT_SAME:
		break;
	}
}

/* Debian's kdump kernel boots the whole system, and so is in the journal and in wtmp. */
static void read_sources(struct sources *sources, const struct boot *running)
{
	struct crash_log *log = &sources->logs[KDUMP];
	double kdump = 0;

	sources->journal = journal_last_boot(running, &kdump);
	sources->mark = mark_of_last_boot(running);
	pstore_find(&sources->logs[DUMP], &sources->logs[CONSOLE], running);
	kdump_find(log);
	if (kdump && log->time < kdump) {
		crash_log_free(log);
		*log = (struct crash_log) { "journal", .time = kdump, .is_panic = true };
	}
	sources->wtmp = wtmp_last_boot(kdump ?: running->start, running);
	/* This one is too young to have written the log, and so has saved it. */
	if (!kdump && log->time >= sources->wtmp.start &&
	    log->time - sources->wtmp.start < log->uptime / 2)
		sources->wtmp = wtmp_last_boot(sources->wtmp.start, running);
}

/* The order of the banks needs no clock. */
static bool is_before_record(const struct boot *boot, const struct banks *banks)
{
	const struct record *end = banks->records + banks->count;

	for (const struct record *at = banks->previous + 1; at < end; at++) {
		if (at->readable && *boot->id && !strcmp(record_boot(at).id, boot->id))
			return true;
	}
	return false;
}

void sources_find(struct sources *sources, struct account *account, const struct banks *banks,
		  const struct boot *running)
{
	const struct record *record = banks->previous;
	struct boot *last = &account->boot, recorded = {};

	read_sources(sources, running);
	consider(last, &sources->journal);
	consider(last, &sources->mark.boot);
	consider(last, &sources->wtmp);
	if (record && record->readable) {
		recorded = record_boot(record);
		if (is_before_record(last, banks))
			*last = recorded;
		consider(last, &recorded);
		/* init says that it shuts down. Only the recorder sees whether that works. */
		if (boot_is(&recorded, last) && record_ended(record) != ENDED_UNKNOWN)
			last->clean = recorded.clean;
	}
	/* The second can show a later boot than that of the first. */
	place_log(account, &sources->logs[DUMP], running);
	place_log(account, &sources->logs[KDUMP], running);
	place_log(account, &sources->logs[DUMP], running);
	sources->record = boot_is(&recorded, last) ? record : NULL;
	if (sources->record && recorded.clean)
		crash_log_free(&sources->logs[CONSOLE]);
}

void sources_free(struct sources *sources)
{
	for (size_t i = 0; i < LOGS; i++)
		crash_log_free(&sources->logs[i]);
}
