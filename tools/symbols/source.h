/* SPDX-License-Identifier: GPL-2.0 */
/* What DWARF says of an address: the functions that were inlined there, and their lines. */
#ifndef SYMBOLS_SOURCE_H
#define SYMBOLS_SOURCE_H

#include <elfutils/libdwfl.h>

/* Of a longer chain, the innermost functions are left out. */
#define MAX_SOURCE_LINES 128

/**
 * struct source_line - where one function is. The texts are libdw's.
 * @function: its entry
 * @directory: the compiler's, or NULL
 * @file: which may be relative to that; NULL if it is not known
 * @line: in @file
 */
struct source_line {
	Dwarf_Die function;
	const char *directory, *file;
	unsigned int line;
};

struct source;

/* For libdwfl to lay out and relocate the file that it is given, and look for no other. */
extern const Dwfl_Callbacks source_offline;

struct source *source_open(Dwarf *dwarf);
void source_close(struct source *source);

/* Fills @lines, innermost first, and returns how many. All but the last were inlined. */
size_t source_lines(struct source *source, Dwarf_Addr address,
		    struct source_line lines[MAX_SOURCE_LINES]);

/* The symbol that @function would have, or else its name with its scopes; or NULL. Free it. */
char *source_name(Dwarf_Die *function);

#endif
