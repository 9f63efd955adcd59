/* SPDX-License-Identifier: GPL-2.0 */
/* Where the running kernel's modules are installed. */
#ifndef MODULE_FILE_H
#define MODULE_FILE_H

/* A path for the caller to free, or NULL if depmod does not know @name. */
char *module_file(const char *name);

#endif
