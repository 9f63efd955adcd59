/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_PROBE_H
#define INJECT_PROBE_H

#include "fault.h"

extern const struct bug probe_bugs[];

#endif
