/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_THREADS_H
#define INJECT_THREADS_H

#include "fault.h"

extern const struct bug thread_bugs[];

#endif
