// SPDX-License-Identifier: GPL-2.0
/* Keeps one copy of each function, site and stack, within a cap on memory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/lookup.h"
#include "profile.h"

/* What the allocator, a list and a table add to each item. */
#define OVERHEAD_BYTES (32 + HASH_ITEM_BYTES)

/* Lines must not crowd out stacks. Beyond this much memory, new stacks go without. */
#define MAX_BYTES_WITH_LINES (PROFILE_MAX_BYTES / 2)

/* A merge goes through all stacks, so it waits for this many sites. */
#define MERGE_BATCH 4096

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

static void list_site(struct profile *profile, struct site *site)
{
	site->depth = 1 + (site->host ? site->host->depth : 0);
	site->lineless = site->lineless ?: site;
	site->index = profile->nr_sites;
	profile->sites = grow(profile->sites, profile->nr_sites, sizeof(void *));
	profile->sites[profile->nr_sites++] = site;
}

static uint64_t hash_function(const struct function *function)
{
	return hash_string(hash_string(function->kernel, function->image), function->name);
}

static bool is_function(const void *item, const void *key)
{
	return !compare_functions(item, key);
}

static const struct function *find_function(struct profile *profile, const struct function *like)
{
	return hash_find(&profile->function_table, hash_function(like), like, is_function);
}

/* It is followed by its site_of(), and then by its texts. */
static struct function *new_function(struct profile *profile, const struct function *like)
{
	size_t more = sizeof(struct site) + strlen(like->name) + strlen(like->image) +
		      strlen(like->path) + strlen(like->build_id) + 4;
	struct function *function = allocate(profile, sizeof(*function) + more);
	struct site *site = (struct site *)(function + 1);
	char *text = (char *)(site + 1);

	function->name = append(&text, like->name);
	function->image = append(&text, like->image);
	function->path = append(&text, like->path);
	function->build_id = append(&text, like->build_id);
	function->kernel = like->kernel;
	function->index = profile->nr_functions;
	hash_add(&profile->function_table, hash_function(function), function);
	profile->functions = grow(profile->functions, profile->nr_functions, sizeof(void *));
	profile->functions[profile->nr_functions++] = function;
	site->function = function;
	list_site(profile, site);
	profile->serial = profile->serial ?: next_serial();
	return function;
}

const struct function *profile_intern(struct profile *profile, const struct function *like)
{
	static const struct function full = { PROFILE_FULL, "-", "-", "", false, 0 };
	const struct function *found = find_function(profile, like);

	if (!found && profile_is_full(profile)) {
		profile->overflowed = true;
		like = &full;
		found = find_function(profile, like);
	}
	return found ?: new_function(profile, like);
}

const struct function *profile_function(struct profile *profile, const char *name,
					const char *image, bool kernel)
{
	return profile_intern(profile, &(struct function) { name, image, image, "", kernel, 0 });
}

static const char *intern_file(struct profile *profile, const char *path)
{
	uint64_t hash = hash_string(0, path);
	char *file = hash_find(&profile->file_table, hash, path, hash_same_string);

	if (!file) {
		file = memcpy(allocate(profile, strlen(path) + 1), path, strlen(path) + 1);
		hash_add(&profile->file_table, hash, file);
	}
	return file;
}

static bool is_site(const void *item, const void *key)
{
	const struct site *a = item, *b = key;

	return a->function == b->function && a->host == b->host && a->file == b->file &&
	       a->line == b->line && a->question == b->question;
}

static const struct site *intern_site(struct profile *profile, struct site key)
{
	uint64_t hash = hash_word(hash_word(key.line, (uintptr_t)key.function),
				  (uintptr_t)key.host + (uintptr_t)key.file + key.question);
	struct site *site;

	if (!key.host && !key.file && !key.question)
		return site_of(key.function);
	site = hash_find(&profile->site_table, hash, &key, is_site);
	if (site || profile_is_full(profile))
		return site;
	site = allocate(profile, sizeof(*site));
	*site = key;
	hash_add(&profile->site_table, hash, site);
	list_site(profile, site);
	return site;
}

const struct site *profile_site(struct profile *profile, const struct site *like)
{
	struct site key = {
		.function = like->function,
		.host = like->host ? like->host->lineless : NULL,
		.question = like->question,
	};

	key.lineless = intern_site(profile, key);
	if (!key.lineless || !profile->wants_lines || profile->bytes > MAX_BYTES_WITH_LINES)
		return key.lineless;
	key.host = like->host;
	key.file = like->file ? intern_file(profile, like->file) : NULL;
	key.line = like->file ? like->line : 0;
	return intern_site(profile, key);
}

static uint64_t hash_stack(const struct stack *stack)
{
	uint64_t hash = hash_string(stack->context << 1 | stack->masked, stack->comm);

	for (size_t i = 0; i < stack->nr_sites; i++)
		hash = hash_more(hash, (uintptr_t)stack->sites[i]);
	return hash_word(0, hash);
}

static bool is_stack(const void *item, const void *key)
{
	const struct stack *a = item, *b = key;

	return a->nr_sites == b->nr_sites && !compare_states(a, b) &&
	       !memcmp(a->sites, b->sites, a->nr_sites * sizeof(void *)) &&
	       !strcmp(a->comm, b->comm);
}

static struct stack *find_stack(const struct profile *profile, const struct stack *like)
{
	return hash_find(&profile->stack_table, hash_stack(like), like, is_stack);
}

static size_t stack_bytes(size_t nr_sites, size_t depth)
{
	return sizeof(struct stack) + (nr_sites + depth) * sizeof(void *);
}

