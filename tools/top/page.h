/* SPDX-License-Identifier: GPL-2.0 */
/* Lines of printable ASCII, for the screen or for plain output. */
#ifndef PAGE_H
#define PAGE_H

#include "lib/util.h"

enum line_style { LINE_PLAIN, LINE_HEADING, LINE_ALERT };

struct line {
	char *text;
	enum line_style style;
};

/* An empty one is all zeros. */
struct page {
	struct line *lines;
	size_t count;
};

__printf(3, 4) void page_add(struct page *page, enum line_style style, const char *fmt, ...);

/* Adds @text in as many lines of @columns as it needs, broken at spaces. */
void page_wrap(struct page *page, enum line_style style, const char *text, size_t columns);

/* Leaves it empty. */
void page_free(struct page *page);

#endif
