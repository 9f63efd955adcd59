// SPDX-License-Identifier: GPL-2.0
/* Names user frames from ELF files and JIT maps. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "demangle.h"
#include "lib/alloc.h"
#include "lib/clock.h"
#include "usyms.h"

#define CACHE_BITS	15
#define JIT_READ_NS	(50 * NSEC_PER_MSEC)

struct cached_place {
	uint64_t image_serial, offset, profile_serial;
	const struct function *function;
};

/* An address that @jit had not named when it was sampled. */
struct unnamed_address {
	const struct function *function;
	struct jit *jit;
	uint64_t address, profile_serial;
};

struct usyms {
	struct cached_place cache[1 << CACHE_BITS];
	struct unnamed_address *unnamed;
	size_t nr_unnamed;
};

struct usyms *usyms_open(void)
{
	return xcalloc(1, sizeof(struct usyms));
}

void usyms_close(struct usyms *usyms)
{
	while (usyms->nr_unnamed)
		jit_put(usyms->unnamed[--usyms->nr_unnamed].jit);
	free(usyms->unnamed);
	free(usyms);
}

static const struct function *name_in_file(struct usyms *usyms, struct profile *profile,
					   const struct image *image, uint64_t offset)
{
	uint64_t hash = (offset + (image->serial << 32)) * 0x9e3779b97f4a7c15;
	struct cached_place *cached = &usyms->cache[hash >> (64 - CACHE_BITS)];
	char name[MAX_NAME_BYTES];
	const char *symbol;

	if (cached->image_serial == image->serial && cached->offset == offset &&
	    cached->profile_serial == profile->serial)
		return cached->function;
	symbol = symtab_name(image->symtab, offset);
	if (symbol)
		demangle(symbol, name);
	else
		snprintf(name, sizeof(name), "%s+0x%" PRIx64, image->name, offset);
	cached->function = profile_intern(profile, &(struct function) {
		name, image->name, image->path, image->build_id.hex, false, 0
	});
	cached->image_serial = image->serial;
	cached->offset = offset;
	cached->profile_serial = profile->serial;
	return cached->function;
}

static const struct function *jit_function(struct profile *profile, const char *symbol)
{
	char name[MAX_NAME_BYTES];

	/* An @ is no version here. */
	if (*symbol == '_')
		demangle(symbol, name);
	return profile_function(profile, *symbol == '_' ? name : symbol, "[jit]", false);
}

static void add_unnamed(struct usyms *usyms, struct profile *profile, struct unnamed_address entry)
{
	entry.profile_serial = profile->serial;
	usyms->unnamed = grow(usyms->unnamed, usyms->nr_unnamed, sizeof(entry));
	usyms->unnamed[usyms->nr_unnamed++] = entry;
	jit_share(entry.jit);
}

static const struct function *name_elsewhere(struct usyms *usyms, struct profile *profile,
					     struct process *process, const struct caller *caller)
{
	uint64_t address = caller_address(caller), now = monotonic_ns();
	const struct image *image = caller->mapping->image;
	size_t known = profile->nr_functions;
	char name[MAX_NAME_BYTES], owner[32];
	const struct function *function;
	const char *symbol;

	process->jit = process->jit ?: jit_get(process->pid);
	if (now > process->jit_read_ns + JIT_READ_NS) {
		jit_refresh(process->jit, false);
		process->jit_read_ns = monotonic_ns();
	}
	symbol = jit_name(process->jit, address);
	if (symbol)
		return jit_function(profile, symbol);
	snprintf(name, sizeof(name), "%s+0x%" PRIx64, image->name, caller_offset(caller));
	/* The same address in another process is other code. */
	snprintf(owner, sizeof(owner), "[pid %d]", process->pid);
	function = profile_intern(profile, &(struct function) {
		name, image->kind == IMAGE_FILE ? image->name : owner, image->path,
		image->build_id.hex, false, 0
	});
	if (profile->nr_functions > known && !profile_is_full(profile))
		add_unnamed(usyms, profile,
			    (struct unnamed_address) { function, process->jit, address, 0 });
	return function;
}

struct frame usyms_name(struct usyms *usyms, struct profile *profile, struct process *process,
			const struct caller *caller)
{
	struct frame frame = { .address = caller->address };

	if (!caller->mapping) {
		frame.function = profile_function(profile, "[unknown]", "-", false);
		return frame;
	}
	frame.region = &caller->mapping->region;
	if (image_symtab(caller->mapping->image, process->pid))
		frame.function = name_in_file(usyms, profile, caller->mapping->image,
					      caller_offset(caller));
	else
		frame.function = name_elsewhere(usyms, profile, process, caller);
	return frame;
}

void usyms_resolve_late(struct usyms *usyms, struct profile *profile)
{
	size_t count = usyms->nr_unnamed, nr_functions = profile->nr_functions;
	const struct function **better = xcalloc(nr_functions, sizeof(void *));
	const struct jit *fresh = NULL;

	/* Those of other profiles stay. */
	usyms->nr_unnamed = 0;
	for (size_t i = 0; i < count; i++) {
		struct unnamed_address entry = usyms->unnamed[i];
		const char *symbol;

		if (entry.profile_serial != profile->serial) {
			usyms->unnamed[usyms->nr_unnamed++] = entry;
			continue;
		}
		if (entry.jit != fresh)
			jit_refresh(entry.jit, true);
		fresh = entry.jit;
		symbol = jit_name(entry.jit, entry.address);
		if (symbol)
			better[entry.function->index] = jit_function(profile, symbol);
		jit_put(entry.jit);
	}
	if (usyms->nr_unnamed < count)
		profile_replace(profile, better, nr_functions);
	free(better);
}
