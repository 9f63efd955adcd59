/* SPDX-License-Identifier: GPL-2.0 */
/* Code that says "this is fine", by touch_nmi_watchdog() or by our own calls. */
#ifndef NW_EXCUSE_H
#define NW_EXCUSE_H

#include <linux/types.h>

/* Whether @cpu has been excused since the last call with this @cursor. Any context. */
bool nw_was_excused(unsigned int cpu, unsigned int *cursor);

/* How long ago this CPU was last excused. */
u64 nw_since_excuse_ns(u64 now);

#endif
