/* SPDX-License-Identifier: GPL-2.0 */
/* From the trace that the kernel printed to the stack of the stuck code. */
#ifndef EXPLAIN_TRACE_H
#define EXPLAIN_TRACE_H

#include "dump.h"

/* Works out @dump->stack, once the dump is complete. */
void trace_find_stack(struct dump *dump);

#endif
