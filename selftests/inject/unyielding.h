/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_UNYIELDING_H
#define INJECT_UNYIELDING_H

#include "fault.h"

extern const struct bug unyielding_bugs[];

#endif
