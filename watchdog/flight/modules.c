// SPDX-License-Identifier: GPL-2.0
/*
 * Looking up a name costs more than all the rest of a pulse, so samples keep bare addresses. This
 * table says whose code each was, and which build of it.
 */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/utsname.h>

#include "bank.h"
#include "clock.h"
#include "compat/taint.h"
#include "modules.h"

/* Covers the table. */
static DEFINE_MUTEX(lock);

static void store(struct nw_flight_module *slot, const struct nw_flight_module *entry)
{
	lockdep_assert_held(&lock);
	*slot = *entry;
	nw_seal(nw_bank(), slot, sizeof(*slot));
}

/* Builds can share a version, and then hardly the distances between these. */
static u64 kernel_build(void)
{
	const void *const marks[] = { schedule, strsep, kfree, filp_open, proc_mkdir };
	u64 hash = nw_flight_text_hash(0, init_utsname()->release);

	for (size_t i = 1; i < ARRAY_SIZE(marks); i++)
		hash = nw_flight_mix(hash, marks[i] - marks[0]);
	return nw_flight_text_hash(hash, init_utsname()->version);
}

#if defined(CONFIG_MODULES) && defined(CONFIG_KALLSYMS)
static u64 build_of(const struct module *module, const struct nw_flight_module *entry)
{
	/* The loader frees the one that has the init code after a grace period. */
	const struct mod_kallsyms *table = rcu_dereference(module->kallsyms);
	u64 sum = 0;

	for (unsigned int i = 0; i < table->num_symtab; i++) {
		const struct elf64_sym *symbol = &table->symtab[i];
		u64 offset = symbol->st_value - entry->start;

		if (ELF_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
		    symbol->st_size && offset < entry->bytes)
			sum += nw_flight_function_hash(table->strtab + symbol->st_name, offset,
						       symbol->st_size);
	}
	return sum;
}

static bool is_empty(const struct nw_flight_module *slot)
{
	return slot->seal.bytes != sizeof(*slot);
}

static struct nw_flight_module *slot_of(const struct module *module)
{
	struct nw_flight_module *table = nw_bank()->modules;

	for (struct nw_flight_module *slot = table + 1; slot < table + NW_FLIGHT_MODULES; slot++) {
		if (!is_empty(slot) && slot->went_ns == U64_MAX &&
		    slot->start == (unsigned long)nw_module_text(module))
			return slot;
	}
	return NULL;
}

/* An empty one, or that of the module which went first. NULL if all are loaded. */
static struct nw_flight_module *spare_slot(void)
{
	struct nw_flight_module *table = nw_bank()->modules, *best = table;

	for (struct nw_flight_module *slot = table + 1; slot < table + NW_FLIGHT_MODULES; slot++) {
		if (is_empty(slot))
			return slot;
		if (slot->went_ns < best->went_ns)
			best = slot;
	}
	return best == table ? NULL : best;
}

/* Under RCU. */
static void add(const struct module *module, u64 came_ns)
{
	struct nw_flight_module *slot = slot_of(module) ? NULL : spare_slot();
	struct nw_flight_module entry = {
		.start = (unsigned long)nw_module_text(module),
		.bytes = nw_module_text_bytes(module),
		.came_ns = came_ns,
		.went_ns = U64_MAX,
	};

	if (!slot || !entry.bytes)
		return;
	entry.build = build_of(module, &entry);
	strscpy(entry.name, module->name, sizeof(entry.name));
	store(slot, &entry);
}

static void add_if_live(const struct module *module)
{
	if (module == THIS_MODULE || READ_ONCE(module->state) == MODULE_STATE_LIVE)
		add(module, 0);
}

/* One that was being loaded when we came is added when it goes live. */
static int on_module_event(struct notifier_block *block, unsigned long state, void *module)
{
	struct nw_flight_module *slot;

	mutex_lock(&lock);
	if (state != MODULE_STATE_GOING) {
		rcu_read_lock();
		add(module, nw_now());
		rcu_read_unlock();
	}
	slot = state == MODULE_STATE_GOING ? slot_of(module) : NULL;
	if (slot) {
		slot->went_ns = nw_now();
		store(slot, slot);
	}
	mutex_unlock(&lock);
	return NOTIFY_DONE;
}
#else
static void add_if_live(const struct module *module) { }

static int on_module_event(struct notifier_block *block, unsigned long state, void *module)
{
	return NOTIFY_DONE;
}
#endif

void nw_record_modules(void)
{
	struct nw_flight_module kernel = {
		.start = (unsigned long)schedule,
		.build = kernel_build(),
		.went_ns = U64_MAX,
		.name = "vmlinux",
	};

	mutex_lock(&lock);
	store(nw_bank()->modules, &kernel);
	nw_each_module(add_if_live);
	mutex_unlock(&lock);
}

static struct notifier_block notifier = { .notifier_call = on_module_event };

void nw_flight_modules_setup(void)
{
	register_module_notifier(&notifier);
}

void nw_flight_modules_shutdown(void)
{
	unregister_module_notifier(&notifier);
}
