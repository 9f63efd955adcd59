// SPDX-License-Identifier: GPL-2.0
/* Keeps the reader's mirror of a ring's stacks in step with the module's. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/message.h"
#include "mirror.h"

/* Returns the code after those of the @word, or NULL if they do not end by @end. */
static const __u16 *decode(uint64_t *dictionary, const __u16 *code, const __u16 *end,
			   uint64_t *word)
{
	if (code < end && *code & NMIWATCH_CODE_ENTRY) {
		*word = dictionary[*code % (1U << NMIWATCH_ENTRY_BITS)];
		return code + 1;
	}
	if (end - code < 4)
		return NULL;
	*word = (uint64_t)code[0] << 48 | (uint64_t)code[1] << 32 |
		(uint64_t)code[2] << 16 | code[3];
	dictionary[nmiwatch_entry_of(*word)] = *word;
	return code + 4;
}

static bool take_words(struct mirror *mirror, const struct nmiwatch_words *record)
{
	const __u16 *at = (const void *)(record + 1), *end;

	if (record->bytes > record->header.size - sizeof(*record))
		return false;
	for (end = at + record->bytes / sizeof(*at); at && at < end;) {
		const struct nmiwatch_group *group = (const void *)at;
		uint32_t changed;
		uint64_t *words;

		at = group->codes;
		if (at > end || group->first > NMIWATCH_STACK_WORDS)
			return false;
		words = mirror->words + group->first;
		changed = group->changed[0] | (uint32_t)group->changed[1] << 16;
		for (; at && changed; changed &= changed - 1)
			at = decode(mirror->words + NMIWATCH_DICTIONARY, at, end,
				    &words[__builtin_ctz(changed)]);
	}
	return at;
}

static bool take_stack(struct mirror *mirror, const struct nmiwatch_stack *record)
{
	if (record->header.size < sizeof(*record) ||
	    record->bytes > NMIWATCH_STACK_WORDS * sizeof(uint64_t))
		return false;
	if (!(record->flags & NMIWATCH_STACK_OUTER))
		mirror->copy.parts[1] = (struct nmiwatch_stack) {};
	mirror->copy.parts[!!(record->flags & NMIWATCH_STACK_OUTER)] = *record;
	mirror->copy.words = mirror->words;
	mirror->copy.registers = mirror->words + NMIWATCH_STACK_WORDS;
	mirror->has_copy = true;
	return true;
}

static size_t mirror_bytes(void)
{
	return roundup(NMIWATCH_MIRROR_WORDS * sizeof(uint64_t), sysconf(_SC_PAGESIZE));
}

/* Our children parse users' files, and what they make of those goes into a profile. */
static uint64_t *new_words(void)
{
	void *words = aligned_alloc(sysconf(_SC_PAGESIZE), mirror_bytes());

	if (!words || madvise(words, mirror_bytes(), MADV_WIPEONFORK))
		die("cannot make room for copies of stacks: %m");
	return memset(words, 0, mirror_bytes());
}

bool mirror_update(struct mirror *mirror, const struct nmiwatch_record *record)
{
	mirror->words = mirror->words ?: new_words();
	if (record->type == NMIWATCH_RECORD_WORDS)
		return take_words(mirror, (const void *)record);
	return take_stack(mirror, (const void *)record);
}

void mirror_free(struct mirror *mirror)
{
	if (!mirror->words)
		return;
	explicit_bzero(mirror->words, mirror_bytes());
	madvise(mirror->words, mirror_bytes(), MADV_KEEPONFORK);
	free(mirror->words);
}
