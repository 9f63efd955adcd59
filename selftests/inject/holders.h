/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_HOLDERS_H
#define INJECT_HOLDERS_H

#include "fault.h"

extern const struct bug holder_bugs[];

#endif
