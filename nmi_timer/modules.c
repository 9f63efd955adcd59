// SPDX-License-Identifier: GPL-2.0
/*
 * Tells sessions the functions of each module that is loaded. A reader that looked in
 * /proc/kallsyms would come too late for init code, and for a module that soon goes again.
 */
#include <linux/capability.h>
#include <linux/module.h>
#include <linux/refcount.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "clock.h"
#include "compat/kptr.h"
#include "modules.h"
#include "uapi/nmiwatch.h"

/* One module's functions; constant once it is in a queue. */
struct nw_listing {
	refcount_t users;	/* the queues that it is in, and whoever is making or copying it */
	size_t bytes;
	u64 data[];		/* a struct nmiwatch_module, its functions, and their names */
};

/* Protects the list, and every queue on it. */
static DEFINE_SPINLOCK(lock);
static LIST_HEAD(queues);

static void put_listing(struct nw_listing *listing)
{
	if (listing && refcount_dec_and_test(&listing->users))
		kvfree(listing);
}

#if defined(CONFIG_MODULES) && defined(CONFIG_KALLSYMS)
/* NULL for a symbol that is none of the module's functions. */
static const char *function_name(const struct mod_kallsyms *table, unsigned int i)
{
	const struct elf64_sym *symbol = &table->symtab[i];

	if (ELF_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF ||
	    !symbol->st_size)
		return NULL;
	return table->strtab + symbol->st_name;
}

static void list_functions(struct nmiwatch_module *to, const struct mod_kallsyms *table)
{
	size_t offset = struct_size(to, functions, to->nr_functions);

	for (unsigned int i = 0, done = 0; done < to->nr_functions; i++) {
		const char *name = function_name(table, i);

		if (!name)
			continue;
		to->functions[done++] = (struct nmiwatch_function) {
			table->symtab[i].st_value, table->symtab[i].st_size, offset
		};
		memcpy((void *)to + offset, name, strlen(name) + 1);
		offset += strlen(name) + 1;
	}
}

static struct nw_listing *new_listing(struct module *module)
{
	/* Only the loader, which is calling us, changes it. */
	const struct mod_kallsyms *table = rcu_dereference_protected(module->kallsyms, true);
	size_t bytes = sizeof(struct nmiwatch_module);
	unsigned int nr_functions = 0;
	struct nw_listing *listing;
	struct nmiwatch_module *to;

	for (unsigned int i = 0; i < table->num_symtab; i++) {
		const char *name = function_name(table, i);
		size_t more = name ? sizeof(struct nmiwatch_function) + strlen(name) + 1 : 0;

		if (bytes + more > NMIWATCH_MAX_MODULE_BYTES)
			break;
		bytes += more;
		nr_functions += !!name;
	}
	listing = kvzalloc(sizeof(*listing) + bytes, GFP_KERNEL | __GFP_NOWARN);
	if (!listing)
		return NULL;
	refcount_set(&listing->users, 1);
	listing->bytes = bytes;

	to = (void *)listing->data;
	to->time_ns = nw_monotonic(nw_now());
	to->text = (unsigned long)nw_module_text(module);
	to->text_bytes = nw_module_text_bytes(module);
	to->nr_functions = nr_functions;
	strscpy(to->name, module->name, sizeof(to->name));
	list_functions(to, table);
	return listing;
}
#else
static struct nw_listing *new_listing(struct module *module)
{
	return NULL;
}
#endif

static int on_module_event(struct notifier_block *block, unsigned long state, void *module)
{
	struct nw_module_queue *queue;
	struct nw_listing *listing;

	if (!nw_module_is_coming(state) || list_empty(&queues))
		return NOTIFY_DONE;
	listing = new_listing(module);

	spin_lock(&lock);
	list_for_each_entry(queue, &queues, link) {
		if (listing && queue->head - queue->tail < ARRAY_SIZE(queue->listings)) {
			refcount_inc(&listing->users);
			queue->listings[queue->head++ % ARRAY_SIZE(queue->listings)] = listing;
		} else {
			queue->overrun = true;
		}
	}
	spin_unlock(&lock);
	put_listing(listing);
	return NOTIFY_DONE;
}

static struct nw_listing *take_listing(struct nw_module_queue *queue)
{
	struct nw_listing *listing;

	spin_lock(&lock);
	if (queue->tail != queue->head) {
		listing = queue->listings[queue->tail++ % ARRAY_SIZE(queue->listings)];
	} else {
		listing = ERR_PTR(queue->overrun ? -EOVERFLOW : -EAGAIN);
		queue->overrun = false;
	}
	spin_unlock(&lock);
	return listing;
}

static void discard_listings(struct nw_module_queue *queue)
{
	struct nw_listing *listing;

	while (!IS_ERR(listing = take_listing(queue)))
		put_listing(listing);
}

/* No more than /proc/kallsyms does. */
static bool may_show_symbols(const struct file *file)
{
	return nw_may_see_addresses() && file_ns_capable(file, &init_user_ns, CAP_SYSLOG);
}

ssize_t nw_module_queue_read(struct nw_module_queue *queue, const struct file *file,
			     void __user *to)
{
	struct nw_listing *listing = take_listing(queue);
	ssize_t result;

	if (IS_ERR(listing))
		return PTR_ERR(listing);
	if (may_show_symbols(file)) {
		result = copy_to_user(to, listing->data, listing->bytes) ? -EFAULT : listing->bytes;
	} else {
		/* This sends the reader to /proc/kallsyms, which has the last word. */
		discard_listings(queue);
		result = -EOVERFLOW;
	}
	put_listing(listing);
	return result;
}

void nw_module_queue_setup(struct nw_module_queue *queue)
{
	spin_lock(&lock);
	list_add(&queue->link, &queues);
	spin_unlock(&lock);
}

void nw_module_queue_shutdown(struct nw_module_queue *queue)
{
	spin_lock(&lock);
	list_del(&queue->link);
	spin_unlock(&lock);
	discard_listings(queue);
}

static struct notifier_block notifier = { .notifier_call = on_module_event };

void nw_modules_setup(void)
{
	register_module_notifier(&notifier);
}

void nw_modules_shutdown(void)
{
	unregister_module_notifier(&notifier);
}
