/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A copy of the latest report on a flood, which that flood can overwrite in the log before any
 * console or reader gets to it. For the printer, in any context.
 */
#ifndef NW_COPY_H
#define NW_COPY_H

/* The lines between these two are copied. @owner is whatever the report is about. */
void nw_copy_begin(const void *owner);
void nw_copy_line(const char *line);
void nw_copy_end(void);

/* Once the flood is over, or before a panic: log the copy, if it is @owner's and was lost. */
void nw_say_copy_if_lost(const void *owner);

#endif
