// SPDX-License-Identifier: GPL-2.0
/* The kernel's symbol table, kept up to date as modules and BPF programs come and go. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "address_cache.h"
#include "kernel_debug.h"
#include "ksyms.h"
#include "lib/alloc.h"
#include "lib/kallsyms.h"
#include "lib/lookup.h"
#include "lib/message.h"
#include "sites.h"
#include "spans.h"

/* kallsyms has no sizes. No function is larger, so an address beyond is someone else's. */
#define MAX_FUNCTION_BYTES (256 << 10)

/**
 * struct kimage - the kernel proper, a module, or what kallsyms shows as one, such as [bpf]
 * @region: its code; empty for REGION_GENERATED
 * @build_id: for @region
 * @gone: another module has taken its place
 * @debug: its debug information, or NULL
 * @searched: that has been looked for
 */
struct kimage {
	struct region region;
	struct build_id build_id;
	bool gone;
	struct debug_info *debug;
	bool searched;
};

/**
 * struct ksym - a line of kallsyms
 * @address: where it starts
 * @name: as given
 * @image: which it belongs to
 * @code: it is a function, and does not just end the one before
 */
struct ksym {
	uint64_t address;
	const char *name;
	struct kimage *image;
	bool code;
};

/* By a sample's word for it. @frame holds for the profile with @profile_serial. */
struct cached_frame {
	struct address_key key;
	uint64_t profile_serial;
	struct frame frame;
};

/**
 * struct ksyms - the kernel's functions
 * @syms: those of kallsyms, by address: first the kernel proper's, and then the others
 * @count: how many
 * @nr_proper: how many are the first kind
 * @later: those that came since, which take precedence. Each is owned by a struct kimage.
 * @images: the first is the kernel proper
 * @nr_images: how many
 * @generated: the region of the latest frames that were in generated code
 * @nr_generated: how many were ever made
 * @cache: of frames in the kernel proper and in modules
 * @has_cached_module: it has some of the latter
 */
struct ksyms {
	struct ksym *syms;
	size_t count, nr_proper;
	struct spans later;
	struct kimage **images;
	size_t nr_images;
	struct region generated[UINT8_MAX];
	size_t nr_generated;
	struct address_cache cache;
	bool has_cached_module;
};

static struct kimage *new_image(struct ksyms *ksyms, enum region_kind kind, const char *name)
{
	struct kimage *image = xcalloc(1, sizeof(*image));

	image->region = (struct region) {
		.kind = kind,
		.serial = next_serial(),
		.name = xstrdup(name),
		.build_id = &image->build_id,
	};
	ksyms->images = grow(ksyms->images, ksyms->nr_images, sizeof(void *));
	ksyms->images[ksyms->nr_images++] = image;
	return image;
}

static struct kimage *image_named(struct ksyms *ksyms, enum region_kind kind, const char *name)
{
	for (size_t i = ksyms->nr_images; --i;) {
		if (!strcmp(ksyms->images[i]->region.name, name))
			return ksyms->images[i];
	}
	return new_image(ksyms, kind, name);
}

static struct kimage *place_module(struct ksyms *ksyms, const char *name, uint64_t start,
				   uint64_t bytes)
{
	struct kimage *image = image_named(ksyms, REGION_MODULE, name);
	char *notes = xasprintf("/sys/module/%s/notes/.note.gnu.build-id", name);

	image->build_id = build_id_in_notes(notes);
	image->region.serial = next_serial();
	image->region.start = start;
	image->region.end = start + bytes;
	image->gone = false;
	debug_info_disown(image->debug);
	image->debug = NULL;
	image->searched = false;
	free(notes);
	return image;
}

static void read_modules(struct ksyms *ksyms)
{
	FILE *file = fopen("/proc/modules", "re");
	char *line = NULL;
	size_t size;

	if (!file)
		return;
	while (getline(&line, &size, file) > 0) {
		uint64_t start = strtoull(strstr(line, " 0x") ?: "", NULL, 16);
		char *rest = line, *name = strsep(&rest, " ");

		place_module(ksyms, name, start, strtoull(rest ?: "", NULL, 10));
	}
	free(line);
	fclose(file);
}

/* Of the names for one address, the best comes last: code, with the fewest underscores. */
static int compare_syms(const void *left, const void *right)
{
	const struct ksym *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return a->code - b->code ?: (int)strspn(b->name, "_") - (int)strspn(a->name, "_") ?:
	       strcmp(b->name, a->name);
}

/* The kernel proper's come first and in order, so few need to be kept, and none sorted. */
static void add_sym(struct ksyms *ksyms, struct ksym sym)
{
	bool proper = sym.image == ksyms->images[0];
	struct ksym *last = proper && ksyms->count ? &ksyms->syms[ksyms->count - 1] : NULL;

	if (last && (compare_syms(&sym, last) < 0 || (!sym.code && !last->code)))
		return;
	sym.name = xstrdup(sym.name);
	ksyms->syms = grow(ksyms->syms, ksyms->count, sizeof(sym));
	ksyms->syms[ksyms->count++] = sym;
	if (proper)
		ksyms->nr_proper = ksyms->count;
}

