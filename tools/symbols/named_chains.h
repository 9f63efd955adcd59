/* SPDX-License-Identifier: GPL-2.0 */
/* Whole chains of frame pointers that come again and again, with their names. */
#ifndef SYMBOLS_NAMED_CHAINS_H
#define SYMBOLS_NAMED_CHAINS_H

#include "callers.h"

/**
 * struct chain_key - all that the frames of a sample without a copy depend on
 * @layout: of its process
 * @profile_serial: of the profile that has the functions
 * @words: its user frames
 * @count: how many
 * @hash: filled in by named_chains_find()
 */
struct chain_key {
	uint64_t layout, profile_serial;
	const __u64 *words;
	size_t count;
	uint64_t hash;
};

struct named_chains;

struct named_chains *named_chains_open(void);
void named_chains_close(struct named_chains *chains);

/* Returns how many @frames it has filled, which is zero if the chain is not known. */
size_t named_chains_find(const struct named_chains *chains, struct chain_key *key,
			 struct frame *frames);

/* After that has failed: @key has led to @callers, and those to @frames. */
void named_chains_offer(struct named_chains *chains, const struct chain_key *key,
			const struct callers *callers, const struct frame *frames);

#endif
