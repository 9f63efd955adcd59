/* SPDX-License-Identifier: GPL-2.0 */
/* What a program's call frame information says of its frame pointer at an instruction. */
#ifndef SYMBOLS_CFI_H
#define SYMBOLS_CFI_H

#include <elfutils/libdw.h>
#include <stdint.h>

enum framing {
	FRAMING_UNKNOWN,	/* nothing is said, as for a JIT's code or Go's */
	FRAMING_OWN,		/* it points to this function's frame record */
	FRAMING_LINK,		/* it is untouched, and the link holds the caller */
	FRAMING_INHERITED,	/* it is untouched, but the caller is out of reach */
	FRAMING_NONE,		/* it holds something else, or there is no caller */
};

/* @machine is an ELF header's. */
enum framing cfi_framing(Dwarf_CFI *cfi, unsigned int machine, uint64_t address);

#endif
