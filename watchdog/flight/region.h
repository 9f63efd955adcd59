/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that was set aside for the flight recorder. */
#ifndef NW_FLIGHT_REGION_H
#define NW_FLIGHT_REGION_H

#include <linux/types.h>

/**
 * struct nw_region - written as the module comes and goes
 * @base: where it is mapped; NULL if there is none
 * @start: its physical address
 * @bytes: its size; zero if none was asked for
 * @refusal: why the range that was asked for is not used, or NULL
 */
struct nw_region {
	void *base;
	phys_addr_t start;
	size_t bytes;
	const char *refusal;
};

const struct nw_region *nw_region(void);

/* These may sleep. The first returns whether there is a region, of @least bytes or more. */
bool nw_region_setup(size_t least);
void nw_region_refuse(const char *why);
void nw_region_shutdown(void);

#endif
