// SPDX-License-Identifier: GPL-2.0
/*
 * SLUB's structures are private, so the setup finds the few fields that matter in kmalloc's caches,
 * whose addresses, names and sizes are known. It makes no cache of its own, because destroying one
 * waits for other CPUs. What it finds counts only if it then places known objects correctly.
 */
#include <linux/ctype.h>
#include <linux/kasan.h>
#include <linux/kfence.h>
#include <linux/memory_hotplug.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "arch/inspect.h"
#include "compat/slab.h"

#define MAX_FIELD_OFFSET	512
#define MAX_NAME		64
#define KMALLOC_NAME		"kmalloc-"

/* Two runs of fields in struct kmem_cache. What lies before and between them varies. */
struct cache_sizes {
	slab_flags_t flags;
	unsigned long min_partial;
	unsigned int size;
	unsigned int object_size;
};

struct cache_label {
	unsigned int inuse;
	unsigned int align;
	unsigned int red_left_pad;
	const char *name;
};

/* Written as the module comes. */
static struct {
	unsigned int cache;		/* offset in a slab's first struct page */
	unsigned int sizes, label;	/* offsets in struct kmem_cache */
	const void *cache_of_caches;	/* NULL if the layout is unknown */
} layout;

static bool peek(void *to, const void *from, size_t size)
{
	return nw_is_ram((unsigned long)from) && nw_is_ram((unsigned long)from + size - 1) &&
	       !copy_from_kernel_nofault(to, from, size);
}

static bool peek_name(char name[MAX_NAME], const char *from)
{
	for (int i = 0; i < MAX_NAME - 1; i++) {
		if (!peek(&name[i], from + i, 1))
			return false;
		if (!isascii(name[i]) || !isprint(name[i]))
			return i && !name[i];
	}
	name[MAX_NAME - 1] = '\0';
	return true;
}

/* Returns the first page of the slab that @address is in, or NULL. */
static struct page *find_slab(const void *address)
{
	struct page *page, *head;

	address = kasan_reset_tag(address);
	/* KFENCE's pages pass for slabs, but hold one object at either end. */
	if (!virt_addr_valid(address) || is_kfence_address(address))
		return NULL;
	/* The struct pages of offline memory can hold anything. */
	page = pfn_to_online_page(PHYS_PFN(__pa(address)));
	/* On x86 an address in the kernel's image is valid too, also where that has been freed. */
	if (!page || kasan_reset_tag(page_address(page)) != PTR_ALIGN_DOWN(address, PAGE_SIZE))
		return NULL;
	head = compound_head(page);
	return head <= page && page - head < MAX_ORDER_NR_PAGES && PageSlab(head) ? head : NULL;
}

static void *cache_of(const struct page *slab)
{
	void *cache;

	/* nw_is_ram() does not know the array of struct pages; find_slab() has vouched for this. */
	if (!slab || copy_from_kernel_nofault(&cache, (void *)slab + layout.cache, sizeof(cache)))
		return NULL;
	return cache;
}

static bool peek_sizes(struct cache_sizes *sizes, const void *cache)
{
	return peek(sizes, cache + layout.sizes, sizeof(*sizes)) &&
	       sizes->object_size && sizes->object_size <= sizes->size;
}

static bool peek_label(struct cache_label *label, char name[MAX_NAME], const void *cache,
		       const struct cache_sizes *sizes)
{
	return peek(label, cache + layout.label, sizeof(*label)) &&
	       label->inuse >= sizes->object_size && label->inuse <= sizes->size &&
	       is_power_of_2(label->align) && IS_ALIGNED(sizes->size, label->align) &&
	       peek_name(name, label->name);
}

