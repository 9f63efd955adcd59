/* SPDX-License-Identifier: GPL-2.0 */
/* libelf on a file that may be made to harm us, or may change as we read. */
#ifndef SYMBOLS_ELF_FILE_H
#define SYMBOLS_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>

#include "build_id.h"

/**
 * struct elf_file - an ELF file whose tables fit in the budget
 * @elf: NULL if there is none
 * @build_id: its own
 * @has_cfi: it has an .eh_frame section, which was counted
 * @bytes: taken from the budget
 */
struct elf_file {
	Elf *elf;
	struct build_id build_id;
	bool has_cfi;
	size_t bytes;
};

/* Both leave @file all zeros if they return false. @fd stays the caller's. */
bool elf_file_open(struct elf_file *file, int fd);
bool elf_file_open_vdso(struct elf_file *file);

void elf_file_close(struct elf_file *file);

#endif
