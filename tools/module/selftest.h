/* SPDX-License-Identifier: GPL-2.0 */
/* Has the module stall a CPU for a moment, to prove that it would see a lockup there. */
#ifndef SELFTEST_H
#define SELFTEST_H

#include "status.h"

#define SELFTEST_PATH "/proc/nmiwatch/selftest"

/* The status, once row @index has had time to get over a hiccup. NULL without the module. */
struct cpu_status *settled_status(size_t index, size_t *count);

/* Whether it is covered, but a real-time task lets nothing else run there. That takes 3 s. */
bool is_owned(const struct cpu_status *cpu);

/* Leaves this thread on @cpu. The caller frees @account, which says what was seen. */
bool selftest_cpu(const struct cpu_status *cpu, char **account);

#endif
