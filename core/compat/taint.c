// SPDX-License-Identifier: GPL-2.0
/* The kernel's taint and its list of modules, from what is exported. */
#include <linux/module.h>
#include <linux/panic.h>
#include <linux/uaccess.h>
#include <linux/utsname.h>

#include "compat/taint.h"

static const char taint_letters[] = "PFSRMBUDAWCIOELKXTNJ";

#define NR_TAINTS min_t(int, TAINT_FLAGS_COUNT, sizeof(taint_letters) - 1)

void nw_format_taint(char *buf, size_t size)
{
	size_t len = 0;

	for (int flag = 0; flag < NR_TAINTS; flag++) {
		if (!test_taint(flag))
			continue;
		if (!len)
			len = scnprintf(buf, size, flag ? "Tainted: G" : "Tainted:");
		len += scnprintf(buf + len, size - len, " %c", taint_letters[flag]);
	}
	scnprintf(buf + len, size - len, "%s %s", len ? "" : "Not tainted",
		  init_utsname()->release);
}

#ifdef CONFIG_MODULES
#define MAX_MODULES 4096

static struct list_head *module_list;

/* False for the list's head, and for a module that has yet to get its place in sysfs. */
static bool is_module(struct list_head *entry)
{
	struct module *module = list_entry(entry, struct module, list), *self;

	return !get_kernel_nofault(self, &module->mkobj.mod) && self == module;
}

/* The head is not exported. While another module is being loaded, it cannot be told either. */
static void find_module_list(struct module *module)
{
	struct list_head *entry = &module->list, *head = NULL;

	if (READ_ONCE(module_list))
		return;
	preempt_disable();
	for (int steps = 0; steps < MAX_MODULES; steps++) {
		entry = READ_ONCE(entry->next);
		if (entry == &module->list) {
			WRITE_ONCE(module_list, head);
			break;
		}
		if (is_module(entry))
			continue;
		if (head)
			break;
		head = entry;
	}
	preempt_enable();
}

static int on_module_event(struct notifier_block *block, unsigned long state, void *module)
{
	find_module_list(module);
	return NOTIFY_DONE;
}

/* Built in, we have to wait for another module to lead us there. */
void nw_taint_setup(void)
{
	static struct notifier_block notifier = { .notifier_call = on_module_event };

	if (__is_defined(MODULE))
		find_module_list(THIS_MODULE);
	else
		register_module_notifier(&notifier);
}

/* The list is a ring, so this needs no head. Built in, no module is loaded before we are. */
void nw_each_module(void (*visit)(const struct module *module))
{
	struct list_head *first = READ_ONCE(module_list), *entry;

	if (__is_defined(MODULE))
		first = &((struct module *)THIS_MODULE)->list;
	entry = first;
	rcu_read_lock();
	for (int steps = 0; first && steps < MAX_MODULES; steps++) {
		if (is_module(entry))
			visit(list_entry(entry, struct module, list));
		entry = READ_ONCE(entry->next);
		if (entry == first)
			break;
	}
	rcu_read_unlock();
}

static size_t format_module(char *buf, size_t size, const struct module *module)
{
	size_t len = scnprintf(buf, size, " %s%s", module->name, module->taints ? "(" : "");

	for (int flag = 0; flag < NR_TAINTS; flag++) {
		if (test_bit(flag, &module->taints))
			len += scnprintf(buf + len, size - len, "%c", taint_letters[flag]);
	}
	return len + scnprintf(buf + len, size - len, "%s", module->taints ? ")" : "");
}

/* The latest first. With preemption off, none is freed under us. */
void nw_format_modules(char *buf, size_t size)
{
	struct list_head *head, *entry;
	size_t len = 0;

	if (__is_defined(MODULE))
		find_module_list(THIS_MODULE);
	head = READ_ONCE(module_list);
	entry = head;
	preempt_disable();
	for (int steps = 0; head && steps < MAX_MODULES; steps++) {
		entry = READ_ONCE(entry->next);
		if (entry == head)
			break;
		if (is_module(entry))
			len += format_module(buf + len, size - len,
					     list_entry(entry, struct module, list));
	}
	preempt_enable();
}
#else
void nw_taint_setup(void) { }
void nw_each_module(void (*visit)(const struct module *module)) { }
void nw_format_modules(char *buf, size_t size) { }
#endif
