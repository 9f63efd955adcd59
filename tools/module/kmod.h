/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The running kernel's installed modules, as modprobe sees them: libkmod finds them, and reads
 * modprobe.d and the kernel's command line. For the main thread.
 */
#ifndef MODULE_KMOD_H
#define MODULE_KMOD_H

#include <stdbool.h>

/* A path for the caller to free, or NULL if depmod does not know @name. */
char *module_file(const char *name);

/* What modprobe.d and the kernel's command line give it, for the caller to free; or NULL. */
char *module_options(const char *name);

bool module_is_signed(const char *name);
bool module_is_blacklisted(const char *name);

/* Whether modprobe.d has a command to run in place of loading it. */
bool module_has_install_command(const char *name);

/*
 * As "modprobe -b @name @parameter", where @parameter may be NULL. Returns a negative errno, or
 * zero. After zero the module can still be absent, by the blacklist or an install command.
 */
int module_probe(const char *name, const char *parameter);

/* As "rmmod @name", which does not wait for its users. Returns a negative errno, or zero. */
int module_remove(const char *name);

#endif
