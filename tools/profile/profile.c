// SPDX-License-Identifier: GPL-2.0
/* Keeps one copy of each function and stack, within a cap on memory. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/lookup.h"
#include "profile.h"

/* What the allocator, a tree's node and a list's entry add to each item. */
#define OVERHEAD_BYTES 80

static int compare_functions(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	if (a == b)
		return 0;
	return strcmp(a->name, b->name) ?: a->kernel - b->kernel ?: strcmp(a->image, b->image) ?:
	       strcmp(a->build_id, b->build_id);
}

static int compare_states(const struct stack *a, const struct stack *b)
{
	return (int)a->context - (int)b->context ?: a->masked - b->masked ?:
	       (int)a->missed - (int)b->missed;
}

/* Any order that is quick will do for the tree. */
static int compare_stacks(const void *left, const void *right)
{
	const struct stack *a = left, *b = right;

	if (a->depth != b->depth)
		return a->depth < b->depth ? -1 : 1;
	return memcmp(a->frames, b->frames, a->depth * sizeof(void *)) ?:
	       strcmp(a->comm, b->comm) ?: compare_states(a, b);
}

bool profile_is_full(const struct profile *profile)
{
	return profile->bytes >= PROFILE_MAX_BYTES;
}

static void *allocate(struct profile *profile, size_t bytes)
{
	profile->bytes += bytes + OVERHEAD_BYTES;
	return xcalloc(1, bytes);
}

static const char *append(char **end, const char *text)
{
	char *copy = *end;

	*end = stpcpy(copy, text) + 1;
	return copy;
}

static struct function *new_function(struct profile *profile, const struct function *like)
{
	size_t text_bytes = strlen(like->name) + strlen(like->image) + strlen(like->path) +
			    strlen(like->build_id) + 4;
	struct function *function = allocate(profile, sizeof(*function) + text_bytes);
	char *text = (char *)(function + 1);

	function->name = append(&text, like->name);
	function->image = append(&text, like->image);
	function->path = append(&text, like->path);
	function->build_id = append(&text, like->build_id);
	function->kernel = like->kernel;
	function->index = profile->nr_functions;
	tree_add(function, &profile->function_tree, compare_functions);
	profile->functions = grow(profile->functions, profile->nr_functions, sizeof(void *));
	profile->functions[profile->nr_functions++] = function;
	profile->serial = profile->serial ?: next_serial();
	return function;
}

const struct function *profile_intern(struct profile *profile, const struct function *like)
{
	static const struct function full = { PROFILE_FULL, "-", "-", "", false, 0 };
	struct function **found = tfind(like, &profile->function_tree, compare_functions);

	if (!found && profile_is_full(profile)) {
		like = &full;
		found = tfind(like, &profile->function_tree, compare_functions);
	}
	return found ? *found : new_function(profile, like);
}

const struct function *profile_function(struct profile *profile, const char *name,
					const char *image, bool kernel)
{
	return profile_intern(profile, &(struct function) { name, image, image, "", kernel, 0 });
}

static struct stack *new_stack(struct profile *profile, const struct stack *like)
{
	size_t frame_bytes = like->depth * sizeof(void *);
	struct stack *stack = allocate(profile, sizeof(*stack) + frame_bytes);

	*stack = *like;
	stack->frames = memcpy(stack + 1, like->frames, frame_bytes);
	stack->weight_ns = 0;
	memset(stack->deltas, 0, sizeof(stack->deltas));
	tree_add(stack, &profile->stack_tree, compare_stacks);
	profile->stacks = grow(profile->stacks, profile->nr_stacks, sizeof(void *));
	profile->stacks[profile->nr_stacks++] = stack;
	return stack;
}

static void absorb(struct stack *stack, const struct stack *other)
{
	stack->weight_ns += other->weight_ns;
	for (size_t i = 0; i < NMIWATCH_MAX_COUNTERS; i++)
		stack->deltas[i] += other->deltas[i];
}

