/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DECODE_SAMPLE_H
#define DECODE_SAMPLE_H

#include "analysis/types.h"

#define NR_SAMPLES	7

union sample_memory {
	u8 u8[64];
	u16 u16[32];
	u32 u32[16];
	u64 u64[8];
};

u64 sample(u64 a, u64 b, union sample_memory *m, unsigned int which);

#endif
