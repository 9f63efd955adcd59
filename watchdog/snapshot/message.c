// SPDX-License-Identifier: GPL-2.0
/* Reading the kernel's log. Each line comes as "<PRIORITY>[TIME][CALLER] TEXT", or without a []. */
#include <linux/ctype.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "message.h"

/* A priority is eight times the facility, plus the level. The kernel's facility is zero. */
#define FIRST_USER_PRIORITY 8

void nw_seek_latest(struct kmsg_dump_iter *iter, unsigned int count)
{
	kmsg_dump_rewind(iter);
	if (iter->next_seq > iter->cur_seq + count)
		iter->cur_seq = iter->next_seq - count;
}

/* If *@text is one of @before, a padded number and @after, takes the number and moves to @after. */
static bool take_number(char **text, const char *before, char after, u64 *number)
{
	char *at = *text;

	if (!*at || !strchr(before, *at++))
		return false;
	while (*at == ' ')
		at++;
	if (!isdigit(*at))
		return false;
	for (*number = 0; isdigit(*at); at++)
		*number = *number * 10 + *at - '0';
	if (*at != after)
		return false;
	*text = at;
	return true;
}

/* Returns where the text starts. */
static char *parse_prefix(char *line, struct nw_message *message)
{
	u64 priority, seconds, micros, caller;
	char *at, *brackets;

	if (!take_number(&line, "<", '>', &priority))
		return line;
	message->from_user = priority >= FIRST_USER_PRIORITY;
	brackets = ++line;

	at = line;
	if (take_number(&at, "[", '.', &seconds) && take_number(&at, ".", ']', &micros)) {
		message->time_ns = seconds * NSEC_PER_SEC + micros * NSEC_PER_USEC;
		message->has_time = true;
		line = at + 1;
	}
	if (*line == '[') {
		at = line + 1 + strspn(line + 1, " ");
		if (take_number(&at, "CT", ']', &caller))
			line = at + 1;
	}
	return line + (line != brackets && *line == ' ');
}

bool nw_next_message(struct kmsg_dump_iter *iter, struct nw_message *message, char *line,
		     size_t size)
{
	size_t len, prefix;
	char *end, *at;

	if (!size || !kmsg_dump_get_line(iter, true, line, size - 1, &len))
		return false;
	end = line + len - (len && line[len - 1] == '\n');
	*end = '\0';
	*message = (struct nw_message) {};
	message->text = parse_prefix(line, message);

	/* Every line has the same prefix. */
	prefix = message->text - line;
	at = strchr(message->text, '\n');
	if (!at)
		return true;
	for (const char *from = at; from < end; at++) {
		*at = *from;
		from += *at == '\n' ? 1 + prefix : 1;
	}
	*at = '\0';
	return true;
}
