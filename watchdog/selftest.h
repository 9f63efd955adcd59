/* SPDX-License-Identifier: GPL-2.0 */
/* /proc/nmiwatch/selftest */
#ifndef NW_SELFTEST_H
#define NW_SELFTEST_H

int nw_selftest_publish(void);

#endif
