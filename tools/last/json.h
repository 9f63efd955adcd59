/* SPDX-License-Identifier: GPL-2.0 */
/* Accounts as JSON; see Documentation/last.rst. */
#ifndef LAST_JSON_H
#define LAST_JSON_H

#include <stdio.h>

#include "account.h"

/* The first of @count, with the others as "earlier". */
void accounts_print_json(FILE *to, const struct account *accounts, size_t count);

#endif
