/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A look at the code of a stuck CPU or task. From its registers, each function on its stack is
 * followed to its return, which gives the registers of the next. On the way that shows the loops
 * that it is in, what they wait for, and what it will write and unlock.
 */
#ifndef NW_ANALYSIS_LOOK_H
#define NW_ANALYSIS_LOOK_H

#include "look_state.h"

/* @stack is the task's. */
void nw_look_begin(struct nw_look *look, const struct nw_code_ops *ops, struct nw_range stack);

/* At @look->context: first the code that runs, and then each that it has interrupted. */
void nw_look_at_context(struct nw_look *look);

#endif