void profile_add_stack(struct profile *profile, const struct stack *like, uint64_t samples)
{
	struct stack **found = tfind(like, &profile->stack_tree, compare_stacks);
	const struct function *mark;
	struct stack full;

	if (!found && profile_is_full(profile)) {
		mark = profile_function(profile, PROFILE_FULL, "-", false);
		full = *like;
		memcpy(full.comm, "[any]", sizeof("[any]"));
		full.depth = 1;
		full.frames = &mark;
		like = &full;
		found = tfind(like, &profile->stack_tree, compare_stacks);
	}
	absorb(found ? *found : new_stack(profile, like), like);
	for (size_t i = 0; i < NMIWATCH_MAX_COUNTERS; i++)
		profile->missed[i] += like->missed >> i & 1 ? samples : 0;
	profile->weight_ns += like->weight_ns;
	profile->samples += samples;
}

void profile_add(struct profile *profile, const char *comm, const struct function **frames,
		 size_t depth, uint64_t samples, uint64_t weight_ns)
{
	struct stack stack = {
		.context = NMIWATCH_CONTEXT_TASK,
		.depth = depth,
		.frames = frames,
		.weight_ns = weight_ns,
	};

	memcpy(stack.comm, comm, strnlen(comm, sizeof(stack.comm) - 1));
	profile_add_stack(profile, &stack, samples);
}

static void keep(void *item)
{
}

void profile_replace(struct profile *profile, const struct function **better, size_t count)
{
	size_t kept = 0;

	tdestroy(profile->stack_tree, keep);
	profile->stack_tree = NULL;
	for (size_t i = 0; i < profile->nr_stacks; i++) {
		struct stack *stack = profile->stacks[i], **twin;

		for (size_t depth = 0; depth < stack->depth; depth++) {
			size_t index = stack->frames[depth]->index;

			if (index < count && better[index])
				stack->frames[depth] = better[index];
		}
		twin = tfind(stack, &profile->stack_tree, compare_stacks);
		if (twin) {
			absorb(*twin, stack);
			free(stack);
		} else {
			tree_add(stack, &profile->stack_tree, compare_stacks);
			profile->stacks[kept++] = stack;
		}
	}
	profile->nr_stacks = kept;
}

static int compare_names(const void *left, const void *right)
{
	const struct stack *a = *(struct stack *const *)left, *b = *(struct stack *const *)right;
	int order = strcmp(a->comm, b->comm);

	for (size_t i = 1; !order && i <= a->depth && i <= b->depth; i++)
		order = compare_functions(a->frames[a->depth - i], b->frames[b->depth - i]);
	return order ?: (a->depth > b->depth) - (a->depth < b->depth) ?: compare_states(a, b);
}

void profile_finish(struct profile *profile)
{
	uint64_t weight_ns = 0, given = 0;

	if (!profile->weight_ns)
		return;
	qsort(profile->stacks, profile->nr_stacks, sizeof(void *), compare_names);
	/* Rounding the running total leaves each caller's count within one of its due. */
	for (size_t i = 0; i < profile->nr_stacks; i++) {
		struct stack *stack = profile->stacks[i];

		weight_ns += stack->weight_ns;
		stack->count = ((__uint128_t)weight_ns * profile->samples +
				profile->weight_ns / 2) / profile->weight_ns - given;
		given += stack->count;
	}
}

const char *profile_source(const struct profile *profile)
{
	uint64_t delivered = profile->taken - profile->lost;

	if (!profile->by_cycles)
		return delivered ? "timer" : "none";
	return profile->by_cycles == delivered ? "cycles" : "cycles and timer";
}

const char *context_name(enum nmiwatch_context context)
{
	static const char *const names[NR_CONTEXTS] = {
		[NMIWATCH_CONTEXT_USER] = "user",
		[NMIWATCH_CONTEXT_TASK] = "task",
		[NMIWATCH_CONTEXT_SOFTIRQ] = "softirq",
		[NMIWATCH_CONTEXT_HARDIRQ] = "hardirq",
		[NMIWATCH_CONTEXT_IDLE] = "idle",
		[NMIWATCH_CONTEXT_GUEST] = "guest",
	};

	return names[context];
}

void profile_free(struct profile *profile)
{
	tdestroy(profile->function_tree, free);
	tdestroy(profile->stack_tree, free);
	free(profile->functions);
	free(profile->stacks);
	*profile = (struct profile) {};
}
