/* SPDX-License-Identifier: GPL-2.0 */
/* One run of nmiwatch status. */
#ifndef STATUS_SHOW_H
#define STATUS_SHOW_H

enum status_format { STATUS_TEXT, STATUS_JSON, STATUS_PROMETHEUS };

/* Replaces the file @path, or prints if that is NULL. Returns the exit status. */
int status_show(enum status_format format, const char *path);

#endif
