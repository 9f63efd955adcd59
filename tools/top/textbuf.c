// SPDX-License-Identifier: GPL-2.0
/* Collects the lines of one update of nmiwatch top. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/message.h"
#include "textbuf.h"

void textbuf_add(struct textbuf *buf, enum line_style style, const char *fmt, ...)
{
	struct line line = { .style = style };
	va_list args;

	va_start(args, fmt);
	if (vasprintf(&line.text, fmt, args) < 0)
		die("out of memory");
	va_end(args);
	buf->lines = grow(buf->lines, buf->count, sizeof(line));
	buf->lines[buf->count++] = line;
}

void textbuf_wrap(struct textbuf *buf, enum line_style style, const char *text, size_t columns)
{
	while (strlen(text) > columns) {
		const char *space = memrchr(text, ' ', columns + 1);

		if (!space)
			break;
		textbuf_add(buf, style, "%.*s", (int)(space - text), text);
		text = space + 1;
	}
	textbuf_add(buf, style, "%s", text);
}

void textbuf_free(struct textbuf *buf)
{
	for (size_t i = 0; i < buf->count; i++)
		free(buf->lines[i].text);
	free(buf->lines);
	*buf = (struct textbuf) {};
}