static void list_stack(struct profile *profile, struct stack *stack)
{
	profile->stacks = grow(profile->stacks, profile->nr_stacks, sizeof(void *));
	profile->stacks[profile->nr_stacks++] = stack;
}

/* Returns the depth of @like. Where that is too much, a mark replaces its outer sites. */
static size_t fit(struct profile *profile, struct stack *like)
{
	size_t depth = 0;

	for (size_t i = 0; i < like->nr_sites; i++) {
		bool last = i + 1 == like->nr_sites;

		if (depth + like->sites[i]->depth + !last > MAX_DEPTH) {
			like->sites[i] =
				site_of(profile_function(profile, "[truncated]", "-", false));
			like->nr_sites = i + 1;
		}
		depth += like->sites[i]->depth;
	}
	return depth;
}

/* Finds or makes the stack for @like, whose sites may be changed. */
static struct stack *get_stack(struct profile *profile, struct stack *like)
{
	size_t depth = fit(profile, like);
	struct stack *stack = find_stack(profile, like);

	if (stack)
		return stack;
	stack = allocate(profile, stack_bytes(like->nr_sites, depth));
	memcpy(stack->comm, like->comm, sizeof(stack->comm));
	stack->context = like->context;
	stack->masked = like->masked;
	stack->missed = like->missed;
	stack->nr_sites = like->nr_sites;
	stack->sites = memcpy(stack + 1, like->sites, like->nr_sites * sizeof(void *));
	stack->frames = (void *)(stack->sites + stack->nr_sites);
	for (size_t i = 0; i < stack->nr_sites; i++) {
		for (const struct site *at = stack->sites[i]; at; at = at->host)
			stack->frames[stack->depth++] = at->function;
	}
	hash_add(&profile->stack_table, hash_stack(stack), stack);
	list_stack(profile, stack);
	return stack;
}

/* The same for one that is not there as it stands, with as much detail as there is room for. */
static struct stack *admit_stack(struct profile *profile, struct stack like)
{
	bool with_lines = profile->bytes <= MAX_BYTES_WITH_LINES;
	const struct site *sites[MAX_DEPTH];

	like.nr_sites = like.sites ? like.nr_sites : like.depth;
	for (size_t i = 0; i < like.nr_sites; i++) {
		sites[i] = like.sites ? like.sites[i] : site_of(like.frames[i]);
		sites[i] = sites[i]->better ?: sites[i];
		sites[i] = with_lines ? sites[i] : sites[i]->lineless;
	}
	like.sites = sites;
	if (profile_is_full(profile) && fit(profile, &like) && !find_stack(profile, &like)) {
		profile->overflowed = true;
		memcpy(like.comm, "[any]", sizeof("[any]"));
		like.nr_sites = 1;
		*sites = site_of(profile_function(profile, PROFILE_FULL, "-", false));
	}
	return get_stack(profile, &like);
}

static void absorb(struct stack *stack, const struct stack *other)
{
	stack->weight_ns += other->weight_ns;
	for (size_t i = 0; i < NMIWATCH_MAX_COUNTERS; i++)
		stack->deltas[i] += other->deltas[i];
}

void profile_add_stack(struct profile *profile, const struct stack *like, uint64_t samples)
{
	struct stack *stack = like->sites ? find_stack(profile, like) : NULL;

	absorb(stack ?: admit_stack(profile, *like), like);
	for (size_t i = 0; i < NMIWATCH_MAX_COUNTERS && like->missed; i++)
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

void profile_replace(struct profile *profile, const struct site *site, const struct site *better)
{
	profile->sites[site->index]->better = better;
	profile->nr_replaced++;
}

/* Fills @to, and returns whether that differs from @stack. */
static bool improve(const struct profile *profile, const struct stack *stack,
		    const struct site **to)
{
	bool differs = false;

	for (size_t i = 0; i < stack->nr_sites; i++) {
		const struct site *old = stack->sites[i], *new = old->better ?: old;

		new = profile->bytes <= MAX_BYTES_WITH_LINES ? new : new->lineless;
		/* A full profile lets no stack grow. */
		to[i] = old->better && (new->depth == 1 || !profile_is_full(profile)) ? new : old;
		differs |= to[i] != old;
	}
	return differs;
}

static void merge(struct profile *profile)
{
	struct stack **old = profile->stacks;
	size_t nr_old = profile->nr_stacks;
	const struct site *sites[MAX_DEPTH];

	profile->stacks = NULL;
	profile->nr_stacks = 0;
	profile->nr_replaced = 0;
	for (size_t i = 0; i < nr_old; i++) {
		struct stack like = *old[i];

		if (!improve(profile, &like, sites)) {
			list_stack(profile, old[i]);
			continue;
		}
		hash_remove(&profile->stack_table, hash_stack(&like), old[i]);
		profile->bytes -= stack_bytes(like.nr_sites, like.depth) + OVERHEAD_BYTES;
		free(old[i]);
		like.sites = sites;
		absorb(get_stack(profile, &like), &like);
	}
	free(old);
}

void profile_merge_if_due(struct profile *profile)
{
	if (profile->nr_replaced >= MERGE_BATCH)
		merge(profile);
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

	if (profile->nr_replaced)
		merge(profile);
	if (!profile->weight_ns || !profile->stacks)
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
	hash_free(&profile->function_table, free);
	hash_free(&profile->site_table, free);
	hash_free(&profile->file_table, free);
	hash_free(&profile->stack_table, free);
	free(profile->functions);
	free(profile->sites);
	free(profile->stacks);
	*profile = (struct profile) {};
}
