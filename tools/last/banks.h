/* SPDX-License-Identifier: GPL-2.0 */
/* The flight recorder's banks, as the module hands them over. */
#ifndef LAST_BANKS_H
#define LAST_BANKS_H

#include "record.h"

/**
 * struct banks - all zero if there is none
 * @records: of the banks that have one, the latest first
 * @count: how many
 * @own: this boot's
 * @previous: that of the latest boot before it which kept one, or NULL
 * @problem: why there is no recorder, though one is asked for; or NULL
 * @bytes: what the records point into
 * @borrowed: the module was loaded only for this
 */
struct banks {
	struct record records[NW_FLIGHT_BANKS];
	size_t count;
	const struct record *own, *previous;
	char *problem;
	void *bytes;
	bool borrowed;
};

/* Loads the module, if memory is set aside for it. Closing unloads it again. */
void banks_open(struct banks *banks);
void banks_close(struct banks *banks);

/* The physical address of its memory, or zero. */
uint64_t banks_region(const struct banks *banks);

/* Tells the module that @record is on disk. Says why, and returns false, if that fails. */
bool banks_mark_saved(const struct record *record);

#endif
