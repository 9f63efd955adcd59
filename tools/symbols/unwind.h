/* SPDX-License-Identifier: GPL-2.0 */
/* From a sample's frame pointers, and any copy of its stack, to its callers in user space. */
#ifndef SYMBOLS_UNWIND_H
#define SYMBOLS_UNWIND_H

#include "module/session.h"

enum unwind_method {
	UNWIND_AUTO,		/* copy stacks only where frame pointers will not do */
	UNWIND_FP,
	UNWIND_EH_FRAME,
};

struct callers;
struct process;
struct unwinder;

/* @method is UNWIND_FP unless @session copies stacks. */
struct unwinder *unwinder_open(struct session *session, enum unwind_method method);
void unwinder_close(struct unwinder *unwinder);

/* For a @sample that has user frames. @copy may be NULL. The result lasts until the next call. */
const struct callers *unwind(struct unwinder *unwinder, struct process *process,
			     const struct nmiwatch_sample *sample, const struct stack_copy *copy);

#endif
