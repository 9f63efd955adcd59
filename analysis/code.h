/* SPDX-License-Identifier: GPL-2.0 */
/* How the analysis gets at the code and the memory of a running kernel. It only ever reads. */
#ifndef NW_ANALYSIS_CODE_H
#define NW_ANALYSIS_CODE_H

#include "insn.h"
#include "names.h"

#define NW_KNOWN_FUNCTIONS 32

struct nw_range {
	u64 start;
	u64 size;
};

/**
 * struct nw_function - what the symbols say of a function
 * @range: its bytes; empty if it has no name
 * @role: on a stack
 * @callee: what a call of it does
 * @in_module: it is no part of the kernel's image
 * @cold: it is the part of another function that the compiler has put aside
 * @waits: it spins for a lock, a call or a callback
 * @calls_back: it runs callbacks, so its loop is not theirs
 * @outermost: nothing that calls it is of interest
 */
struct nw_function {
	struct nw_range range;
	enum nw_role role;
	enum nw_callee callee;
	bool in_module;
	bool cold;
	bool waits;
	bool calls_back;
	bool outermost;
};

/**
 * struct nw_code_ops - the machine
 * @isa: its instruction set
 * @read: copies from RAM. It fails for any other address, which may be a device's.
 * @describe: the function at an address; slow
 * @may_lock: a quick test that is true at least for the functions that take or drop a lock
 * @strip: takes the signature off a return address
 * @jiffies: the address of that clock
 * @no_return: that of the stack protector's panic, or zero. What follows its call is unrelated.
 */
struct nw_code_ops {
	const struct nw_isa *isa;
	bool (*read)(void *to, u64 address, unsigned int size);
	void (*describe)(struct nw_function *function, u64 address);
	bool (*may_lock)(u64 address);
	u64 (*strip)(u64 address);
	u64 jiffies;
	u64 no_return;
};

/**
 * struct nw_code - one reading of the code
 * @ops: the machine
 * @budget: how many more instructions may be decoded; this bounds all that reads code
 * @nr_described: how many functions have been; @functions has the latest
 * @functions: spare asking again
 * @window: the address of @bytes
 * @nr_bytes: how many of them are valid
 * @bytes: the code that was read last
 * @copied: memory that is read from @copy instead, such as the stack of a task that runs on
 * @copy: its bytes
 */
struct nw_code {
	const struct nw_code_ops *ops;
	unsigned int budget;
	unsigned int nr_described;
	struct nw_function functions[NW_KNOWN_FUNCTIONS];
	u64 window;
	unsigned int nr_bytes;
	u8 bytes[256];
	struct nw_range copied;
	const u8 *copy;
};

static inline bool nw_is_in(struct nw_range range, u64 address)
{
	return address - range.start < range.size;
}

void nw_code_init(struct nw_code *code, const struct nw_code_ops *ops, unsigned int budget);
struct nw_function nw_function_at(struct nw_code *code, u64 address);

/* Returns the step that transfers control, or NULL. With the budget spent, that is a trap. */
const struct nw_step *nw_fetch(struct nw_code *code, struct nw_insn *insn, u64 address);

/* A number of @size bytes. Both machines are little-endian. */
bool nw_read_number(const struct nw_code *code, u64 *number, u64 address, unsigned int size);

#endif
