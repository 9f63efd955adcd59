/* SPDX-License-Identifier: GPL-2.0 */
/* pstore's records: in /sys/fs/pstore, and where systemd has moved them. */
#ifndef LAST_PSTORE_H
#define LAST_PSTORE_H

#include "crash_log.h"

/* The latest dump of an oops or a panic, and the console of the boot before @running. */
void pstore_find(struct crash_log *dump, struct crash_log *console, const struct boot *running);

#endif
