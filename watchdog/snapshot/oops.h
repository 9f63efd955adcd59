/* SPDX-License-Identifier: GPL-2.0 */
/* The latest oops. Its task dies with its locks held, and the lockup comes later. */
#ifndef NW_OOPS_H
#define NW_OOPS_H

#include "stuck.h"

/* Returns whether there was one. Any context. */
bool nw_latest_oops(struct nw_stuck *oops);

int nw_oops_setup(void);
void nw_oops_shutdown(void);

#endif
