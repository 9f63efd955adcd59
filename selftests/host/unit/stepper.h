/* SPDX-License-Identifier: GPL-2.0 */
/* A small static program of either architecture in this process's memory, run step by step. */
#ifndef UNIT_STEPPER_H
#define UNIT_STEPPER_H

#include "analysis/code.h"

/* The program is linked at the start. A stack goes at the end, which is below NW_PAPER_STACK. */
#define MEMORY_START	0x10000UL
#define MEMORY_END	0x60000UL

/* That of NW_REG_NONE stays zero. */
extern u64 registers[NW_REGS + 1];

/* Into fresh memory. Returns the entry point. */
u64 load(const char *path);

/* Aborts outside the memory. */
void *memory_at(u64 address);

/* Returns its name, or NULL after the last. */
const char *symbol_number(unsigned int number, struct nw_range *range);

/* Leaves a return address where a call does. */
void link_to(const struct nw_isa *isa, u64 address);

/* Returns the address of the next instruction. */
u64 run_one(const struct nw_isa *isa, u64 address);

u64 random64(void);

#endif
