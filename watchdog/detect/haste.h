/* SPDX-License-Identifier: GPL-2.0 */
/* An NMI from outside may end the machine in a moment, so detectors must hurry. */
#ifndef NW_HASTE_H
#define NW_HASTE_H

#include <linux/atomic.h>

enum nw_haste {
	NW_HASTE_NONE,
	NW_HASTE_LOOK,		/* find out what is stuck, but report nothing until all have */
	NW_HASTE_REPORT,	/* report it now */
};

/* Whoever raises it from NW_HASTE_NONE owns it, until that puts it back. */
extern atomic_t nw_haste_level;

static inline enum nw_haste nw_haste(void)
{
	return atomic_read(&nw_haste_level);
}

static inline bool nw_change_haste(enum nw_haste from, enum nw_haste to)
{
	return atomic_cmpxchg(&nw_haste_level, from, to) == from;
}

#endif
