/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of the kernel or of one module, by their offsets. */
#ifndef LAST_FUNCTIONS_H
#define LAST_FUNCTIONS_H

#include <stddef.h>
#include <stdint.h>

#include "flight_format.h"

/* The kernel's offsets go both ways, and are kept in order by adding this. */
#define OFFSET_ZERO (UINT64_C(1) << 63)

/* @name is printable. */
struct function_at {
	uint64_t start, bytes;
	char *name;
};

struct functions {
	struct function_at *list;
	size_t count;
};

/* From /proc/kallsyms: a table for each of @count @modules of this boot that is still loaded. */
void functions_of_running(struct functions *tables, const struct nw_flight_module *const *modules,
			  size_t count);

/* From the installed file of @module. It gives none unless it is that @build. */
void functions_of_file(struct functions *functions, const char *module, uint64_t build);

const struct function_at *functions_find(const struct functions *functions, uint64_t offset);
void functions_free(struct functions *functions);

#endif
