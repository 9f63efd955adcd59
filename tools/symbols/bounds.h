/* SPDX-License-Identifier: GPL-2.0 */
/* Where a file's functions begin and end, by its .eh_frame, which stripping leaves alone. */
#ifndef SYMBOLS_BOUNDS_H
#define SYMBOLS_BOUNDS_H

#include <gelf.h>
#include <stdint.h>

struct bounds;

/* @eh_frame has been read already, or is NULL. It keeps as many as the budget has room for. */
struct bounds *bounds_read(Elf *elf, Elf_Scn *eh_frame);
void bounds_free(struct bounds *bounds);

/* Of the function that @address is in. If it is in none, @address itself. */
uint64_t bounds_start(const struct bounds *bounds, uint64_t address);

#endif
