/* SPDX-License-Identifier: GPL-2.0 */
#define div64_u64(a, b) ((u64)(a) / (u64)(b))
#define div_u64(a, b) ((u64)(a) / (u32)(b))
