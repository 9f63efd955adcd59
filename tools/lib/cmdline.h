/* SPDX-License-Identifier: GPL-2.0 */
/* Parameters as the kernel reads them, from its command line or a module's. */
#ifndef LIB_CMDLINE_H
#define LIB_CMDLINE_H

#include <stdbool.h>

/*
 * Cuts the next NAME[=VALUE] out of *@text. Quotes are dropped, and a dash in @name becomes
 * an underscore. @value is "" if there is none. Returns false at the end, or at "--".
 */
bool next_parameter(char **text, char **name, char **value);

/* What the words of one or more nmi_watchdog= come to: "0", "1", or NULL if they do not say. */
struct nmi_words {
	const char *on, *panic;
	bool raw_event;
};

void read_nmi_words(struct nmi_words *words, char *value);

#endif
