/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the changes to a mirror, as in nmiwatch_stack.h. Plain C, also compiled on the host. */
#ifndef NW_CHANGES_H
#define NW_CHANGES_H

#include "uapi/nmiwatch_stack.h"

/* The most that one group takes. */
#define NW_MAX_GROUP_BYTES (sizeof(struct nmiwatch_group) + NMIWATCH_GROUP_WORDS * sizeof(__u64))

/* A group that is being written. The reader can write the ring too, so that is never read. */
struct nw_changes {
	struct nmiwatch_group *group;
	__u16 *end;
	__u32 first, changed;
};

/* Unwinding needs only addresses and small numbers. Most text, keys and data stay behind. */
static inline __u64 nw_sift(__u64 word)
{
	return word >> 56 ? 0 : word;
}

static inline struct nw_changes nw_begin_group(void *at, size_t index)
{
	struct nmiwatch_group *group = at;

	return (struct nw_changes) { group, group->codes, index - index % NMIWATCH_GROUP_WORDS, 0 };
}

/* In the order of their @index. Our @mirror keeps the words unsifted, which is quicker. */
static __always_inline void nw_note_word(struct nw_changes *changes, __u64 *mirror, size_t index,
					 __u64 word)
{
	__u64 old = mirror[index], *dictionary = mirror + NMIWATCH_DICTIONARY;
	unsigned int entry;

	if (word == old)
		return;
	mirror[index] = word;
	word = nw_sift(word);
	if (word == nw_sift(old))
		return;
	changes->changed |= 1U << index % NMIWATCH_GROUP_WORDS;
	entry = nmiwatch_entry_of(word);
	if (dictionary[entry] == word) {
		*changes->end++ = NMIWATCH_CODE_ENTRY | entry;
		return;
	}
	dictionary[entry] = word;
	for (int shift = 48; shift >= 0; shift -= 16)
		*changes->end++ = word >> shift;
}

/* Returns where the next one goes. */
static inline void *nw_end_group(const struct nw_changes *changes)
{
	if (!changes->changed)
		return changes->group;
	changes->group->first = changes->first;
	changes->group->changed[0] = changes->changed;
	changes->group->changed[1] = changes->changed >> 16;
	return changes->end;
}

/* For a record whose groups go up to @end. Returns its size, or zero if it has none. */
static inline size_t nw_end_words(struct nmiwatch_words *record, const void *end)
{
	size_t bytes = (const char *)end - (const char *)(record + 1);

	record->bytes = bytes;
	return bytes ? (sizeof(*record) + bytes + 7) & ~7UL : 0;
}

#endif
