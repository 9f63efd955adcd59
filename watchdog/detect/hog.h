/* SPDX-License-Identifier: GPL-2.0 */
/* Hogs: a CPU takes interrupts, but stays in the kernel without a context switch. */
#ifndef NW_HOG_H
#define NW_HOG_H

#include "check.h"

/* For a hog that is tracked: it has lasted, or has not given way when it was asked to. */
bool nw_hog_is_unyielding(const struct nw_check *check);

/* Until then, find out at once which hogs do not give way. Any context. */
void nw_hurry_hogs(u64 until_ns);

void nw_hog_check(const struct nw_check *check);

int nw_hog_setup(void);

#endif
