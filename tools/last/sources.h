/* SPDX-License-Identifier: GPL-2.0 */
/* Finds out which boot was the last, and what there is of it. */
#ifndef LAST_SOURCES_H
#define LAST_SOURCES_H

#include "account.h"
#include "banks.h"
#include "crash_log.h"
#include "mark.h"

/* In the order of their worth. */
enum { KDUMP, DUMP, CONSOLE, LOGS };

/* @record and @logs are the last boot's, or empty. The others may be of an older one. */
struct sources {
	struct boot journal, wtmp;
	struct mark mark;
	const struct record *record;
	struct crash_log logs[LOGS];
};

/* Gives @account its boot, and a note on each log that is another's. */
void sources_find(struct sources *sources, struct account *account, const struct banks *banks,
		  const struct boot *running);
void sources_free(struct sources *sources);

#endif
