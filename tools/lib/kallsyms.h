/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the kernel's list of its symbols. */
#ifndef LIB_KALLSYMS_H
#define LIB_KALLSYMS_H

#include <stdbool.h>
#include <stdint.h>

/* Tests give a file of their own. */
#ifndef KALLSYMS
#define KALLSYMS "/proc/kallsyms"
#endif

/**
 * struct kallsym - one line, whose strings last only for the visit
 * @address: zero if the kernel hides it from us
 * @name: as given
 * @module: without brackets, such as "ext4" or "bpf"; NULL for the kernel proper
 * @is_code: it is a function, and not a variable
 */
struct kallsym {
	uint64_t address;
	const char *name, *module;
	bool is_code;
};

/* Visits each in the file's order. Returns false, with errno set, if that cannot be opened. */
bool kallsyms_each(void (*visit)(void *arg, const struct kallsym *symbol), void *arg);

#endif
