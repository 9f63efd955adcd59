/* SPDX-License-Identifier: GPL-2.0 */
/* The memory of the driver in look_sample.c. */
#ifndef LOOK_SAMPLE_H
#define LOOK_SAMPLE_H

#include "analysis/types.h"

struct acme {
	u64 laps;
	u32 ready;
	u32 done;
	u32 lock;
	u32 other_lock;
	u32 sequence;
	u32 delay;
	u32 queues[32];
};

#endif
