/* SPDX-License-Identifier: GPL-2.0 */
/* The whole terminal, by ncurses. It is given back however the program exits. */
#ifndef TOP_SCREEN_H
#define TOP_SCREEN_H

#include "lib/message.h"
#include "textbuf.h"

enum { SCREEN_NO_KEY = -1, SCREEN_RESIZED = -2 };

struct screen_size {
	size_t rows, columns;
};

/* Returns false if standard output is no terminal, or one that cannot do it. */
bool screen_open(void);
void screen_close(void);

/* The room for text. */
struct screen_size screen_size(void);

/* What does not fit is cut off. Under it come the latest note(), if any, and @keys. */
void screen_show(const struct textbuf *buf, const char *keys);

/* Never waits. */
int screen_key(void);

#endif
