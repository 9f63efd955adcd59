/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel's detector does on this machine, and the module cannot. */
#ifndef TAKEOVER_LOSSES_H
#define TAKEOVER_LOSSES_H

#include "kernel.h"

/* A line for each, for the caller to free. @running: the kernel's detector has a place to lose. */
char *describe_losses(const struct kernel_settings *kernel, bool running);

#endif
