/* SPDX-License-Identifier: GPL-2.0 */
/* arm64: following another CPU's frame records inward, from a caller to its callee. Any context. */
#ifndef NW_DESCENT_H
#define NW_DESCENT_H

#include "arch/prologue.h"

/* What x29 points to. */
struct nw_record {
	unsigned long fp;
	unsigned long lr;
};

/**
 * struct nw_descent - what the steps of one reading share
 * @code: its budget is that of the whole reading
 * @low: the lowest address of the stack
 * @canary: the task's, for the stack protector
 */
struct nw_descent {
	struct nw_scan code;
	unsigned long low;
	unsigned long canary;
};

/**
 * struct nw_call_frame - one call that has left a record
 * @record: its address
 * @lr: the return address in it
 * @top: the caller's sp
 * @loose: the caller may have moved sp below @top
 * @is_entry: it is no call, but the record in the pt_regs at @top
 * @caller: the function that @lr is in
 * @callee: the function that has the frame; unknown if the call was through a register
 */
struct nw_call_frame {
	unsigned long record;
	unsigned long lr;
	unsigned long top;
	bool loose;
	bool is_entry;
	struct nw_prologue caller;
	struct nw_prologue callee;
};

enum nw_step_result {
	NW_STEPPED,
	NW_INNERMOST,	/* no callee has left a record, or none that matters */
	NW_IN_DOUBT,
};

/* Strips the return address of its signature. @address must be on a stack. */
bool nw_read_record(struct nw_record *record, unsigned long address);

/* Whether the name of the function at @address matches, as for nw_name_is(). */
bool nw_function_is(struct nw_descent *descent, unsigned long address, const char *patterns);

/* Fills in @function as the one that has @address in it. Returns false if that has no name. */
bool nw_find_function(struct nw_descent *descent, struct nw_prologue *function,
		      unsigned long address);

/* Replace @frame with that of the last call that its function has made. */
enum nw_step_result nw_step_inward(struct nw_descent *descent, struct nw_call_frame *frame);

#endif
