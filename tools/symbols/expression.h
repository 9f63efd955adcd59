/* SPDX-License-Identifier: GPL-2.0 */
/* DWARF's expressions, as far as call frame information uses them. */
#ifndef SYMBOLS_EXPRESSION_H
#define SYMBOLS_EXPRESSION_H

#include "registers.h"

/* Works out a @location that is BY_EXPRESSION. Returns false if that cannot be done. */
bool expression_value(const struct location *location, struct registers *regs, uint64_t cfa,
		      uint64_t *result);

/* Whether that is a register's value itself, and not where it lies. */
bool expression_is_value(const struct location *location);

#endif
