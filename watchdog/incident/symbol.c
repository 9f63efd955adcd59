// SPDX-License-Identifier: GPL-2.0
/* From frames to functions. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "symbol.h"

/* On the host, the test has its own. */
#ifdef __KERNEL__
void nw_name_frame(char *buf, size_t size, u64 frame)
{
	snprintf(buf, size, nmiwatch_frame_kind(frame) == NMIWATCH_FRAME_PC ? "%pS" : "%pB",
		 (void *)nmiwatch_frame_address(frame));
}
#endif

void nw_lookup(struct nw_symbol *symbol, u64 address)
{
	char *plus, *module;
	u64 offset, size;

	nw_name_frame(symbol->text, sizeof(symbol->text), nw_frame(NMIWATCH_FRAME_PC, address));
	plus = strchrnul(symbol->text, '+');
	module = strchrnul(plus, ' ');
	if (sscanf(plus, "+%llx/%llx", &offset, &size) != 2) {
		offset = 0;
		size = 0;
	}
	symbol->address = address;
	symbol->start = address - offset;
	symbol->size = size;
	symbol->module_at = plus - symbol->text;
	*plus = '\0';
	symbol->role = nw_role_of(symbol->text);
	memmove(plus, module, strlen(module) + 1);
}

bool nw_in_same_module(u64 a, u64 b)
{
	struct nw_symbol one, other;

	nw_lookup(&one, a);
	nw_lookup(&other, b);
	return one.text[one.module_at] &&
	       !strcmp(one.text + one.module_at, other.text + other.module_at);
}

u64 nw_function_start(u64 address)
{
	struct nw_symbol function;

	nw_lookup(&function, address);
	return function.start;
}

bool nw_in_same_function(u64 a, u64 b)
{
	return nw_function_start(a) == nw_function_start(b);
}

int nw_compare_functions(u64 a, u64 b)
{
	struct nw_symbol one, other;

	nw_lookup(&one, a);
	nw_lookup(&other, b);
	return strcmp(one.text, other.text);
}

bool nw_walk_next(struct nw_walk *walk)
{
	while (walk->next < walk->end) {
		u64 frame = walk->frames[walk->next++];
		bool link = nmiwatch_frame_kind(frame) == NMIWATCH_FRAME_LINK;

		/* After a call has returned, the link register points into the function itself. */
		if (link && nw_symbol_has(&walk->symbol, nw_frame_function(frame)))
			continue;
		nw_lookup(&walk->symbol, nw_frame_function(frame));
		if (link && !walk->symbol.size)
			continue;
		walk->frame = frame;
		return true;
	}
	return false;
}
