/* SPDX-License-Identifier: GPL-2.0 */
/* The hung-task detector's decisions. Only its thread runs them. */
#ifndef NW_HUNG_DETECTOR_H
#define NW_HUNG_DETECTOR_H

#include <linux/types.h>

/* One pass. A threshold of zero is off. Returns the time until the next, or zero for never. */
u64 nw_detect_hangs(u64 thresh_ns);

/* As the thread ends. */
void nw_forget_hangs(void);

int nw_detector_setup(void);

#endif
