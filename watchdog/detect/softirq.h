/* SPDX-License-Identifier: GPL-2.0 */
/* Softirq loops: a tasklet, a BH work item or a poll keeps asking to be run again. */
#ifndef NW_SOFTIRQ_H
#define NW_SOFTIRQ_H

#include "check.h"

void nw_softirq_check(const struct nw_check *check);

int nw_softirq_setup(void);

#endif
