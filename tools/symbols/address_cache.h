/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What has been worked out for addresses. It is all inline: every frame waits on it.
 *
 * A miss costs as much as a hundred hits, so no entry ever ousts another. The table grows, and at
 * its limit starts afresh.
 */
#ifndef SYMBOLS_ADDRESS_CACHE_H
#define SYMBOLS_ADDRESS_CACHE_H

#include "lib/hash_table.h"

#define ADDRESS_CACHE_MIN_SLOTS 256
#define ADDRESS_CACHE_MAX_SLOTS (256UL * 1024)

/* How every entry begins. @owner tells one image from another, and is zero in a free slot. */
struct address_key {
	uint64_t owner, address;
};

/* Each call is given the size of an entry, so that the compiler knows it. */
struct address_cache {
	char *entries;
	size_t mask, count;
};

static inline void address_cache_init(struct address_cache *cache, size_t bytes)
{
	*cache = (struct address_cache) {
		xcalloc(ADDRESS_CACHE_MIN_SLOTS, bytes), ADDRESS_CACHE_MIN_SLOTS - 1, 0
	};
}

/* The entry for @key, or the free slot where it belongs. */
static inline struct address_key *address_cache_slot(const struct address_cache *cache,
						     size_t bytes, struct address_key key)
{
	for (size_t i = (key.address + (key.owner << 24)) * 0x9e3779b97f4a7c15 >> 40;; i++) {
		struct address_key *slot = (void *)(cache->entries + (i & cache->mask) * bytes);

		if ((slot->address == key.address && slot->owner == key.owner) || !slot->owner)
			return slot;
	}
}

/* Each entry goes to @drop first, unless that is NULL. */
static inline void address_cache_free(struct address_cache *cache, size_t bytes,
				      void (*drop)(void *entry))
{
	for (size_t i = 0; drop && i <= cache->mask; i++) {
		if (((struct address_key *)(cache->entries + i * bytes))->owner)
			drop(cache->entries + i * bytes);
	}
	free(cache->entries);
}

/* The entry for @key, of which the rest is zeros if it is new. Others may move, or be dropped. */
static inline void *address_cache_get(struct address_cache *cache, size_t bytes,
				      struct address_key key, void (*drop)(void *entry))
{
	struct address_key *slot = address_cache_slot(cache, bytes, key);
	struct address_cache old = *cache;

	if (slot->owner)
		return slot;
	if (old.count >= ADDRESS_CACHE_MAX_SLOTS / 2) {
		address_cache_free(cache, bytes, drop);
		address_cache_init(cache, bytes);
	} else if (old.count > old.mask / 2) {
		cache->mask = 2 * old.mask + 1;
		cache->entries = xcalloc(cache->mask + 1, bytes);
		for (size_t i = 0; i <= old.mask; i++) {
			slot = (void *)(old.entries + i * bytes);
			if (slot->owner)
				memcpy(address_cache_slot(cache, bytes, *slot), slot, bytes);
		}
		free(old.entries);
	}
	slot = address_cache_slot(cache, bytes, key);
	*slot = key;
	cache->count++;
	return slot;
}

#endif
