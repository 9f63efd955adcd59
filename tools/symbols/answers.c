// SPDX-License-Identifier: GPL-2.0
/* Keeps the debug reader's answers, with one copy of each name and path. */
#include <limits.h>

#include "answers.h"
#include "budget.h"

/* What the allocator and a table add to each item. */
#define OVERHEAD_BYTES	(16 + HASH_ITEM_BYTES)
#define MAX_TEXT_BYTES	(2 * PATH_MAX + 2)

static void *allocate(struct answers *answers, size_t bytes)
{
	if (!budget_take(bytes + OVERHEAD_BYTES))
		return NULL;
	answers->bytes += bytes + OVERHEAD_BYTES;
	return xcalloc(1, bytes);
}

static bool is_for(const void *item, const void *address)
{
	return ((const struct answer *)item)->address == *(const uint64_t *)address;
}

struct answer *answers_find(const struct answers *answers, uint64_t address)
{
	return hash_find(&answers->by_address, hash_word(0, address), &address, is_for);
}

struct answer *answers_add(struct answers *answers, uint64_t address)
{
	struct answer *answer = allocate(answers, sizeof(*answer));

	if (answer) {
		answer->address = address;
		hash_add(&answers->by_address, hash_word(0, address), answer);
	}
	return answer;
}

static bool read_text(FILE *from, char text[MAX_TEXT_BYTES])
{
	for (size_t len = 0; len < MAX_TEXT_BYTES; len++) {
		int byte = getc_unlocked(from);

		text[len] = (char)byte;
		if (byte <= 0)
			return !byte;
	}
	return false;
}

static const char *keep_text(struct answers *answers, FILE *from)
{
	char text[MAX_TEXT_BYTES], *kept;
	uint64_t hash;

	if (!read_text(from, text))
		return NULL;
	hash = hash_string(0, text);
	kept = hash_find(&answers->texts, hash, text, hash_same_string);
	if (kept)
		return kept;
	kept = allocate(answers, strlen(text) + 1);
	if (kept)
		hash_add(&answers->texts, hash, memcpy(kept, text, strlen(text) + 1));
	return kept;
}

bool answers_read(struct answers *answers, struct answer *answer, FILE *from)
{
	int count = getc_unlocked(from);
	char number[MAX_TEXT_BYTES];

	if (count <= 0)
		return !count;
	/* From an answer that was cut short. */
	free(answer->lines);
	answer->lines = allocate(answers, count * sizeof(*answer->lines));
	if (!answer->lines)
		return false;
	for (struct answer_line *line = answer->lines; line < answer->lines + count; line++) {
		line->function = keep_text(answers, from);
		line->file = keep_text(answers, from);
		if (!line->function || !line->file || !read_text(from, number))
			return false;
		line->number = strtoul(number, NULL, 10);
	}
	answer->count = count;
	return true;
}

static void free_answer(void *answer)
{
	free(((struct answer *)answer)->lines);
	free(answer);
}

void answers_free(struct answers *answers)
{
	hash_free(&answers->by_address, free_answer);
	hash_free(&answers->texts, free);
	budget_return(answers->bytes);
	answers->bytes = 0;
}
