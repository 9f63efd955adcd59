/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_IDLE_H
#define INJECT_IDLE_H

#include <linux/types.h>

/* Add or remove an idle driver that can freeze the tick. */
int inject_idle_driver(bool wanted);

#endif
