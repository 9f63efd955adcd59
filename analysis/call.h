/* SPDX-License-Identifier: GPL-2.0 */
/* Calls and returns, on paper. */
#ifndef NW_ANALYSIS_CALL_H
#define NW_ANALYSIS_CALL_H

#include "emulate.h"

/* Leaves @state as it is once @target has returned. */
void nw_call(struct nw_emulator *emulator, struct nw_state *state, struct nw_value target);

/* What a return instruction does. Returns the address. */
struct nw_value nw_pop_return(struct nw_emulator *emulator, struct nw_state *state);

#endif
