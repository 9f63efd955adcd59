/* SPDX-License-Identifier: GPL-2.0 */
/* Files that hold one line, as in /proc/sys and sysfs. */
#ifndef LIB_LINE_H
#define LIB_LINE_H

#include <stdbool.h>

/* Without its newline, for the caller to free. NULL, with errno set, if it cannot be read. */
char *line_try_read(const char *directory, const char *name);

/* The same, but NULL only if there is no such file. Any other failure ends the program. */
char *line_read(const char *directory, const char *name);

/* Whether it can be read, and is @text. */
bool line_is(const char *directory, const char *name, const char *text);

/* The number that it begins with, or @otherwise if it cannot be read. */
long line_number(const char *directory, const char *name, long otherwise);

/* Returns false, with errno set, if it fails. */
bool line_write(const char *directory, const char *name, const char *text);

#endif
