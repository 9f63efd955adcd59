// SPDX-License-Identifier: GPL-2.0
/* The commonest of the log's latest messages, whose sender keeps a console busy. */
#include <linux/ctype.h>
#include <linux/kmsg_dump.h>
#include <linux/string.h>

#include "flood.h"
#include "message.h"

/* Returns the first line of the next message; NULL at the end. */
static const char *next_message(struct kmsg_dump_iter *iter, struct nw_flood *scratch)
{
	struct nw_message message;

	if (!nw_next_message(iter, &message, scratch->line, sizeof(scratch->line)))
		return NULL;
	*strchrnul(message.text, '\n') = '\0';
	return skip_spaces(message.text);
}

/* Messages that differ only in their numbers count as one. */
static u32 hash_message(const char *text)
{
	u32 hash = 0;

	while (*text) {
		size_t len = strcspn(text, " :=,()[]") ?: 1;
		bool number = false;

		for (size_t i = 0; i < len; i++)
			number |= isdigit(text[i]);
		for (size_t i = 0; i < len && !number; i++)
			hash = hash * 31 + text[i];
		text += len + strspn(text + len, " ");
	}
	return hash;
}

void nw_find_flood(struct nw_machine *machine, struct nw_flood *scratch)
{
	unsigned int count = 0, repeats = 0;
	struct kmsg_dump_iter iter;
	const char *text;
	u32 commonest = 0;

	nw_seek_latest(&iter, NW_FLOOD_MESSAGES);
	while (count < NW_FLOOD_MESSAGES && (text = next_message(&iter, scratch)))
		scratch->hashes[count++] = hash_message(text);
	for (unsigned int i = 0; i < count; i++) {
		unsigned int same = 0;

		for (unsigned int j = i; j < count; j++)
			same += scratch->hashes[j] == scratch->hashes[i];
		if (same > repeats) {
			repeats = same;
			commonest = scratch->hashes[i];
		}
	}
	if (repeats < 2)
		return;

	nw_seek_latest(&iter, NW_FLOOD_MESSAGES);
	for (int i = 0; i < NW_FLOOD_MESSAGES && (text = next_message(&iter, scratch)); i++) {
		if (hash_message(text) == commonest) {
			strscpy(machine->message, text, sizeof(machine->message));
			machine->repeats = repeats;
			machine->nr_messages = count;
			return;
		}
	}
}
