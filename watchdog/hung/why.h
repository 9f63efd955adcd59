/* SPDX-License-Identifier: GPL-2.0 */
/* /proc/nmiwatch/why. */
#ifndef NW_HUNG_WHY_H
#define NW_HUNG_WHY_H

int nw_why_publish(void);

#endif
