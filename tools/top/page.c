// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "page.h"

void page_add(struct page *page, enum line_style style, const char *fmt, ...)
{
	struct line line = { .style = style };
	va_list args;

	va_start(args, fmt);
	if (vasprintf(&line.text, fmt, args) < 0)
		die("out of memory");
	va_end(args);
	page->lines = grow(page->lines, page->count, sizeof(line));
	page->lines[page->count++] = line;
}

void page_wrap(struct page *page, enum line_style style, const char *text, size_t columns)
{
	while (strlen(text) > columns) {
		const char *space = memrchr(text, ' ', columns + 1);

		if (!space)
			break;
		page_add(page, style, "%.*s", (int)(space - text), text);
		text = space + 1;
	}
	page_add(page, style, "%s", text);
}

void page_free(struct page *page)
{
	for (size_t i = 0; i < page->count; i++)
		free(page->lines[i].text);
	free(page->lines);
	*page = (struct page) {};
}
