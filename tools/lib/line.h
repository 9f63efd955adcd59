/* SPDX-License-Identifier: GPL-2.0 */
/* Files that hold one line, as in /proc/sys. */
#ifndef LINE_H
#define LINE_H

#include <stdbool.h>

/* Without its newline, for the caller to free. NULL if there is no such file. */
char *line_read(const char *directory, const char *name);

/* Returns false, with errno set, if it fails. */
bool line_write(const char *directory, const char *name, const char *text);

#endif
