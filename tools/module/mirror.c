// SPDX-License-Identifier: GPL-2.0
/* Keeps the reader's mirror of a ring's stacks in step with the module's. */
#include <stdlib.h>

#include "lib/alloc.h"
#include "mirror.h"

static bool take_words(struct mirror *mirror, const struct nmiwatch_words *record)
{
	const __u64 *at = (const void *)(record + 1);
	const __u64 *end = (const void *)((const char *)record + record->header.size);

	while (at < end) {
		const struct nmiwatch_group *group = (const void *)at++;
		uint32_t first = group->first;

		if (first > NMIWATCH_MIRROR_WORDS - NMIWATCH_GROUP_WORDS)
			return false;
		for (uint32_t changed = group->changed; changed; changed &= changed - 1) {
			if (at == end)
				return false;
			mirror->words[first + __builtin_ctz(changed)] = *at++;
		}
	}
	return true;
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

bool mirror_update(struct mirror *mirror, const struct nmiwatch_record *record)
{
	mirror->words = mirror->words ?: xcalloc(NMIWATCH_MIRROR_WORDS, sizeof(*mirror->words));
	if (record->type == NMIWATCH_RECORD_WORDS)
		return take_words(mirror, (const void *)record);
	return take_stack(mirror, (const void *)record);
}

void mirror_free(struct mirror *mirror)
{
	free(mirror->words);
}
