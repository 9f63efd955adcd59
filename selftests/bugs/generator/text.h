/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_TEXT_H
#define BUGS_TEXT_H

#include <stdio.h>

#include "bug.h"

/* Whether the part's device is busy, which it is until the bug is released. */
#define BUSY "readl(dev->regs$N + STAGE_STATUS) & STAGE_BUSY"

/* From now on put() writes to that file, about that part of that bug. */
void put_about(FILE *file, const struct bug *bug, const struct part *part);

/*
 * As printf(), but it then replaces these:
 *	$N	the part's number, which ends the names of its fields
 *	$P	the bug's prefix
 *	$C	the part's callee
 *	$L, $W	the lock that it holds, and the one that it waits for
 *	$A	the number of the part that it waits for
 *	$B	the call with which its loop lets others run
 */
__attribute__((format(printf, 1, 2))) void put(const char *format, ...);

#endif
