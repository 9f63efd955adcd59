/* SPDX-License-Identifier: GPL-2.0 */
/* Which callback another CPU has called through a pointer, which its frame records do not say. */
#ifndef NW_DISPATCHED_H
#define NW_DISPATCHED_H

#include "analysis/look.h"

/*
 * @record is the frame record of the function on @cpu that runs callbacks of this @kind. Returns
 * false unless exactly one is found. Any context.
 */
bool nw_find_dispatched(struct nw_entry_point *to, unsigned int cpu, enum nw_callback kind,
			u64 record);

#endif
