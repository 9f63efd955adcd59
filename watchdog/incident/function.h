/* SPDX-License-Identifier: GPL-2.0 */
/* A function with its name, as symbol.h finds it. Plain data, also compiled on the host. */
#ifndef NW_FUNCTION_H
#define NW_FUNCTION_H

#include "analysis/names.h"

#define NW_SYMBOL_LEN 160

/**
 * struct nw_symbol - a function
 * @address: what was looked up
 * @start: its first byte; @address if it has no name
 * @size: zero if it has no name
 * @role: what its name says
 * @module_at: where " [MODULE]" or the end is in @text
 * @text: "NAME" or "NAME [MODULE]"
 */
struct nw_symbol {
	u64 address;
	u64 start;
	u64 size;
	enum nw_role role;
	unsigned int module_at;
	char text[NW_SYMBOL_LEN];
};

static inline bool nw_is_in_module(const struct nw_symbol *symbol)
{
	return symbol->text[symbol->module_at];
}

#endif
