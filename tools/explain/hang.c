// SPDX-License-Identifier: GPL-2.0
/* Parses and finds the blocks of a hung task's report. */
#include "hang.h"
#include "lib/waits.h"

#define WAITING	"waiting for "
#define IN	", in "

const char *parse_wait(const char *text, struct frame *function)
{
	const char *place = strstr(text, IN);

	if (place)
		parse_function(place + strlen(IN), function);
	return strncmp(text, WAITING, strlen(WAITING)) ? NULL : wait_name(text + strlen(WAITING));
}

/* The words follow "(COMM), ". A name can hold anything, and the words can end in "()". */
static const char *find_words(const char *text)
{
	const char *words = "";

	for (const char *at = text; (at = strstr(at, "), ")); at++) {
		if (!*words || at[-1] != '(')
			words = at + strlen("), ");
	}
	return words;
}

struct block *hang_add_block(struct hang *hang, const struct event *event)
{
	struct block *block = &hang->blocks[hang->nr_blocks];

	if (hang->nr_blocks == MAX_BLOCKS)
		return NULL;
	hang->nr_blocks++;
	block->on_chain = strncmp(event->text, "suspect", strlen("suspect")) != 0;
	block->cpu = event->cpu;
	block->pid = event->pid;
	block->waits_for = parse_wait(find_words(event->text), &block->function);
	return block;
}

const struct block *hang_find_block(const struct hang *hang, int cpu, int pid)
{
	for (const struct block *at = hang->blocks; at < hang->blocks + hang->nr_blocks; at++) {
		if (cpu != UNKNOWN ? at->cpu == cpu : at->pid == pid)
			return at;
	}
	return NULL;
}
