// SPDX-License-Identifier: GPL-2.0
/* Names user frames from ELF files and JIT maps. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "demangle.h"
#include "lib/alloc.h"
#include "lib/clock.h"
#include "sites.h"
#include "usyms.h"

#define JIT_READ_NS (50 * NSEC_PER_MSEC)

/* By image and offset. The others hold for the profile with @profile_serial. */
struct cached_frame {
	struct address_key key;
	uint64_t profile_serial;
	const struct function *function;
	const struct site *site;
};

/* An address that @jit had not named when it was sampled. */
struct unnamed_address {
	const struct function *function;
	struct jit *jit;
	uint64_t address, profile_serial;
};

struct usyms {
	struct address_cache cache;
	struct unnamed_address *unnamed;
	size_t nr_unnamed;
};

struct usyms *usyms_open(void)
{
	struct usyms *usyms = xcalloc(1, sizeof(*usyms));

	address_cache_init(&usyms->cache, sizeof(struct cached_frame));
	return usyms;
}

void usyms_close(struct usyms *usyms)
{
	while (usyms->nr_unnamed)
		jit_put(usyms->unnamed[--usyms->nr_unnamed].jit);
	free(usyms->unnamed);
	address_cache_free(&usyms->cache, sizeof(struct cached_frame), NULL);
	free(usyms);
}

static const struct function *function_in_file(struct profile *profile, const struct image *image,
					       uint64_t offset)
{
	const char *symbol = symtab_name(image->symtab, offset);
	char name[MAX_NAME_BYTES];

	if (symbol)
		demangle(symbol, name);
	else
		snprintf(name, sizeof(name), "%s+0x%" PRIx64, image->name,
			 symtab_function_start(image->symtab, offset));
	return profile_intern(profile, &(struct function) {
		name, image->name, image->path, image->build_id.hex, false, 0
	});
}

static const struct site *site_in_file(struct profile *profile, const struct function *function,
				       pid_t pid, const struct caller *caller)
{
	const struct region *region = &caller->mapping->region;
	const struct image *image = caller->mapping->image;
	const struct site *site;
	uint64_t address;

	if (!image->debug || !symtab_address(image->symtab, caller_offset(caller), &address))
		return site_of(function);
	site = sites_get(profile, function, image->debug, address);
	if (debug_info_wants_file(image->debug))
		debug_info_give_file(image->debug,
				     image_debug_file(image, pid, region->start, region->end), pid);
	return site;
}

static void name_in_file(struct usyms *usyms, struct profile *profile, pid_t pid,
			 const struct caller *caller, struct frame *frame)
{
	struct cached_frame *cached =
		address_cache_get(&usyms->cache, sizeof(*cached), caller_key(caller), NULL);

	frame->function = function_in_file(profile, caller->mapping->image, caller_offset(caller));
	frame->site = site_in_file(profile, frame->function, pid, caller);
	cached->function = frame->function;
	cached->site = frame->site;
	cached->profile_serial = profile->serial;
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

static __noinline void name_anew(struct usyms *usyms, struct profile *profile,
				 struct process *process, const struct caller *caller,
				 struct frame *frame)
{
	const struct mapping *mapping = caller->mapping;

	*frame = (struct frame) {
		.address = caller->address, .region = mapping ? &mapping->region : NULL
	};
	if (!mapping)
		frame->function = profile_function(profile, "[unknown]", "-", false);
	else if (image_symtab(mapping->image, process->pid))
		name_in_file(usyms, profile, process->pid, caller, frame);
	else
		frame->function = name_elsewhere(usyms, profile, process, caller);
}

size_t usyms_name(struct usyms *usyms, struct profile *profile, struct process *process,
		  const struct callers *callers, struct frame *frames)
{
	const struct caller *end = callers->list + callers->count;
	struct frame *frame = frames;

	for (const struct caller *caller = callers->list; caller < end; caller++, frame++) {
		const struct cached_frame *cached = NULL;

		if (caller->after_gap)
			*frame++ = frame_mark(profile, "[missing]");
		if (caller->mapping)
			cached = (void *)address_cache_slot(&usyms->cache, sizeof(*cached),
							    caller_key(caller));
		if (cached && cached->key.owner && cached->profile_serial == profile->serial)
			*frame = (struct frame) {
				cached->function, cached->site, caller->address,
				&caller->mapping->region
			};
		else
			name_anew(usyms, profile, process, caller, frame);
	}
	return frame - frames;
}

void usyms_resolve_late(struct usyms *usyms, struct profile *profile)
{
	size_t count = usyms->nr_unnamed;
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
			profile_replace(profile, site_of(entry.function),
					site_of(jit_function(profile, symbol)));
		jit_put(entry.jit);
	}
}
