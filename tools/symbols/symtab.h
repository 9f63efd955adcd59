/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of a program or a library, by offset in its file. */
#ifndef SYMBOLS_SYMTAB_H
#define SYMBOLS_SYMTAB_H

#include "cfi.h"
#include "elf_file.h"

struct symtab;

/* Takes over both files, and is done with their descriptors. @debug may be all zeros. */
struct symtab *symtab_load(const struct elf_file *code, const struct elf_file *debug);
void symtab_free(struct symtab *symtab);

/* The symbol as the file has it, or NULL. */
const char *symtab_name(const struct symtab *symtab, uint64_t offset);

/* The address that the file's own tables use. Returns false if there is no code at @offset. */
bool symtab_address(const struct symtab *symtab, uint64_t offset, uint64_t *address);

/* The offset at which .eh_frame says that the function begins, or else @offset itself. */
uint64_t symtab_function_start(struct symtab *symtab, uint64_t offset);

/* Whether it has call frame information at all. @symtab may be NULL. */
bool symtab_has_cfi(const struct symtab *symtab);

/* As cfi_rule(). It must not be used after @symtab has been freed. */
struct rule *symtab_rule(struct symtab *symtab, uint64_t offset);

#endif
