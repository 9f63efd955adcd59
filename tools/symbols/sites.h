/* SPDX-License-Identifier: GPL-2.0 */
/* From what debug information says of an address to a profile's site. For the main thread. */
#ifndef SYMBOLS_SITES_H
#define SYMBOLS_SITES_H

#include "debug_info.h"
#include "profile/profile.h"

/* The site of @address, which is in @function. Until the answer is known it is a stand-in. */
const struct site *sites_get(struct profile *profile, const struct function *function,
			     struct debug_info *info, uint64_t address);

/* Replaces the stand-ins of @profile whose answers have come. */
void sites_settle(struct profile *profile);

/* The same, and returns whether none is left. Any others are then hurried. */
bool sites_demand(struct profile *profile);

/* Leaves the others as they are, for good. Call it before @profile is freed. */
void sites_forget(const struct profile *profile);

#endif
