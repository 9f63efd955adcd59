/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that were last looked up. But for the setup, all of it is for any context. */
#ifndef NW_SYMBOL_CACHE_H
#define NW_SYMBOL_CACHE_H

#include "function.h"

#ifdef __KERNEL__
bool nw_recall_symbol(struct nw_symbol *symbol, u64 address);
void nw_remember_symbol(const struct nw_symbol *symbol);

/* When a module comes or goes. */
void nw_forget_symbols(void);

int nw_symbol_cache_setup(void);
#else
static inline bool nw_recall_symbol(struct nw_symbol *symbol, u64 address) { return false; }
static inline void nw_remember_symbol(const struct nw_symbol *symbol) { }
#endif

#endif
