/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the sources together: the account of the last boot, and of those that are not saved yet. */
#ifndef LAST_HISTORY_H
#define LAST_HISTORY_H

#include "account.h"
#include "banks.h"

/**
 * struct history - what is known of the boots before this one
 * @running: this one
 * @banks: which may be empty
 * @accounts: the last boot's, and then those of earlier records, the latest first
 * @records: of each; the first may be NULL
 * @count: one or more
 */
struct history {
	struct boot running;
	struct banks banks;
	struct account accounts[NW_FLIGHT_BANKS];
	const struct record *records[NW_FLIGHT_BANKS];
	size_t count;
};

void history_read(struct history *history);
void history_free(struct history *history);

#endif
