/* SPDX-License-Identifier: GPL-2.0 */
/* The last boot by /var/log/wtmp, for a machine whose journal does not outlive a boot. */
#ifndef LAST_WTMP_H
#define LAST_WTMP_H

#include "boot.h"

/* The latest that began @before then. It has no source if there is none. */
struct boot wtmp_last_boot(double before, const struct boot *running);

#endif
