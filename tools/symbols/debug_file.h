/* SPDX-License-Identifier: GPL-2.0 */
/* Files with debug information. One counts only if it has the build id that is looked for. */
#ifndef SYMBOLS_DEBUG_FILE_H
#define SYMBOLS_DEBUG_FILE_H

#include <sys/types.h>

#include "elf_file.h"

/* Each looks as we see the files, and then as @pid does. It returns a descriptor, or -1. */

/* These take only a file that has DWARF. */
int debug_file_at(const char *path, const struct build_id *id, pid_t pid);
int debug_file_by_id(const struct build_id *id, pid_t pid);

/* This takes one that has symbols alone too, and opens @file on it. */
int debug_file_with_symbols(struct elf_file *file, const struct build_id *id, pid_t pid);

/* The one to which dwz has moved a part of @fd. Sets @needed if there ought to be one. */
int debug_file_shared(int fd, pid_t pid, bool *needed);

#endif
