// SPDX-License-Identifier: GPL-2.0
/* Fetches instructions and describes functions, with a little memory of the latest. */
#include "code.h"

/* No smaller than this is a page. */
#define PAGE_BYTES 4096

void nw_code_init(struct nw_code *code, const struct nw_code_ops *ops, unsigned int budget)
{
	code->ops = ops;
	code->budget = budget;
	code->nr_described = 0;
	code->nr_bytes = 0;
	code->copied.size = 0;
}

struct nw_function nw_function_at(struct nw_code *code, u64 address)
{
	struct nw_function *function;

	for (unsigned int i = 0; i < code->nr_described && i < NW_KNOWN_FUNCTIONS; i++) {
		if (nw_is_in(code->functions[i].range, address))
			return code->functions[i];
	}
	function = &code->functions[code->nr_described++ % NW_KNOWN_FUNCTIONS];
	code->ops->describe(function, address);
	return *function;
}

static bool fill_window(struct nw_code *code, u64 address)
{
	unsigned int size = sizeof(code->bytes), in_page = PAGE_BYTES - address % PAGE_BYTES;

	code->window = address;
	code->nr_bytes = 0;
	if (!code->ops->read(code->bytes, address, in_page < size ? in_page : size))
		return false;
	/* The last instruction of a module can be just before a page that is not there. */
	if (in_page < size &&
	    !code->ops->read(code->bytes + in_page, address + in_page, size - in_page)) {
		while (in_page < size)
			code->bytes[in_page++] = 0;
	}
	code->nr_bytes = size;
	return true;
}

const struct nw_step *nw_fetch(struct nw_code *code, struct nw_insn *insn, u64 address)
{
	bool at_hand = code->nr_bytes && address - code->window <= code->nr_bytes - NW_INSN_BYTES;
	struct nw_step *last;

	if (code->budget && (at_hand || fill_window(code, address))) {
		code->budget--;
		code->ops->isa->decode(insn, code->bytes + (address - code->window), address);
	} else {
		insn->length = 1;
		insn->nr_steps = 1;
		insn->steps[0] = (struct nw_step) { .op = NW_OP_TRAP };
	}
	if (!insn->nr_steps || insn->steps[insn->nr_steps - 1].op < NW_OP_BRANCH)
		return NULL;
	last = &insn->steps[insn->nr_steps - 1];
	if (last->op == NW_OP_CALL && last->b == NW_REG_NONE &&
	    last->constant == code->ops->no_return)
		last->op = NW_OP_TRAP;
	return last;
}

bool nw_read_number(const struct nw_code *code, u64 *number, u64 address, unsigned int size)
{
	*number = 0;
	if (!nw_is_in(code->copied, address) || !nw_is_in(code->copied, address + size - 1))
		return code->ops->read(number, address, size);
	while (size--)
		*number = *number << 8 | code->copy[address - code->copied.start + size];
	return true;
}
