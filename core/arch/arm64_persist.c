// SPDX-License-Identifier: GPL-2.0
/* arm64: memory that is to outlive a reset. */
#include <linux/ioport.h>
#include <linux/mm.h>
#include <linux/of.h>
#include <linux/of_address.h>
#include <linux/of_reserved_mem.h>
#include <asm/cache.h>

#include "arch/persist.h"

void nw_write_back(void *start, unsigned int bytes)
{
	/* DminLine: the smallest line of any data cache, as a power of two of words. */
	unsigned long line = 4UL << (read_cpuid_cachetype() >> 16 & 15);
	unsigned long end = (unsigned long)start + bytes;

	/* Some cores have errata for a clean alone. */
	for (unsigned long at = round_down((unsigned long)start, line); at < end; at += line)
		asm volatile("dc civac, %0" : : "r" (at) : "memory");
	dsb(sy);
}

/* The node of /reserved-memory that overlaps @range, or NULL. */
static const struct reserved_mem *reservation_in(const struct resource *range)
{
	struct device_node *parent = of_find_node_by_path("/reserved-memory"), *node;
	const struct reserved_mem *found = NULL;

	for_each_available_child_of_node(parent, node) {
		const struct reserved_mem *its = of_reserved_mem_lookup(node);

		if (its && its->base <= range->end && its->base + its->size > range->start)
			found = its;
	}
	of_node_put(parent);
	return found;
}

static bool is_listed_as_ram(struct resource *range)
{
	struct device_node *node;
	struct resource ram;
	bool found = false;

	for_each_node_by_type(node, "memory") {
		for (int i = 0; !of_address_to_resource(node, i, &ram); i++)
			found |= of_device_is_available(node) && resource_contains(&ram, range);
	}
	return found;
}

/* Either a node of the device tree reserves it for us, or mem= has cut it off. */
const char *nw_why_not_set_aside(phys_addr_t start, size_t bytes)
{
	struct resource range = DEFINE_RES_MEM(start, bytes);
	const struct reserved_mem *its = reservation_in(&range);

	if (its && strstarts(its->name, "nmiwatch") && its->base <= start &&
	    its->base + its->size > range.end)
		return NULL;
	if (its || region_intersects(start, bytes, IORESOURCE_MEM, IORES_DESC_NONE) !=
		   REGION_DISJOINT)
		return "it is set aside for something else";
	return is_listed_as_ram(&range) ? NULL : "the device tree does not list it as memory";
}
