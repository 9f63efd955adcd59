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
 * @eh_frame: its section of that name, which was counted; or NULL
 * @has_dwarf: it has debug information, which was not
 * @shared_link: the small section that names dwz's file for that, or NULL
 * @bytes: taken from the budget
 */
struct elf_file {
	Elf *elf;
	struct build_id build_id;
	Elf_Scn *eh_frame;
	bool has_dwarf;
	Elf_Scn *shared_link;
	size_t bytes;
};

/* Both leave @file all zeros if they return false. @fd stays the caller's. */
bool elf_file_open(struct elf_file *file, int fd);
bool elf_file_open_vdso(struct elf_file *file);

void elf_file_close(struct elf_file *file);

#endif
