/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading at an address that may be anything: freed, unmapped, or a device's, which must not be
 * read at all. Each gives zero unless the address is aligned and in RAM. Any context.
 */
#ifndef NW_ARCH_PEEK_H
#define NW_ARCH_PEEK_H

#include <linux/uaccess.h>

#include "arch/inspect.h"

static inline u64 nw_number_at(u64 address, unsigned int size)
{
	u64 number = 0;

	if (!IS_ALIGNED(address, size) || !nw_is_ram(address) ||
	    copy_from_kernel_nofault(&number, (void *)address, size))
		return 0;
	return number;
}

static inline u64 nw_word_at(u64 address)
{
	return nw_number_at(address, sizeof(u64));
}

static inline u32 nw_u32_at(u64 address)
{
	return nw_number_at(address, sizeof(u32));
}

/* The whole word that begins at that field. */
#define nw_field_of(address, type, field) nw_word_at((address) + offsetof(type, field))

#endif
