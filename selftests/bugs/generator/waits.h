/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_WAITS_H
#define BUGS_WAITS_H

#include "bug.h"

/* The type of the part's lock, and its initialisation. It must have one. */
const char *lock_type(const struct part *part);
void put_lock_init(const struct part *part);

void put_take(const struct part *part);
void put_drop(const struct part *part);

/* The function that a wait needs, if any, and the wait itself. */
void put_wait_callee(const struct bug *bug, const struct part *part);
void put_wait(const struct bug *bug, const struct part *part);

#endif