bool nw_find_slab_object(u64 address, char *cache, size_t size, unsigned int *offset)
{
	struct page *slab = layout.cache_of_caches ? find_slab((void *)address) : NULL;
	const void *owner = cache_of(slab);
	unsigned long in_slab, in_object;
	struct cache_sizes sizes;
	struct cache_label label;
	char name[MAX_NAME];
	unsigned int order;

	/* A slab that is being made or freed has something else in the place of its cache. */
	if (!owner || cache_of(find_slab(owner)) != layout.cache_of_caches ||
	    !peek_sizes(&sizes, owner) || !peek_label(&label, name, owner, &sizes))
		return false;

	order = compound_order(slab);
	in_slab = kasan_reset_tag((void *)address) - kasan_reset_tag(page_address(slab));
	if (order > ilog2(MAX_ORDER_NR_PAGES) ||
	    in_slab / sizes.size >= (PAGE_SIZE << order) / sizes.size)
		return false;
	/* In the left red zone this wraps round. */
	in_object = in_slab % sizes.size - (sizes.flags & SLAB_RED_ZONE ? label.red_left_pad : 0);
	if (in_object >= sizes.object_size || cache_of(find_slab((void *)address)) != owner)
		return false;

	strscpy(cache, name, size);
	*offset = in_object;
	return true;
}

static bool is_kmalloc_cache(const void *cache)
{
	for (int type = 0; cache && type < ARRAY_SIZE(kmalloc_caches); type++) {
		for (int i = 0; i < ARRAY_SIZE(kmalloc_caches[type]); i++) {
			if (cache == kmalloc_caches[type][i])
				return true;
		}
	}
	return false;
}

static struct kmem_cache *learn_cache(const struct page *slab)
{
	for (layout.cache = 0; layout.cache < sizeof(*slab); layout.cache += sizeof(long)) {
		if (is_kmalloc_cache(cache_of(slab)))
			return cache_of(slab);
	}
	return NULL;
}

static bool learn_sizes(struct cache_sizes *sizes, struct kmem_cache *cache)
{
	for (layout.sizes = 0; layout.sizes < MAX_FIELD_OFFSET; layout.sizes += sizeof(long)) {
		if (peek_sizes(sizes, cache) && sizes->object_size == kmem_cache_size(cache))
			return true;
	}
	return false;
}

static bool learn_label(const struct kmem_cache *cache, const struct cache_sizes *sizes)
{
	struct cache_label label;
	char name[MAX_NAME];

	for (layout.label = 0; layout.label < MAX_FIELD_OFFSET; layout.label += sizeof(long)) {
		if (peek_label(&label, name, cache, sizes) && str_has_prefix(name, KMALLOC_NAME))
			return true;
	}
	return false;
}

static bool learn_from(const void *object)
{
	struct kmem_cache *cache = learn_cache(find_slab(object));
	struct cache_sizes sizes;

	if (!cache || !learn_sizes(&sizes, cache) || !learn_label(cache, &sizes))
		return false;
	layout.cache_of_caches = cache_of(find_slab(cache));
	return true;
}

static bool is_placed_right(const void *object, unsigned int at)
{
	char name[sizeof(KMALLOC_NAME)];
	unsigned int offset;

	return nw_find_slab_object((unsigned long)object + at, name, sizeof(name), &offset) &&
	       offset == at && !strcmp(name, KMALLOC_NAME);
}

static bool try_to_learn(void)
{
	static const unsigned int sizes[] = { 192, 64, 1024, 4096 };
	bool right = true;

	for (int i = 0; right && i < ARRAY_SIZE(sizes); i++) {
		void *object = kzalloc(sizes[i], GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN);

		right = object && (i || learn_from(object)) &&
			is_placed_right(object, 0) && is_placed_right(object, sizes[i] - 1);
		kfree(object);
	}
	return right;
}

void nw_slab_setup(void)
{
	/* Now and then an object comes from KFENCE. */
	for (int tries = 0; IS_ENABLED(CONFIG_SLUB) && tries < 3; tries++) {
		if (try_to_learn())
			return;
	}
	layout.cache_of_caches = NULL;
}
