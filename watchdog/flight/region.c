// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the flight recorder's memory. A write to a wrong range would corrupt the kernel or drive a
 * device, so a range must show that it is ours. If it does not, the watchdog runs without it.
 */
#include <linux/io.h>
#include <linux/ioport.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sizes.h>

#include "arch/persist.h"
#include "flight_format.h"
#include "region.h"

#define MAX_BYTES	SZ_64M

/* What each of its zones begins with. ramoops does not always claim its memory. */
#define RAMOOPS_MAGIC	0x43474244

static char *parameter;
module_param_named(recorder, parameter, charp, 0400);
MODULE_PARM_DESC(recorder, "SIZE@ADDRESS: memory that is set aside for the flight recorder");

static struct nw_region region;
static bool claimed;

const struct nw_region *nw_region(void)
{
	return &region;
}

static const char *claim_parameter(void)
{
	const char *why;
	char *at, *end;

	region.bytes = memparse(parameter, &at);
	region.start = memparse(at + !!*at, &end);
	if (*at != '@' || end == at + 1 || *end || !region.bytes)
		return "recorder= takes SIZE@ADDRESS, such as 2M@0x20000000";
	if (!PAGE_ALIGNED(region.start | region.bytes))
		return "its address and size are not whole pages";
	if (region.start + region.bytes < region.start)
		return "it goes past the last address";
	if (region_intersects(region.start, region.bytes, IORESOURCE_SYSTEM_RAM,
			      IORES_DESC_NONE) != REGION_DISJOINT)
		return "the kernel uses that memory";
	why = nw_why_not_set_aside(region.start, region.bytes);
	if (why)
		return why;
	/* That is how memmap=SIZE#ADDRESS marks it, and keeps it from all drivers. */
	if (region_intersects(region.start, region.bytes, IORESOURCE_MEM, IORES_DESC_ACPI_TABLES) ==
	    REGION_INTERSECTS)
		return NULL;
	claimed = request_mem_region(region.start, region.bytes, "nmiwatch");
	return claimed ? NULL : "a driver has claimed that memory";
}

static bool has_ramoops(void)
{
	if (nw_flight_is_header(region.base))
		return false;
	for (size_t at = 0; at < region.bytes; at += PAGE_SIZE) {
		if (*(u32 *)(region.base + at) == RAMOOPS_MAGIC)
			return true;
	}
	return false;
}

static const char *map(size_t least)
{
	if (region.bytes < least)
		return "it is too small for this many CPUs";
	if (region.bytes > MAX_BYTES)
		return "it is over 64M";
	if (!IS_ALIGNED(region.start, NW_FLIGHT_ALIGN))
		return "it is not aligned to 4096";
	region.base = memremap(region.start, region.bytes, MEMREMAP_WB);
	return region.base ? NULL : "it cannot be mapped";
}

bool nw_region_setup(size_t least)
{
	phys_addr_t bytes;
	bool is_reserved = reserve_mem_find_by_name("nmiwatch", &region.start, &bytes);
	const char *why = NULL;

	if (is_reserved)
		region.bytes = bytes;
	else if (parameter && *parameter)
		why = claim_parameter();
	else
		return false;
	why = why ?: map(least);
	if (!why && !is_reserved && has_ramoops())
		why = "ramoops has its records there";
	if (why)
		nw_region_refuse(why);
	return !why;
}

void nw_region_refuse(const char *why)
{
	pr_warn("no flight recorder in %zuK at %pa: %s\n", region.bytes / SZ_1K, &region.start,
		why);
	region.refusal = why;
	nw_region_shutdown();
}

void nw_region_shutdown(void)
{
	if (region.base)
		memunmap(region.base);
	if (claimed)
		release_mem_region(region.start, region.bytes);
	region.base = NULL;
	claimed = false;
}
