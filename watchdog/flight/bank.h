/* SPDX-License-Identifier: GPL-2.0 */
/* This boot's bank of the flight recorder, and the fate of the others. */
#ifndef NW_FLIGHT_BANK_H
#define NW_FLIGHT_BANK_H

#include <linux/compiler.h>

#include "flight_format.h"

/* Only bank.c writes these. The header is a copy of the bank's. */
extern struct nw_flight_bank *nw_own_bank;
extern struct nw_flight_header nw_own_header;

/* NULL without a recorder. It changes only after a hibernation, and the old one stays mapped. */
static inline struct nw_flight_bank *nw_bank(void)
{
	return READ_ONCE(nw_own_bank);
}

/* Any context, for these three. After the first, a record of that many bytes outlives a reset. */
void nw_seal(struct nw_flight_bank *bank, void *record, size_t bytes);

/* For a record that ends in text, which is cut to its @room. */
void nw_seal_text(struct nw_flight_bank *bank, struct nw_flight_text *head, size_t room, size_t len,
		  u64 time_ns);

/* What the wall clock is ahead of nw_now(). */
u64 nw_epoch_ns(void);

/* The rest may sleep. */
size_t nw_least_region_bytes(void);

/* Takes a bank, with all its records empty. Returns false if the region holds no data. */
bool nw_begin_bank(void);

/* After a hibernation, which memory need not outlive. Returns false if it has had to begin anew. */
bool nw_resume_bank(void);

/* NULL unless the bank of that index has a record that belongs there. */
const struct nw_flight_bank *nw_bank_at(unsigned int index);

/* Returns false if no other bank has that sequence. */
bool nw_mark_saved(u64 sequence);

#endif
