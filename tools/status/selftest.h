/* SPDX-License-Identifier: GPL-2.0 */
/* Shows that each CPU is watched, by stalling it for a moment. */
#ifndef STATUS_SELFTEST_H
#define STATUS_SELFTEST_H

/* Returns the exit status. */
int selftest_all_cpus(void);

#endif
