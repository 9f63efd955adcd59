// SPDX-License-Identifier: GPL-2.0
/* Splits a command line into parameters, by the kernel's rules for quotes and dashes. */
#include <ctype.h>
#include <string.h>

#include "cmdline.h"

bool next_parameter(char **text, char **name, char **value)
{
	char *from = *text + strspn(*text, " \t\r\n"), *to = from;
	bool quoted = false;

	if (!*from)
		return false;
	for (*name = to; *from && (quoted || !isspace((unsigned char)*from)); from++) {
		if (*from == '"')
			quoted = !quoted;
		else
			*to++ = *from;
	}
	*text = from + !!*from;
	*to = '\0';
	if (!strcmp(*name, "--"))
		return false;
	for (to = *name; *to && *to != '='; to++) {
		if (*to == '-')
			*to = '_';
	}
	*value = to + !!*to;
	*to = '\0';
	return true;
}

void read_nmi_words(struct nmi_words *words, char *value)
{
	for (const char *word; (word = strsep(&value, ","));) {
		if (!strcmp(word, "0") || !strcmp(word, "1"))
			words->on = *word == '1' ? "1" : "0";
		else if (!strcmp(word, "panic") || !strcmp(word, "nopanic"))
			words->panic = *word == 'p' ? "1" : "0";
		else if (*word == 'r')
			words->raw_event = true;
	}
}
