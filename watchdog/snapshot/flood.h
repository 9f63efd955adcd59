/* SPDX-License-Identifier: GPL-2.0 */
/* The commonest of the log's latest messages, whose sender keeps a console busy. Any context. */
#ifndef NW_FLOOD_H
#define NW_FLOOD_H

#include <linux/types.h>

#include "machine.h"

#define NW_FLOOD_MESSAGES 128

struct nw_flood {
	u32 hashes[NW_FLOOD_MESSAGES];
	char line[1024];
};

void nw_find_flood(struct nw_machine *machine, struct nw_flood *scratch);

#endif
