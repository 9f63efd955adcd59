/* SPDX-License-Identifier: GPL-2.0 */
/* Copies of user stacks, for a session whose reader unwinds them. */
#ifndef NW_STACK_COPY_H
#define NW_STACK_COPY_H

#include <linux/cpumask.h>

#include "ring.h"
#include "uapi/nmiwatch_stack.h"

struct nw_copies;

/* These may sleep. The second takes NULL too. */
struct nw_copies *nw_copies_alloc(const struct cpumask *cpus);
void nw_copies_free(struct nw_copies *copies);

/* Any task, at any time. Returns an error if @limit makes no sense. */
int nw_limit_copy(struct nw_copies *copies, const struct nmiwatch_copy_limit *limit);

/*
 * In a pulse, for the sample whose user frames @ring has ready. Tasks outside @pid_ns are not
 * copied. Returns false if the ring is too full for the copy and the sample together.
 */
bool nw_copy_stack(struct nw_copies *copies, struct nw_ring *ring, struct pid_namespace *pid_ns);

#endif