static void add_kallsym(void *arg, const struct kallsym *symbol)
{
	struct ksyms *ksyms = arg;
	struct ksym sym = {
		.address = symbol->address,
		.name = symbol->name,
		.image = ksyms->images[0],
		.code = symbol->is_code,
	};

	/* The names are those of padding, and arm64's mapping symbols. */
	if (!sym.address || *sym.name == '$' || !strncmp(sym.name, "__pfx_", 6))
		return;
	if (symbol->module) {
		sym.image = image_named(ksyms, REGION_GENERATED, symbol->module);
	} else if (!strcmp(sym.name, "_stext")) {
		ksyms->images[0]->region.start = sym.address;
	} else if (!strcmp(sym.name, "_etext")) {
		ksyms->images[0]->region.end = sym.address;
		sym.code = false;
	}
	add_sym(ksyms, sym);
}

static void read_kallsyms(struct ksyms *ksyms)
{
	kallsyms_each(add_kallsym, ksyms);
	if (ksyms->count)
		qsort(ksyms->syms + ksyms->nr_proper, ksyms->count - ksyms->nr_proper,
		      sizeof(*ksyms->syms), compare_syms);
}

/* The size in /proc/modules includes data that lies elsewhere, so it can reach into another. */
static void trim_modules(struct ksyms *ksyms)
{
	for (size_t i = 1; i < ksyms->nr_images; i++) {
		struct region *region = &ksyms->images[i]->region;

		for (size_t j = 1; j < ksyms->nr_images; j++) {
			uint64_t other = ksyms->images[j]->region.start;

			if (other > region->start && other < region->end)
				region->end = other;
		}
	}
}

static void load(struct ksyms *ksyms)
{
	new_image(ksyms, REGION_VMLINUX, "vmlinux")->build_id =
		build_id_in_notes("/sys/kernel/notes");
	address_cache_init(&ksyms->cache, sizeof(struct cached_frame));
	read_modules(ksyms);
	trim_modules(ksyms);
	read_kallsyms(ksyms);
}

static void unload(struct ksyms *ksyms)
{
	for (size_t i = 0; i < ksyms->count; i++)
		free((char *)ksyms->syms[i].name);
	for (size_t i = 0; i < ksyms->nr_images; i++) {
		debug_info_disown(ksyms->images[i]->debug);
		free((char *)ksyms->images[i]->region.name);
		free(ksyms->images[i]);
	}
	free(ksyms->syms);
	free(ksyms->images);
	spans_free(&ksyms->later);
	address_cache_free(&ksyms->cache, sizeof(struct cached_frame), NULL);
	memset(ksyms, 0, sizeof(*ksyms));
}

struct ksyms *ksyms_open(void)
{
	struct ksyms *ksyms = xcalloc(1, sizeof(*ksyms));

	load(ksyms);
	if (!ksyms->count)
		note("/proc/kallsyms gives no addresses, so the kernel's functions have no names. It needs CAP_SYSLOG, and kernel.kptr_restrict below 2.");
	return ksyms;
}

void ksyms_reload(struct ksyms *ksyms)
{
	unload(ksyms);
	load(ksyms);
}

void ksyms_close(struct ksyms *ksyms)
{
	unload(ksyms);
	free(ksyms);
}

static void forget_frames(struct ksyms *ksyms)
{
	address_cache_free(&ksyms->cache, sizeof(struct cached_frame), NULL);
	address_cache_init(&ksyms->cache, sizeof(struct cached_frame));
	ksyms->has_cached_module = false;
}

void ksyms_add_module(struct ksyms *ksyms, const struct nmiwatch_module *module)
{
	struct kimage *image;

	for (size_t i = 1; i < ksyms->nr_images; i++) {
		struct kimage *old = ksyms->images[i];

		if (old->region.start < module->text && old->region.end > module->text)
			old->region.end = module->text;
		old->gone |= old->region.start - module->text < module->text_bytes;
	}
	forget_frames(ksyms);
	image = place_module(ksyms, module->name, module->text, module->text_bytes);
	spans_remove(&ksyms->later, module->text, module->text_bytes);
	for (size_t i = 0; i < module->nr_functions; i++) {
		const struct nmiwatch_function *function = &module->functions[i];
		const char *name = (const char *)module + function->name;
		bool alias = !strcmp(name, "init_module") || !strcmp(name, "cleanup_module");

		if (!alias || !spans_find(&ksyms->later, function->address))
			spans_add(&ksyms->later, function->address, function->bytes, name, image);
	}
}

void ksyms_add_generated(struct ksyms *ksyms, uint64_t start, uint64_t bytes, const char *name)
{
	const char *image = strncmp(name, "bpf_", 4) ? "generated" : "bpf";

	/* It may lie where a module was. */
	if (ksyms->has_cached_module)
		forget_frames(ksyms);
	spans_add(&ksyms->later, start, bytes, name, image_named(ksyms, REGION_GENERATED, image));
}

