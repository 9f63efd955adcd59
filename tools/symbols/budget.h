/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that symbols may take in all, whatever files claim to hold. */
#ifndef SYMBOLS_BUDGET_H
#define SYMBOLS_BUDGET_H

#include <stdbool.h>
#include <stddef.h>

#define BUDGET_BYTES (512UL << 20)

/* Returns false, and the first time says so, if that much is not left. */
bool budget_take(size_t bytes);
void budget_return(size_t bytes);
size_t budget_left(void);

#endif
