/* SPDX-License-Identifier: GPL-2.0 */
/* The module beside the kernel's detector, in its place, and back. */
#ifndef TAKEOVER_RUN_H
#define TAKEOVER_RUN_H

#include <stdbool.h>

/* Each prints what it changes, or with @dry what it would, and returns the exit status. */
int run_shadow(void);
int run_takeover(bool dry, bool following);
int run_release(bool dry);

#endif
