// SPDX-License-Identifier: GPL-2.0
/* Reads the history, and prints and saves it. */
#include <unistd.h>

#include "history.h"
#include "json.h"
#include "lib/message.h"
#include "mark.h"
#include "outlets/outlets.h"
#include "run.h"
#include "save.h"
#include "summary.h"
#include "text.h"

static void print_advice(void)
{
	struct outlet outlets[NR_OUTLETS];

	puts("\nTo have more next time, run nmiwatch at every boot, and add what is missing here. The recorder needs none of the others.");
	outlets_read(outlets);
	outlets_print(stdout, outlets);
	outlets_free(outlets);
}

static void print_history(const struct history *history)
{
	const struct account *last = history->accounts;

	account_print(stdout, last, true);
	if (!history->banks.own && last->ended != ENDED_CLEAN && !account_lockup(last) &&
	    !last->panic)
		print_advice();
	for (size_t i = 1; i < history->count; i++) {
		puts(i > 1 ? "" : "\nThe flight recorder also has what no boot before this one has saved.\n");
		account_print(stdout, &history->accounts[i], false);
	}
}

int last_run(bool json, bool save)
{
	struct history history;
	int status;

	if (geteuid())
		die("last shows kernel stacks and logs, so it takes root");
	history_read(&history);
	status = history.accounts->ended == ENDED_CLEAN ? EXIT_FINE : EXIT_FINDING;
	last_summary_write(history.accounts);
	if (save && mark_is_made(&history.running)) {
		note("the last boot's account is in " STATE_PATH " already");
	} else {
		/* First, in case the machine is about to go down again. */
		if (save && !history_save(&history))
			status = EXIT_ERROR;
		if (json)
			accounts_print_json(stdout, history.accounts, history.count);
		else
			print_history(&history);
	}
	history_free(&history);
	return status;
}
