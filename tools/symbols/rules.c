// SPDX-License-Identifier: GPL-2.0
/* A cache of rules by file and offset, so that all processes share a library's. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "lib/alloc.h"
#include "rules.h"

#define CACHE_BITS 14

struct cached_rule {
	uint64_t image_serial, offset;
	struct rule *rule;
};

struct rules {
	struct cached_rule cache[1 << CACHE_BITS];
};

struct rules *rules_open(void)
{
	return xcalloc(1, sizeof(struct rules));
}

void rules_close(struct rules *rules)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules->cache); i++)
		free(rules->cache[i].rule);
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

const struct rule *rules_find(struct rules *rules, const struct process *process,
			      const struct caller *caller)
{
	struct image *image = caller->mapping->image;
	uint64_t offset = caller_offset(caller);
	uint64_t hash = (offset + (image->serial << 32)) * 0x9e3779b97f4a7c15;
	struct cached_rule *cached = &rules->cache[hash >> (64 - CACHE_BITS)];

	if (cached->image_serial == image->serial && cached->offset == offset)
		return cached->rule;
	if (!image_symtab(image, process->pid))
		return NULL;
	free(cached->rule);
	*cached = (struct cached_rule) {
		image->serial, offset,
		signal_rule(image, offset) ?: symtab_rule(image->symtab, offset)
	};
	return cached->rule;
}
