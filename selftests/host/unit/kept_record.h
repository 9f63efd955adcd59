/* SPDX-License-Identifier: GPL-2.0 */
/* The first bank of records/1.gz, and its account. For the unit test and the fuzz target. */
#ifndef KEPT_RECORD_H
#define KEPT_RECORD_H

#include <stdlib.h>
#include <zlib.h>

#include "last/crash_log.h"
#include "last/from_record.h"

/* As far as it is used. */
#define KEPT_CPUS	4
#define KEPT_SAMPLES	(KEPT_CPUS * 64)
#define KEPT_BYTES	offsetof(struct nw_flight_bank, samples[KEPT_SAMPLES])

static inline struct nw_flight_bank *read_kept_bank(void)
{
	struct nw_flight_bank *bank = aligned_alloc(256, KEPT_BYTES);
	gzFile file = gzopen(RECORDS_DIR "/1.gz", "rb");

	if (!file || gzread(file, bank, KEPT_BYTES) != KEPT_BYTES)
		abort();
	gzclose(file);
	return bank;
}

/* As the module does. */
static inline void seal_again(struct nw_flight_bank *bank, void *record)
{
	struct nw_flight_seal *seal = record;
	size_t offset = (char *)record - (char *)bank;

	seal->check = nw_flight_check(record, seal->bytes, offset ? bank->header.id : 0, offset);
}

/* Returns false, and leaves it empty, if the bank has no readable record. */
static inline bool account_of(struct account *account, const struct nw_flight_bank *bank)
{
	struct record record;
	struct names *names;

	*account = (struct account) {};
	if (!record_parse(&record, bank, KEPT_BYTES) || !record.readable)
		return false;
	names = names_new(NULL);
	account->boot = record_boot(&record);
	account_add_record(account, &record, names);
	account_add_recorded_log(account, &record);
	account_judge_record(account, &record);
	names_free(names);
	record_free(&record);
	return true;
}

#endif
