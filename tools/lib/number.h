/* SPDX-License-Identifier: GPL-2.0 */
/* The numbers that options take. A bad one ends the program. */
#ifndef LIB_NUMBER_H
#define LIB_NUMBER_H

/* The value of @option, which must lie between @min and @max. */
long parse_whole(const char *option, const char *text, long min, long max);
double parse_seconds(const char *option, const char *text);

#endif
