/* SPDX-License-Identifier: GPL-2.0 */
/* What systemd's journal has of the last boot. */
#ifndef LAST_JOURNAL_H
#define LAST_JOURNAL_H

#include "boot.h"

/*
 * The latest before @running. It has no source if there is none. If a kdump kernel's comes in
 * between, that is passed over, and @kdump gets its start.
 */
struct boot journal_last_boot(const struct boot *running, double *kdump);

/* The end of its kernel's log, for the caller to free; or NULL. */
char *journal_kernel_log(const struct boot *boot);

#endif
