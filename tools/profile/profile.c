// SPDX-License-Identifier: GPL-2.0
/* Keeps one copy of each function, location and stack, within a cap on memory. */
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

static void list_location(struct profile *profile, struct location *location)
{
	location->depth = 1 + (location->host ? location->host->depth : 0);
	location->lineless = location->lineless ?: location;
	location->index = profile->nr_locations;
	profile->locations = grow(profile->locations, profile->nr_locations, sizeof(void *));
	profile->locations[profile->nr_locations++] = location;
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

/* It is followed by its location_of(), and then by its texts. */
static struct function *new_function(struct profile *profile, const struct function *like)
{
	size_t more = sizeof(struct location) + strlen(like->name) + strlen(like->image) +
		      strlen(like->path) + strlen(like->build_id) + 4;
	struct function *function = allocate(profile, sizeof(*function) + more);
	struct location *location = (struct location *)(function + 1);
	char *text = (char *)(location + 1);

	function->name = append(&text, like->name);
	function->image = append(&text, like->image);
	function->path = append(&text, like->path);
	function->build_id = append(&text, like->build_id);
	function->kernel = like->kernel;
	function->index = profile->nr_functions;
	hash_add(&profile->function_table, hash_function(function), function);
	profile->functions = grow(profile->functions, profile->nr_functions, sizeof(void *));
	profile->functions[profile->nr_functions++] = function;
	location->function = function;
	list_location(profile, location);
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

static bool is_text(const void *item, const void *key)
{
	return !strcmp(item, key);
}

static const char *intern_file(struct profile *profile, const char *path)
{
	uint64_t hash = hash_string(0, path);
	char *file = hash_find(&profile->file_table, hash, path, is_text);

	if (!file) {
		file = memcpy(allocate(profile, strlen(path) + 1), path, strlen(path) + 1);
		hash_add(&profile->file_table, hash, file);
	}
	return file;
}

static bool is_location(const void *item, const void *key)
{
	const struct location *a = item, *b = key;

	return a->function == b->function && a->host == b->host && a->file == b->file &&
	       a->line == b->line && a->question == b->question;
}

static const struct location *intern_location(struct profile *profile, struct location key)
{
	uint64_t hash = hash_word(hash_word(key.line, (uintptr_t)key.function),
				  (uintptr_t)key.host + (uintptr_t)key.file + key.question);
	struct location *location;

	if (!key.host && !key.file && !key.question)
		return location_of(key.function);
	location = hash_find(&profile->location_table, hash, &key, is_location);
	if (location || profile_is_full(profile))
		return location;
	location = allocate(profile, sizeof(*location));
	*location = key;
	hash_add(&profile->location_table, hash, location);
	list_location(profile, location);
	return location;
}

const struct location *profile_locate(struct profile *profile, const struct location *like)
{
	struct location key = {
		.function = like->function,
		.host = like->host ? like->host->lineless : NULL,
		.question = like->question,
	};

	key.lineless = intern_location(profile, key);
	if (!key.lineless || !profile->wants_lines || profile->bytes > MAX_BYTES_WITH_LINES)
		return key.lineless;
	key.host = like->host;
	key.file = like->file ? intern_file(profile, like->file) : NULL;
	key.line = like->file ? like->line : 0;
	return intern_location(profile, key);
}

static uint64_t hash_stack(const struct stack *stack)
{
	uint64_t hash = hash_string(stack->context << 1 | stack->masked, stack->comm);

	for (size_t i = 0; i < stack->nr_locations; i++)
		hash = hash_word(hash, (uintptr_t)stack->locations[i]);
	return hash;
}

static bool is_stack(const void *item, const void *key)
{
	const struct stack *a = item, *b = key;

	return a->nr_locations == b->nr_locations && !compare_states(a, b) &&
	       !memcmp(a->locations, b->locations, a->nr_locations * sizeof(void *)) &&
	       !strcmp(a->comm, b->comm);
}

static struct stack *find_stack(const struct profile *profile, const struct stack *like)
{
	return hash_find(&profile->stack_table, hash_stack(like), like, is_stack);
}

static size_t stack_bytes(size_t nr_locations, size_t depth)
{
	return sizeof(struct stack) + (nr_locations + depth) * sizeof(void *);
}

/* Returns the depth of @like. Where that is too much, a mark replaces its outer locations. */
static size_t fit(struct profile *profile, struct stack *like)
{
	size_t depth = 0;

	for (size_t i = 0; i < like->nr_locations; i++) {
		bool last = i + 1 == like->nr_locations;

		if (depth + like->locations[i]->depth + !last > MAX_DEPTH) {
			like->locations[i] =
				location_of(profile_function(profile, "[truncated]", "-", false));
			like->nr_locations = i + 1;
		}
		depth += like->locations[i]->depth;
	}
	return depth;
}

/* Finds or makes the stack for @like, whose locations may be changed. */
static struct stack *get_stack(struct profile *profile, struct stack *like)
{
	size_t depth = fit(profile, like);
	struct stack *stack = find_stack(profile, like);

	if (stack)
		return stack;
	stack = allocate(profile, stack_bytes(like->nr_locations, depth));
	memcpy(stack->comm, like->comm, sizeof(stack->comm));
	stack->context = like->context;
	stack->masked = like->masked;
	stack->missed = like->missed;
	stack->nr_locations = like->nr_locations;
	stack->locations = memcpy(stack + 1, like->locations, like->nr_locations * sizeof(void *));
	stack->frames = (void *)(stack->locations + stack->nr_locations);
	for (size_t i = 0; i < stack->nr_locations; i++) {
		for (const struct location *at = stack->locations[i]; at; at = at->host)
			stack->frames[stack->depth++] = at->function;
	}
	hash_add(&profile->stack_table, hash_stack(stack), stack);
	profile->stacks = grow(profile->stacks, profile->nr_stacks, sizeof(void *));
	profile->stacks[profile->nr_stacks++] = stack;
	return stack;
}

/* The same for one that is not there as it stands, with as much detail as there is room for. */
static struct stack *admit_stack(struct profile *profile, struct stack like)
{
	bool with_lines = profile->bytes <= MAX_BYTES_WITH_LINES;
	const struct location *locations[MAX_DEPTH];

	like.nr_locations = like.locations ? like.nr_locations : like.depth;
	for (size_t i = 0; i < like.nr_locations; i++) {
		locations[i] = like.locations ? like.locations[i] : location_of(like.frames[i]);
		locations[i] = with_lines ? locations[i] : locations[i]->lineless;
	}
	like.locations = locations;
	if (profile_is_full(profile) && fit(profile, &like) && !find_stack(profile, &like)) {
		profile->overflowed = true;
		memcpy(like.comm, "[any]", sizeof("[any]"));
		like.nr_locations = 1;
		*locations = location_of(profile_function(profile, PROFILE_FULL, "-", false));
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
	struct stack *stack = like->locations ? find_stack(profile, like) : NULL;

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

/* Fills @to, and returns whether that differs from @stack. A full profile lets no stack grow. */
static bool improve(const struct profile *profile, const struct stack *stack,
		    const struct location **better, size_t count, const struct location **to)
{
	bool differs = false;

	for (size_t i = 0; i < stack->nr_locations; i++) {
		const struct location *old = stack->locations[i];
		const struct location *new = old->index < count ? better[old->index] : NULL;

		to[i] = new && (new->depth <= old->depth || !profile_is_full(profile)) ? new : old;
		differs |= to[i] != old;
	}
	return differs;
}

void profile_relocate(struct profile *profile, const struct location **better, size_t count)
{
	size_t nr_old = profile->nr_stacks;
	const struct location *locations[MAX_DEPTH];
	struct stack **old = profile->stacks;

	profile->stacks = NULL;
	profile->nr_stacks = 0;
	for (size_t i = 0; i < nr_old; i++) {
		struct stack *stack = old[i];

		if (!improve(profile, stack, better, count, locations)) {
			profile->stacks = grow(profile->stacks, profile->nr_stacks, sizeof(void *));
			profile->stacks[profile->nr_stacks++] = stack;
			continue;
		}
		hash_remove(&profile->stack_table, hash_stack(stack), stack);
		profile->bytes -= stack_bytes(stack->nr_locations, stack->depth) + OVERHEAD_BYTES;
		stack->locations = locations;
		absorb(get_stack(profile, stack), stack);
		free(stack);
	}
	free(old);
}

void profile_replace(struct profile *profile, const struct function **better, size_t count)
{
	const struct location **locations = xcalloc(profile->nr_locations, sizeof(void *));

	for (size_t i = 0; i < count; i++) {
		if (better[i])
			locations[location_of(profile->functions[i])->index] = location_of(better[i]);
	}
	profile_relocate(profile, locations, profile->nr_locations);
	free(locations);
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
	hash_free(&profile->function_table, free);
	hash_free(&profile->location_table, free);
	hash_free(&profile->file_table, free);
	hash_free(&profile->stack_table, free);
	free(profile->functions);
	free(profile->locations);
	free(profile->stacks);
	*profile = (struct profile) {};
}
