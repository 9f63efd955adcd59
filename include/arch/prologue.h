/* SPDX-License-Identifier: GPL-2.0 */
/* arm64: what a function's code says of its calls and its frame. Any context. */
#ifndef NW_ARCH_PROLOGUE_H
#define NW_ARCH_PROLOGUE_H

#include <linux/types.h>

/**
 * struct nw_scan - a reader of instructions. Any address will do: it reads only RAM.
 * @budget: how many more it may read. Once that is negative, no answer means anything.
 * @page: the last that it found to be RAM
 */
struct nw_scan {
	int budget;
	unsigned long page;
};

/**
 * struct nw_prologue - a function and its frame. Depths are in bytes below the caller's sp.
 * @start: its first byte
 * @size: zero if the function is unknown
 * @record: the depth of its frame record; zero if it makes none
 * @depth: that of its sp after the prologue
 * @canary: that of the stack protector's canary, or zero
 * @written: a bit for each word that the prologue stores to, from the top
 */
struct nw_prologue {
	unsigned long start;
	u32 size;
	u32 record;
	u32 depth;
	u32 canary;
	u64 written;
};

enum nw_call { NW_NO_CODE, NW_NO_CALL, NW_DIRECT_CALL, NW_INDIRECT_CALL };

/* What comes before the return address @lr. A direct call sets @target, past any veneer. */
enum nw_call nw_call_before(struct nw_scan *code, unsigned long lr, unsigned long *target);

/* Fills in the rest of @function from its start and size. */
void nw_read_prologue(struct nw_scan *code, struct nw_prologue *function);

/* Whether the prologue stores to the word at this depth. */
bool nw_prologue_writes(const struct nw_prologue *function, unsigned long depth);

/* Whether it moves sp by a variable amount, as alloca() does. */
bool nw_has_variable_frame(struct nw_scan *code, const struct nw_prologue *function);

bool nw_calls_directly(struct nw_scan *code, const struct nw_prologue *function,
		       unsigned long target);

/* Whether it branches back from after the return address @last to before @first. */
bool nw_has_loop_over(struct nw_scan *code, const struct nw_prologue *function, unsigned long first,
		      unsigned long last);

/*
 * Finds its next jump to another function, from @offset, which it advances. Returns false if
 * there is none. @target is zero for a jump through a register.
 */
bool nw_next_tail_call(struct nw_scan *code, const struct nw_prologue *function, u32 *offset,
		       unsigned long *target);

#endif
