/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_SLEEPS_H
#define BUGS_SLEEPS_H

#include "bug.h"

/* The part must have a sleeping lock. */
const char *sleeping_lock_type(const struct part *part);
void put_sleeping_lock_init(const struct part *part);

/* The two functions, if the part wraps its lock. */
void put_wrappers(const struct part *part);
/* These write nothing for a part that holds neither such a lock nor RCU's. */
void put_sleeping_take(const struct part *part);
void put_sleeping_drop(const struct part *part);

void put_sleeping_wait(const struct part *holder, const struct part *part);
/* A read under the rwsem of the awaited part, which does not have to wait. */
void put_passing_read(void);
/* PREFIX_mend(), which a leaker calls last. */
void put_mend(const struct part *part);

/* A work item's queue, and the item that others put behind it. */
void put_queue_fields(const struct part *part);
void put_queue_init(const struct bug *bug, const struct part *part);
void put_sequel(const struct part *part);

#endif
