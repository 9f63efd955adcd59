/* SPDX-License-Identifier: GPL-2.0 */
/* What a kernel's log adds to an account, by way of explain. */
#ifndef LAST_FROM_LOG_H
#define LAST_FROM_LOG_H

#include "account.h"
#include "crash_log.h"

/* Its incidents, and any oops or panic. By now the account has its boot, and any recorded CPUs. */
void account_add_log(struct account *account, const struct crash_log *log);

#endif
