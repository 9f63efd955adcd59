/* SPDX-License-Identifier: GPL-2.0 */
/* Where a CPU is, and what its registers hold, if only its frame records can be read. */
#ifndef NW_ANALYSIS_RESUME_H
#define NW_ANALYSIS_RESUME_H

#include "look.h"

/*
 * @look->context has no registers, and its pc is a function's first byte or a return address.
 * @records has the frame pointer for that, and then for each caller. Returns whether it has found
 * a place where the CPU can be stuck, to which it has then moved the context.
 */
bool nw_resume(struct nw_look *look, const u64 *records, const struct nw_entry_point *callback);

#endif
