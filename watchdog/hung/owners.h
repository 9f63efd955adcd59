/* SPDX-License-Identifier: GPL-2.0 */
/* Who holds a sleeping lock. */
#ifndef NW_HUNG_OWNERS_H
#define NW_HUNG_OWNERS_H

#include "survey.h"

/* Fills in the list and the times of @found, from the lock and from @waiter's last. */
void nw_find_owners(struct nw_survey *survey, const struct nw_task *waiter,
		    struct nw_holders *found);

#endif
