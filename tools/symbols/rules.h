/* SPDX-License-Identifier: GPL-2.0 */
/* The rules for unwinding, by a process's addresses. Each is worked out once, and then cached. */
#ifndef SYMBOLS_RULES_H
#define SYMBOLS_RULES_H

#include "callers.h"

struct cached_rule {
	struct address_key key;
	struct rule *rule;
};

struct rules {
	struct address_cache cache;
};

struct rules *rules_open(void);
void rules_close(struct rules *rules);

/* For rules_find() alone. */
const struct rule *rules_work_out(struct rules *rules, const struct process *process,
				  const struct caller *caller);

/* For a @caller that has a mapping. NULL if there is none. It lasts until the next call. */
static inline const struct rule *rules_find(struct rules *rules, const struct process *process,
					    const struct caller *caller)
{
	const struct cached_rule *cached =
		(void *)address_cache_slot(&rules->cache, sizeof(*cached), caller_key(caller));

	return cached->key.owner ? cached->rule : rules_work_out(rules, process, caller);
}

#endif
