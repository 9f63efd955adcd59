/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a stack that was read from memory show where its CPU can really be. Any context. */
#ifndef NW_REMOTE_H
#define NW_REMOTE_H

#include "analysis/look.h"
#include "remote_stack.h"

/* Looks at the code along @remote, and corrects that. Where no loop shows, it has no level. */
void nw_examine_remote(struct nw_look *look, unsigned int cpu, const struct task_struct *task,
		       struct nw_remote_stack *remote);

#endif
