/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One run of nmiwatch last.
 *
 *   banks.c, record.c     the flight recorder's records; names.c and functions.c name their samples
 *   journal.c, wtmp.c     the boots that the disk knows of, with mark.c
 *   pstore.c, kdump.c     the logs of crashes
 *   sources.c             which of all that is the last boot's, with boot.c and crash_log.c
 *   history.c             that to an account, with from_record.c and from_log.c
 *   text.c, json.c        an account to the output, and with save.c and summary.c to files
 */
#ifndef LAST_RUN_H
#define LAST_RUN_H

#include <stdbool.h>

/* Returns the exit status. */
int last_run(bool json, bool save);

#endif
