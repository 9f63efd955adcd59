/* SPDX-License-Identifier: GPL-2.0 */
/* Calls and returns, on paper. */
#ifndef NW_ANALYSIS_CALL_H
#define NW_ANALYSIS_CALL_H

#include "emulate.h"

/* Leaves @state as it is once @target has returned. */
void nw_call(struct nw_emulator *emulator, struct nw_paper *state, struct nw_value target);

void nw_finish_call(struct nw_emulator *emulator, struct nw_paper *state, struct nw_value result);

/* The result register after a callee that was followed only in part. It may have no result. */
struct nw_value nw_result_so_far(struct nw_emulator *emulator, struct nw_value before,
				 struct nw_value after);

/* What a return instruction does. Returns the address. */
struct nw_value nw_pop_return(struct nw_emulator *emulator, struct nw_paper *state);

#endif
