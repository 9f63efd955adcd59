/* SPDX-License-Identifier: GPL-2.0 */
/* GNU build ids, up to the length that the kernel and perf know. */
#ifndef SYMBOLS_BUILD_ID_H
#define SYMBOLS_BUILD_ID_H

#include <stddef.h>
#include <stdint.h>

#define MAX_BUILD_ID_BYTES 20

/* All zeros for none. */
struct build_id {
	uint8_t size;
	uint8_t bytes[MAX_BUILD_ID_BYTES];
	char hex[2 * MAX_BUILD_ID_BYTES + 1];
};

struct build_id build_id_of(const void *bytes, size_t size);

/* From a file of bare ELF notes, as sysfs has for the kernel and its modules. */
struct build_id build_id_in_notes(const char *path);

#endif
