/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel itself has on record of who waits for whom. Any context. */
#ifndef NW_RECORDS_H
#define NW_RECORDS_H

#include "analysis/live_rules.h"

/* Its nodes are those of stuck.h. */
extern const struct nw_live_ops nw_records;

#endif
