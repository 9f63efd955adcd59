/* SPDX-License-Identifier: GPL-2.0 */
/* Memory that is to outlive a reset. */
#ifndef NW_ARCH_PERSIST_H
#define NW_ARCH_PERSIST_H

#include <linux/types.h>

/* Returns once these bytes have left the caches, which a reset empties. Any context. */
void nw_write_back(void *start, unsigned int bytes);

/* NULL if the boot has set this range aside; otherwise what is wrong with it. May sleep. */
const char *nw_why_not_set_aside(phys_addr_t start, size_t bytes);

#endif
