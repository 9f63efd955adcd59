/* SPDX-License-Identifier: GPL-2.0 */
/* Readers: a task loops within one read-side section of preemptible RCU. */
#ifndef NW_READER_H
#define NW_READER_H

#include "check.h"

#ifdef CONFIG_PREEMPT_RCU
void nw_reader_check(const struct nw_check *check);
#else
static inline void nw_reader_check(const struct nw_check *check) {}
#endif

#endif
