/* SPDX-License-Identifier: GPL-2.0 */
/* Accounts for people. */
#ifndef LAST_TEXT_H
#define LAST_TEXT_H

#include <stdio.h>

#include "account.h"

/* It is the @last boot's; or an earlier one's, which is shown without its CPUs. */
void account_print(FILE *to, const struct account *account, bool last);

#endif
