// SPDX-License-Identifier: GPL-2.0
/* Only what sources.c finds to be of the last boot goes into its account, the best source first. */
#include <glob.h>
#include <linux/watchdog.h>

#include "from_log.h"
#include "from_record.h"
#include "history.h"
#include "journal.h"
#include "lib/line.h"
#include "sources.h"

/* Without the recorder, a shutdown shows only in what init has written. */
static void add_witnesses(struct account *account, const struct sources *sources)
{
	const struct boot *witness = &sources->journal;

	if (!boot_is(witness, &account->boot) || (account->boot.clean && !witness->clean))
		witness = &sources->wtmp;
	if (!boot_is(witness, &account->boot) || account->ended != ENDED_UNKNOWN)
		return;
	account->ended = witness->clean ? ENDED_CLEAN : ENDED_RESET;
	strings_add_once(&account->sources, "%s", witness->source);
}

static void add_logs(struct account *account, const struct sources *sources)
{
	struct crash_log journal = { .source = "journal" };

	for (const struct crash_log *log = sources->logs; log < sources->logs + LOGS; log++) {
		if (log->is_panic)
			account->ended = ENDED_PANIC;
	}
	for (const struct crash_log *log = sources->logs; log < sources->logs + LOGS; log++) {
		if (log->text)
			account_add_log(account, log);
		else if (log->source)
			strings_add_once(&account->remarks, "A kdump kernel ran after it, but has saved no log on this machine.");
	}
	if (sources->record)
		account_add_recorded_log(account, sources->record);
	if (boot_is(&sources->journal, &account->boot)) {
		journal.text = journal_kernel_log(&sources->journal);
		strings_add_once(&account->sources, "%s", journal.source);
	}
	if (journal.text)
		account_add_log(account, &journal);
	crash_log_free(&journal);
}

/* Its driver has asked the device. Some machines reboot by way of it, so that proves nothing. */
static void add_watchdog(struct account *account)
{
	glob_t found = {};

	glob("/sys/class/watchdog/*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		if (!(line_number(found.gl_pathv[i], "bootstatus", 0) & WDIOF_CARDRESET))
			continue;
		strings_add_once(&account->sources, "watchdog");
		strings_add_once(&account->remarks, "The hardware watchdog says that it reset the machine.");
	}
	globfree(&found);
}

/* Why the recorder has nothing on the last boot. */
static void note_recorder(struct account *account, const struct banks *banks,
			  const struct mark *mark)
{
	static const char *const reasons[] = {
		[NW_FOUND_RECORD] = "it did not run in that boot",
		[NW_FOUND_NOTHING] = "its memory was blank. Either it did not run in that boot, or the power was cut, or the firmware clears memory",
		[NW_FOUND_GARBAGE] = "its memory held garbage. Either it did not run in that boot, or the power was cut, or something else has used that memory",
		[NW_FOUND_MOVED] = "its memory has moved or changed its size, so what was left there is not used",
		[NW_FOUND_OLDER] = "that boot's record is damaged beyond use",
	};
	const struct nw_flight_header *own = banks->own ? banks->own->header : NULL;
	uint32_t found = own ? own->found : 0;

	if (banks->problem)
		strings_add_once(&account->notes, "There is no flight recorder: %s",
				 banks->problem);
	if (!own || found >= ARRAY_SIZE(reasons))
		return;
	if (boot_is(&mark->boot, &account->boot) && mark->region &&
	    mark->region != banks_region(banks))
		found = NW_FOUND_MOVED;
	else if (found == NW_FOUND_RECORD && !banks->previous)
		found = NW_FOUND_OLDER;
	if (banks->previous && !banks->previous->readable)
		strings_add_once(&account->notes, "The flight recorder's last record has format version %u, which takes a later release of nmiwatch.",
				 banks->previous->header->version);
	else
		strings_add_once(&account->notes, "The flight recorder has nothing on the last boot: %s.",
				 reasons[found]);
}

static void note_doubts(struct account *account, const struct history *history)
{
	double gap = history->running.start - account->boot.end;

	if (account->ended == ENDED_RESET && !history->records[0] && !account_lockup(account))
		strings_add_once(&account->remarks, "Nothing was reported at the end. Without the flight recorder, a freeze, a power cut and a panic that left no log look alike.");
	if (account->boot.source && !account->boot.confirmed)
		strings_add_once(&account->notes, "No journal or wtmp confirms that this was the last boot, but nothing shows a later one. It was last seen %.0f s before this boot began.",
				 gap > 0 ? gap : 0);
	if (history->banks.own && history->banks.own->header->lost)
		strings_add_once(&account->notes, "An earlier boot's record was never saved, and has had to make room. To keep them all: systemctl enable nmiwatch");
}

static void read_last(struct history *history, struct names *names)
{
	struct account *account = history->accounts;
	struct sources sources;

	sources_find(&sources, account, &history->banks, &history->running);
	history->records[0] = sources.record;
	if (sources.record)
		account_add_record(account, sources.record, names);
	else
		note_recorder(account, &history->banks, &sources.mark);
	add_witnesses(account, &sources);
	add_logs(account, &sources);
	if (account->ended == ENDED_RESET || account->ended == ENDED_UNKNOWN)
		add_watchdog(account);
	if (sources.record)
		account_judge_record(account, sources.record);
	note_doubts(account, history);
	sources_free(&sources);
}

/* One that this boot has saved still counts, so that the answer stays the same all through it. */
static bool is_news(const struct history *history, const struct record *record)
{
	const struct record *own = history->banks.own;

	return own && record != own && record != history->records[0] && record->readable &&
	       (!record->saved_by || record->saved_by == own->header->sequence) &&
	       (!record->ending || (has_crashed(record_ended(record)) &&
				    record->ending->phase != NW_PHASE_RESUMING));
}

void history_read(struct history *history)
{
	struct banks *banks = &history->banks;
	struct names *names;

	*history = (struct history) { .running = boot_running(), .count = 1 };
	banks_open(banks);
	names = names_new(banks->own);
	read_last(history, names);
	for (const struct record *record = banks->records;
	     record < banks->records + banks->count; record++) {
		struct account *account = &history->accounts[history->count];

		if (!is_news(history, record))
			continue;
		history->records[history->count++] = record;
		account->boot = record_boot(record);
		account_add_record(account, record, names);
		account_add_recorded_log(account, record);
		account_judge_record(account, record);
	}
	names_free(names);
}

void history_free(struct history *history)
{
	for (size_t i = 0; i < history->count; i++)
		account_free(&history->accounts[i]);
	banks_close(&history->banks);
}
