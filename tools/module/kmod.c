// SPDX-License-Identifier: GPL-2.0
/* The command's only use of libkmod. */
#include <libkmod.h>
#include <string.h>

#include "kmod.h"
#include "lib/alloc.h"
#include "lib/message.h"

static struct kmod_ctx *context(void)
{
	static struct kmod_ctx *ctx;

	if (!ctx) {
		ctx = kmod_new(NULL, NULL);
		if (!ctx)
			die("cannot read modprobe's configuration");
		/* Our callers say what went wrong, and what to do. */
		kmod_set_log_fn(ctx, NULL, NULL);
	}
	return ctx;
}

/* It need not be installed. Drop it with kmod_module_unref(). */
static struct kmod_module *get_module(const char *name)
{
	struct kmod_module *module;
	int error = kmod_module_new_from_name(context(), name, &module);

	if (error)
		die("cannot look for the module %s: %s", name, strerror(-error));
	return module;
}

char *module_file(const char *name)
{
	struct kmod_module *module = get_module(name);
	const char *path = kmod_module_get_path(module);
	char *copy = path ? xstrdup(path) : NULL;

	kmod_module_unref(module);
	return copy;
}

char *module_options(const char *name)
{
	struct kmod_module *module = get_module(name);
	const char *options = kmod_module_get_options(module);
	char *copy = options ? xstrdup(options) : NULL;

	kmod_module_unref(module);
	return copy;
}

bool module_is_signed(const char *name)
{
	struct kmod_module *module = get_module(name);
	struct kmod_list *fields = NULL, *field;
	bool found = false;

	kmod_module_get_info(module, &fields);
	kmod_list_foreach(field, fields)
		found |= !strcmp(kmod_module_info_get_key(field), "sig_id");
	kmod_module_info_free_list(fields);
	kmod_module_unref(module);
	return found;
}

/* Frees @rules. */
static bool has_rule_for(struct kmod_config_iter *rules, const char *name)
{
	bool found = false;

	while (!found && kmod_config_iter_next(rules))
		found = !strcmp(kmod_config_iter_get_key(rules), name);
	kmod_config_iter_free_iter(rules);
	return found;
}

bool module_is_blacklisted(const char *name)
{
	return has_rule_for(kmod_config_get_blacklists(context()), name);
}

bool module_has_install_command(const char *name)
{
	return has_rule_for(kmod_config_get_install_commands(context()), name);
}

int module_probe(const char *name, const char *parameter)
{
	struct kmod_module *module = get_module(name);
	int result = kmod_module_probe_insert_module(module, KMOD_PROBE_APPLY_BLACKLIST, parameter,
						     NULL, NULL, NULL);

	kmod_module_unref(module);
	return result < 0 ? result : 0;
}

int module_remove(const char *name)
{
	struct kmod_module *module = get_module(name);
	int result = kmod_module_remove_module(module, KMOD_REMOVE_NOWAIT);

	kmod_module_unref(module);
	return result;
}
