/* SPDX-License-Identifier: GPL-2.0 */
/* A hash table of pointers, with open addressing. It is all inline: samples wait on it. */
#ifndef LIB_HASH_TABLE_H
#define LIB_HASH_TABLE_H

#include <stdlib.h>
#include <string.h>

#include "alloc.h"

/* An empty one is all zeros. At most half of its @size slots are in use. */
struct hash_table {
	struct hash_slot {
		uint64_t hash;
		void *item;
	} *slots;
	size_t size, count;
};

/* The most that a table takes for an item. */
#define HASH_ITEM_BYTES (4 * sizeof(struct hash_slot))

static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash << 32 | hash >> 32;
}

/* Quicker, for each of many words. The result has to go through hash_word(). */
static inline uint64_t hash_more(uint64_t hash, uint64_t word)
{
	return hash * 0x100000001b3 + word;
}

static inline uint64_t hash_string(uint64_t hash, const char *text)
{
	size_t len = strlen(text);
	uint64_t word;

	for (; len >= sizeof(word); len -= sizeof(word), text += sizeof(word)) {
		memcpy(&word, text, sizeof(word));
		hash = hash_word(hash, word);
	}
	for (word = 0; len--;)
		word = word << 8 | (unsigned char)text[len];
	return hash_word(hash, word);
}

static inline bool hash_same_string(const void *item, const void *key)
{
	return !strcmp(item, key);
}

/* The item with @hash that @matches @key, or NULL. */
static inline void *hash_find(const struct hash_table *table, uint64_t hash, const void *key,
			      bool (*matches)(const void *item, const void *key))
{
	for (size_t i = hash; table->size; i++) {
		const struct hash_slot *slot = &table->slots[i & (table->size - 1)];

		if (!slot->item || (slot->hash == hash && matches(slot->item, key)))
			return slot->item;
	}
	return NULL;
}

/* The slot that holds @item; for NULL, the free one where @hash belongs. */
static inline struct hash_slot *hash_slot_of(const struct hash_table *table, uint64_t hash,
					     const void *item)
{
	while (table->slots[hash & (table->size - 1)].item != item)
		hash++;
	return &table->slots[hash & (table->size - 1)];
}

static inline void hash_add(struct hash_table *table, uint64_t hash, void *item)
{
	struct hash_table old = *table;

	if (++table->count > table->size / 2) {
		table->size = old.size ? 2 * old.size : 16;
		table->slots = xcalloc(table->size, sizeof(*table->slots));
		for (size_t i = 0; i < old.size; i++) {
			if (old.slots[i].item)
				*hash_slot_of(table, old.slots[i].hash, NULL) = old.slots[i];
		}
		free(old.slots);
	}
	*hash_slot_of(table, hash, NULL) = (struct hash_slot) { hash, item };
}

/* @item must be there. */
static inline void hash_remove(struct hash_table *table, uint64_t hash, const void *item)
{
	size_t i = hash_slot_of(table, hash, item) - table->slots, mask = table->size - 1;

	table->slots[i].item = NULL;
	table->count--;
	/* A search stops at a gap, so those that follow are placed anew. */
	for (i = (i + 1) & mask; table->slots[i].item; i = (i + 1) & mask) {
		struct hash_slot moved = table->slots[i];

		table->slots[i].item = NULL;
		*hash_slot_of(table, moved.hash, NULL) = moved;
	}
}

/* Leaves it empty. Each item goes to @free_item, unless that is NULL. */
static inline void hash_free(struct hash_table *table, void (*free_item)(void *item))
{
	for (size_t i = 0; free_item && i < table->size; i++) {
		if (table->slots[i].item)
			free_item(table->slots[i].item);
	}
	free(table->slots);
	*table = (struct hash_table) {};
}

#endif
