/* SPDX-License-Identifier: GPL-2.0 */
/* Registers and code as text, in the layout of the kernel's own reports. Any context. */
#ifndef NW_ARCH_DUMP_H
#define NW_ARCH_DUMP_H

#include <linux/types.h>

struct pt_regs;

/* One line, counted from zero. Returns false once @line is past the last. */
bool nw_format_regs(const struct pt_regs *regs, unsigned int line, char *buf, size_t size);

/* The bytes around the instruction, each after a space; empty if they cannot be read. */
void nw_format_code(const struct pt_regs *regs, char *buf, size_t size);

#endif
