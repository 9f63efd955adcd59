/* SPDX-License-Identifier: GPL-2.0 */
/* A log's bytes as lines of bounded length, without what terminals and encodings add. */
#ifndef EXPLAIN_LINES_H
#define EXPLAIN_LINES_H

#include <stdio.h>

#define MAX_LINE 16384

typedef void line_fn(void *context, char *line, unsigned long number);

/**
 * lines_read() - pass on each line of a log
 * @file: read to its end
 * @take: gets a line, which it may change; a longer one than MAX_LINE comes in pieces
 * @context: for @take
 *
 * Return: NULL, or why @file cannot be read and what to do about it.
 */
const char *lines_read(FILE *file, line_fn *take, void *context);

#endif
