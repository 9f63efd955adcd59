/* SPDX-License-Identifier: GPL-2.0 */
#include_next <linux/limits.h>
#include <stdint.h>

#define U32_MAX (~0U)
#define U64_MAX (~0ULL)
