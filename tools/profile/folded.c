// SPDX-License-Identifier: GPL-2.0
/* Folded stacks, as flame graph tools read them: comm;outer;...;leaf COUNT */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "folded.h"
#include "lib/text.h"

static void put_name(FILE *to, const char *name)
{
	char *text = escape(name, ";");

	fputs(text, to);
	free(text);
}

static bool read_the_same(const struct stack *a, const struct stack *b)
{
	if (a->depth != b->depth || strcmp(a->comm, b->comm) != 0)
		return false;
	for (size_t i = 0; i < a->depth; i++) {
		if (a->frames[i]->kernel != b->frames[i]->kernel ||
		    strcmp(a->frames[i]->name, b->frames[i]->name) != 0)
			return false;
	}
	return true;
}

static void put_line(FILE *to, const struct stack *stack, uint64_t count)
{
	put_name(to, *stack->comm ? stack->comm : "[unnamed]");
	for (size_t depth = stack->depth; depth--;) {
		fputc(';', to);
		put_name(to, stack->frames[depth]->name);
		if (stack->frames[depth]->kernel)
			fputs("_[k]", to);
	}
	fprintf(to, " %" PRIu64 "\n", count);
}

void format_folded(FILE *to, const struct profile *profile)
{
	uint64_t count = 0;

	for (size_t i = 0; i < profile->nr_stacks; i++) {
		const struct stack *stack = profile->stacks[i];

		count += stack->count;
		if (i + 1 < profile->nr_stacks && read_the_same(stack, profile->stacks[i + 1]))
			continue;
		if (count)
			put_line(to, stack, count);
		count = 0;
	}
}