void ksyms_remove_generated(struct ksyms *ksyms, uint64_t start, uint64_t bytes)
{
	spans_remove(&ksyms->later, start, bytes);
}

static struct ksym *find_sym(struct ksym *syms, size_t count, uint64_t address, uint64_t *end)
{
	size_t low = count_up_to(syms, count, sizeof(*syms), address);
	struct ksym *sym = low ? &syms[low - 1] : NULL;

	if (!sym || !sym->code || address - sym->address >= MAX_FUNCTION_BYTES)
		return NULL;
	*end = sym->address + MAX_FUNCTION_BYTES;
	if (low < count && sym[1].address < *end)
		*end = sym[1].address;
	return sym;
}

static const struct function *function_in(struct profile *profile, const struct kimage *image,
					  const char *name)
{
	return profile_intern(profile, &(struct function) {
		name, image->region.name, image->region.name, image->build_id.hex, true, 0
	});
}

static const struct site *site_in(struct profile *profile, struct kimage *image,
				  const struct function *function, uint64_t address)
{
	const struct site *site;

	if (!image->searched && image->region.kind != REGION_GENERATED)
		image->debug = kernel_debug_open(&image->region);
	image->searched = true;
	if (!image->debug)
		return NULL;
	site = sites_get(profile, function, image->debug, address);
	if (debug_info_wants_file(image->debug))
		debug_info_give_file(image->debug, kernel_debug_file(&image->region), 0);
	return site;
}

static const struct region *region_of(struct ksyms *ksyms, const struct kimage *image,
				      struct region function)
{
	struct region *region;

	if (image->region.kind != REGION_GENERATED)
		return &image->region;
	region = &ksyms->generated[ksyms->nr_generated++ % ARRAY_SIZE(ksyms->generated)];
	*region = function;
	region->kind = REGION_GENERATED;
	region->build_id = &image->build_id;
	return region;
}

/* Fills in all but the address. The region is NULL if @address is in no known function. */
static void look_up(struct ksyms *ksyms, struct profile *profile, uint64_t address,
		    struct frame *frame)
{
	const struct span *span = spans_find(&ksyms->later, address);
	struct ksym *sym;
	uint64_t end;

	frame->site = NULL;
	if (span) {
		frame->function = function_in(profile, span->owner, span->name);
		frame->site = site_in(profile, span->owner, frame->function, address);
		frame->region = region_of(ksyms, span->owner, (struct region) {
			.serial = span->serial, .start = span->start, .end = span->end,
			.name = span->name,
		});
		return;
	}
	sym = find_sym(ksyms->syms, ksyms->nr_proper, address, &end);
	if (!sym && ksyms->count)
		sym = find_sym(ksyms->syms + ksyms->nr_proper, ksyms->count - ksyms->nr_proper,
			       address, &end);
	if (!sym || sym->image->gone) {
		frame->function = profile_function(profile, "[unknown]", "-", true);
		frame->region = NULL;
		return;
	}
	frame->function = function_in(profile, sym->image, sym->name);
	frame->site = site_in(profile, sym->image, frame->function, address);
	/* No serial is as large as a kernel address. */
	frame->region = region_of(ksyms, sym->image, (struct region) {
		.serial = sym->address, .start = sym->address, .end = end, .name = sym->name,
	});
}

static __noinline void name_anew(struct ksyms *ksyms, struct profile *profile,
				 struct address_key key, struct frame *frame)
{
	bool is_pc = nmiwatch_frame_kind(key.address) == NMIWATCH_FRAME_PC;
	struct cached_frame *cached;

	frame->address = nmiwatch_frame_address(key.address);
	look_up(ksyms, profile, frame->address - !is_pc, frame);
	if (!frame->region || frame->region->kind == REGION_GENERATED)
		return;
	cached = address_cache_get(&ksyms->cache, sizeof(*cached), key, NULL);
	cached->profile_serial = profile->serial;
	cached->frame = *frame;
	ksyms->has_cached_module |= frame->region->kind == REGION_MODULE;
}

size_t ksyms_name(struct ksyms *ksyms, struct profile *profile, const __u64 *words, size_t count,
		  struct frame *frames)
{
	struct frame *frame = frames;

	for (const __u64 *word = words; word < words + count; word++) {
		struct address_key key = { 1, *word };
		const struct cached_frame *cached =
			(void *)address_cache_slot(&ksyms->cache, sizeof(*cached), key);

		if (cached->key.owner && cached->profile_serial == profile->serial)
			*frame = cached->frame;
		else
			name_anew(ksyms, profile, key, frame);
		/* The link register is a caller only if it points into another function. */
		if (nmiwatch_frame_kind(key.address) != NMIWATCH_FRAME_LINK ||
		    (frame->region && frame > frames && frame->function != frame[-1].function))
			frame++;
	}
	return frame - frames;
}

void ksyms_each_region(const struct ksyms *ksyms, region_fn *visit, void *arg)
{
	for (size_t i = 0; i < ksyms->nr_images; i++) {
		if (ksyms->images[i]->region.start && !ksyms->images[i]->gone)
			visit(arg, &ksyms->images[i]->region);
	}
}
