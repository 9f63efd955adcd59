/* SPDX-License-Identifier: GPL-2.0 */
/* Lines of printable ASCII, for the screen or for plain output. */
#ifndef TOP_TEXTBUF_H
#define TOP_TEXTBUF_H

#include "lib/compiler.h"

enum line_style { LINE_PLAIN, LINE_HEADING, LINE_ALERT };

struct line {
	char *text;
	enum line_style style;
};

/* An empty one is all zeros. */
struct textbuf {
	struct line *lines;
	size_t count;
};

__printf(3, 4) void textbuf_add(struct textbuf *buf, enum line_style style, const char *fmt, ...);

/* Adds @text in as many lines of @columns as it needs, broken at spaces. */
void textbuf_wrap(struct textbuf *buf, enum line_style style, const char *text, size_t columns);

/* Leaves it empty. */
void textbuf_free(struct textbuf *buf);

#endif
