/* SPDX-License-Identifier: GPL-2.0 */
/* All that analysis/ takes from outside itself, in the kernel and in user space. */
#ifndef NW_ANALYSIS_TYPES_H
#define NW_ANALYSIS_TYPES_H

#ifdef __KERNEL__
#include <linux/stddef.h>
#include <linux/types.h>
#else
#include <stdbool.h>
#include <stddef.h>

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long s64;
#endif

#endif
