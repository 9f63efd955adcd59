/* SPDX-License-Identifier: GPL-2.0 */
/* What naming gives for an address: its function, and the stretch of code that it is in. */
#ifndef SYMBOLS_FRAME_H
#define SYMBOLS_FRAME_H

#include "build_id.h"
#include "profile/profile.h"

enum region_kind {
	REGION_USER,
	REGION_VMLINUX,
	REGION_MODULE,
	REGION_GENERATED,	/* one function that the kernel made, such as a BPF program */
};

/**
 * struct region - addresses that hold one piece of code
 * @kind: whose
 * @serial: tells it from every other region, and from what it was before a change
 * @start: its first address
 * @end: the first after it
 * @offset: of @start in the file
 * @name: of the file, the module or the function
 * @build_id: never NULL
 */
struct region {
	enum region_kind kind;
	uint64_t serial;
	uint64_t start, end, offset;
	const char *name;
	const struct build_id *build_id;
};

typedef void region_fn(void *arg, const struct region *region);

/**
 * struct frame - one real level of a stack
 * @function: a profile's; never an inlined one
 * @site: has what was inlined there, by the time that late names are in; or NULL
 * @address: as sampled; zero for a mark such as [truncated]
 * @region: NULL if unknown. It lasts until the next sample is named.
 */
struct frame {
	const struct function *function;
	const struct site *site;
	uint64_t address;
	const struct region *region;
};

/* Such as [truncated]. */
static inline struct frame frame_mark(struct profile *profile, const char *name)
{
	return (struct frame) { .function = profile_function(profile, name, "-", false) };
}

/* Gives @stack, whose @sites have the room, those of @frames. */
static inline void stack_set_frames(struct stack *stack, const struct frame *frames, size_t count)
{
	const struct site **sites = stack->sites;

	for (size_t i = 0; i < count; i++) {
		const struct site *site = frames[i].site;

		sites[i] = site ? site->better ?: site : site_of(frames[i].function);
	}
	stack->nr_sites = count;
}

#endif
