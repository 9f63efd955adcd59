/* SPDX-License-Identifier: GPL-2.0 */
/* What a pulse saw. Plain data, also compiled on the host. */
#ifndef NW_SAMPLE_H
#define NW_SAMPLE_H

#include <linux/types.h>

#include "uapi/nmiwatch.h"

#define NW_COMM_LEN 16

/* A CPU's task and stack at one instant. */
struct nw_sample {
	u64 time_ns;
	u32 pid;
	u32 tid;
	char comm[NW_COMM_LEN];		/* the task's own text: escape it */
	u8 context;			/* enum nmiwatch_context */
	u8 flags;			/* NMIWATCH_SAMPLE_* */
	u8 nr_frames;
	u64 frames[NMIWATCH_MAX_STACK];	/* the kernel's, innermost first, as in the device ABI */
};

static inline u64 nw_frame(enum nmiwatch_frame_kind kind, u64 address)
{
	return (u64)kind << 56 | (address << 8 >> 8);
}

#endif
