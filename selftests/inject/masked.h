/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_MASKED_H
#define INJECT_MASKED_H

#include "fault.h"

extern const struct bug masked_bugs[];

#endif
