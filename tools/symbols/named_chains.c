// SPDX-License-Identifier: GPL-2.0
/*
 * A cache of named chains. All samples of one system call have the same, and a hot loop has few.
 *
 * Many others never come again, so a chain is kept only when it comes for the second time.
 */
#include "named_chains.h"

#define NR_SLOTS 2048

/* The words of @key follow @frames. */
struct named_chain {
	struct chain_key key;
	size_t depth;
	struct frame frames[];
};

/* @missed is the hash of the latest that was not kept. */
struct named_chains {
	struct {
		struct named_chain *chain;
		uint64_t missed;
	} slots[NR_SLOTS];
};

struct named_chains *named_chains_open(void)
{
	return xcalloc(1, sizeof(struct named_chains));
}

void named_chains_close(struct named_chains *chains)
{
	for (size_t i = 0; i < NR_SLOTS; i++)
		free(chains->slots[i].chain);
	free(chains);
}

size_t named_chains_find(const struct named_chains *chains, struct chain_key *key,
			 struct frame *frames)
{
	const struct named_chain *chain;
	uint64_t hash = key->layout;

	for (size_t i = 0; i < key->count; i++)
		hash = hash_more(hash, key->words[i]);
	key->hash = hash_word(key->profile_serial, hash);
	chain = chains->slots[key->hash % NR_SLOTS].chain;
	if (!chain || chain->key.layout != key->layout || chain->key.count != key->count ||
	    chain->key.profile_serial != key->profile_serial ||
	    memcmp(chain->key.words, key->words, key->count * sizeof(*key->words)) != 0)
		return 0;
	memcpy(frames, chain->frames, chain->depth * sizeof(*frames));
	return chain->depth;
}

/* The unwinder has to see one that is not whole, and a JIT's names can change. */
static bool is_final(const struct callers *callers)
{
	for (size_t i = 0; i < callers->count; i++) {
		const struct caller *caller = &callers->list[i];

		if (caller->after_gap || !caller->mapping || !caller->mapping->image->symtab)
			return false;
	}
	return true;
}

void named_chains_offer(struct named_chains *chains, const struct chain_key *key,
			const struct callers *callers, const struct frame *frames)
{
	size_t frame_bytes = callers->count * sizeof(*frames);
	size_t word_bytes = key->count * sizeof(*key->words);
	typeof(*chains->slots) *slot = &chains->slots[key->hash % NR_SLOTS];
	bool is_new = slot->missed != key->hash;
	struct named_chain *chain;

	slot->missed = key->hash;
	if (is_new || callers->end != END_FIRST_FRAME || !is_final(callers))
		return;
	chain = xreallocarray(slot->chain, 1, sizeof(*chain) + frame_bytes + word_bytes);
	chain->key = *key;
	chain->depth = callers->count;
	memcpy(chain->frames, frames, frame_bytes);
	chain->key.words = memcpy(chain->frames + chain->depth, key->words, word_bytes);
	slot->chain = chain;
}
