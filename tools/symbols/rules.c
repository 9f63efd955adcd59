// SPDX-License-Identifier: GPL-2.0
/* A cache of rules by file and offset, so that all processes share a library's. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "lib/alloc.h"
#include "rules.h"

struct rules *rules_open(void)
{
	struct rules *rules = xcalloc(1, sizeof(*rules));

	address_cache_init(&rules->cache, sizeof(struct cached_rule));
	return rules;
}

static void drop_rule(void *cached)
{
	free(((struct cached_rule *)cached)->rule);
}

void rules_close(struct rules *rules)
{
	address_cache_free(&rules->cache, sizeof(struct cached_rule), drop_rule);
	free(rules);
}

#ifdef __aarch64__
/*
 * A handler returns to the vdso, which has no rule for that. The kernel has left a siginfo_t
 * and a ucontext_t on the stack. That has the registers in DWARF's order, and then the pc.
 */
static struct rule *signal_rule(const struct image *image, uint64_t offset)
{
	int64_t regs = sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs);
	struct rule *rule;

	/* A return address is looked up by the byte before it. */
	if (image->kind != IMAGE_VDSO ||
	    strcmp(symtab_name(image->symtab, offset + offset % 2) ?: "", "__kernel_rt_sigreturn"))
		return NULL;
	rule = xcalloc(1, sizeof(*rule) + NR_REGS * sizeof(*rule->saved));
	*rule = (struct rule) {
		.framing = FRAMING_INHERITED,
		.is_signal = true,
		.count = NR_REGS,
		.cfa = { .kind = IS_REGISTER, .base = REG_SP },
	};
	for (int reg = 0; reg < NR_REGS; reg++)
		rule->saved[reg] = (struct location) { reg, AT_CFA, .offset = regs + 8 * reg };
	return rule;
}
#else
static struct rule *signal_rule(const struct image *image, uint64_t offset)
{
	return NULL;
}
#endif

const struct rule *rules_work_out(struct rules *rules, const struct process *process,
				  const struct caller *caller)
{
	struct image *image = caller->mapping->image;
	uint64_t offset = caller_offset(caller);
	struct cached_rule *cached;

	if (!image_symtab(image, process->pid))
		return NULL;
	cached = address_cache_get(&rules->cache, sizeof(*cached), caller_key(caller), drop_rule);
	cached->rule = signal_rule(image, offset) ?: symtab_rule(image->symtab, offset);
	return cached->rule;
}
