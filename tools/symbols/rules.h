/* SPDX-License-Identifier: GPL-2.0 */
/* The rules for unwinding, by a process's addresses. Each is worked out once, and then cached. */
#ifndef SYMBOLS_RULES_H
#define SYMBOLS_RULES_H

#include "callers.h"

struct rules;

struct rules *rules_open(void);
void rules_close(struct rules *rules);

/* For a @caller that has a mapping. NULL if there is none. It lasts until the next call. */
const struct rule *rules_find(struct rules *rules, const struct process *process,
			      const struct caller *caller);

#endif
