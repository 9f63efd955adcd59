// SPDX-License-Identifier: GPL-2.0
/* Names user frames from ELF files and JIT maps, and drops those that CFI disproves. */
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

#ifdef __aarch64__
#define HAS_LINK_REGISTER true
#else
#define HAS_LINK_REGISTER false
#endif

/* What is known of an instruction. If it is not @named, its function is just its offset. */
struct place {
	struct frame frame;
	enum framing framing;
	bool named;
};

struct cached_place {
	uint64_t image_serial, offset, profile_serial;
	const struct function *function;
	enum framing framing;
	bool named;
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

static void name_in_file(struct usyms *usyms, struct profile *profile, struct image *image,
			 uint64_t offset, struct place *place)
{
	uint64_t hash = (offset + (image->serial << 32)) * 0x9e3779b97f4a7c15;
	struct cached_place *cached = &usyms->cache[hash >> (64 - CACHE_BITS)];

	if (cached->image_serial != image->serial || cached->offset != offset)
		*cached = (struct cached_place) {
			image->serial, offset, .framing = symtab_framing(image->symtab, offset)
		};
	if (!cached->function || cached->profile_serial != profile->serial) {
		const char *symbol = symtab_name(image->symtab, offset);
		char name[MAX_NAME_BYTES];

		if (symbol)
			demangle(symbol, name);
		else
			snprintf(name, sizeof(name), "%s+0x%" PRIx64, image->name, offset);
		cached->function = profile_intern(profile, &(struct function) {
			name, image->name, image->path, image->build_id.hex, false, 0
		});
		cached->profile_serial = profile->serial;
		cached->named = symbol;
	}
	place->frame.function = cached->function;
	place->framing = cached->framing;
	place->named = cached->named;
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

static void name_elsewhere(struct usyms *usyms, struct profile *profile, struct process *process,
			   const struct mapping *mapping, uint64_t address, struct place *place)
{
	const struct image *image = mapping->image;
	size_t known = profile->nr_functions;
	char name[MAX_NAME_BYTES], owner[32];
	uint64_t now = monotonic_ns();
	const char *symbol;

	process->jit = process->jit ?: jit_get(process->pid);
	if (now > process->jit_read_ns + JIT_READ_NS) {
		jit_refresh(process->jit, false);
		process->jit_read_ns = monotonic_ns();
	}
	symbol = jit_name(process->jit, address);
	place->named = symbol;
	if (symbol) {
		place->frame.function = jit_function(profile, symbol);
		return;
	}
	snprintf(name, sizeof(name), "%s+0x%" PRIx64, image->name,
		 address - mapping->region.start + mapping->region.offset);
	/* The same address in another process is other code. */
	snprintf(owner, sizeof(owner), "[pid %d]", process->pid);
	place->frame.function = profile_intern(profile, &(struct function) {
		name, image->kind == IMAGE_FILE ? image->name : owner, image->path,
		image->build_id.hex, false, 0
	});
	if (profile->nr_functions > known && !profile_is_full(profile))
		add_unnamed(usyms, profile, (struct unnamed_address) {
			place->frame.function, process->jit, address, 0
		});
}

/* Its region is NULL if @frame is in no code. */
static struct place locate(struct usyms *usyms, struct profile *profile, struct process *process,
			   uint64_t frame)
{
	bool is_pc = nmiwatch_frame_kind(frame) == NMIWATCH_FRAME_PC;
	struct place place = { .frame.address = nmiwatch_user_frame_address(frame) };
	uint64_t address = place.frame.address - !is_pc;
	const struct mapping *mapping = process_mapping(process, address, is_pc);

	if (!mapping)
		return place;
	place.frame.region = &mapping->region;
	if (image_symtab(mapping->image, process->pid))
		name_in_file(usyms, profile, mapping->image,
			     address - mapping->region.start + mapping->region.offset, &place);
	else
		name_elsewhere(usyms, profile, process, mapping, address, &place);
	return place;
}

/*
 * Once a function has called another, its link register points into itself. So one that
 * points elsewhere, and is not in the frame record too, is a caller that has no record yet.
 */
static bool link_is_caller(const struct place *leaf, const struct place *link, uint64_t next)
{
	if (!link->frame.region || leaf->framing == FRAMING_LINK)
		return link->frame.region;
	return link->frame.address != next && link->frame.function != leaf->frame.function &&
	       (leaf->named || link->named || link->frame.region != leaf->frame.region);
}

static bool may_use_link(const struct place *leaf)
{
	return leaf->framing == FRAMING_LINK ||
	       (HAS_LINK_REGISTER &&
		(leaf->framing == FRAMING_OWN || leaf->framing == FRAMING_UNKNOWN));
}

static bool may_have_record(const struct place *place)
{
	return place->framing == FRAMING_OWN || place->framing == FRAMING_UNKNOWN;
}

size_t usyms_name_stack(struct usyms *usyms, struct profile *profile, struct process *process,
			const struct nmiwatch_sample *sample, struct frame *frames, bool *whole)
{
	const __u64 *next = sample->frames + sample->nr_kernel, *end = next + sample->nr_user;
	struct place place = locate(usyms, profile, process, *next++), caller;
	size_t depth = 0;

	if (!place.frame.region) {
		place.frame.function = profile_function(profile, "[unknown]", "-", false);
		place.framing = FRAMING_NONE;
	}
	frames[depth++] = place.frame;
	if (next < end && nmiwatch_frame_kind(*next) == NMIWATCH_FRAME_LINK) {
		caller = may_use_link(&place) ? locate(usyms, profile, process, *next) :
						(struct place) {};
		next++;
		if (link_is_caller(&place, &caller, next < end ? *next : 0)) {
			place = caller;
			frames[depth++] = place.frame;
		}
	}
	for (; next < end && place.framing != FRAMING_NONE; next++) {
		caller = locate(usyms, profile, process, *next);
		if (!caller.frame.region)
			break;
		/* The record is some ancestor's, if it is one at all: see who made the call. */
		if (!may_have_record(&place)) {
			if (!may_have_record(&caller))
				break;
			frames[depth++] = (struct frame) {
				.function = profile_function(profile, "[missing]", "-", false)
			};
		}
		place = caller;
		frames[depth++] = place.frame;
	}
	*whole = next == end && place.framing != FRAMING_NONE;
	return depth;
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
