/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers for strings. */
#ifndef LIB_TEXT_H
#define LIB_TEXT_H

#include <stdbool.h>

/* A copy with \xNN for every byte that is a backslash, in @also, or not printable ASCII. */
char *escape(const char *text, const char *also);

bool ends_with(const char *text, const char *ending);

#endif
