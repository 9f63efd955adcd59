/* SPDX-License-Identifier: GPL-2.0 */
/* The mark that each boot leaves on the disk, once it has saved the account of the last. */
#ifndef LAST_MARK_H
#define LAST_MARK_H

#include <stdint.h>

#include "boot.h"

#define STATE_PATH "/var/lib/nmiwatch"

/* @region is where its flight recorder was, or zero. */
struct mark {
	struct boot boot;
	uint64_t region;
};

/* The latest that is not @running's. Its boot has no source if there is none. */
struct mark mark_of_last_boot(const struct boot *running);

bool mark_is_made(const struct boot *running);

/* Says why, and returns false, if it fails. */
bool mark_make(const struct boot *running, uint64_t region);

#endif
