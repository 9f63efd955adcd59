/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_SECTIONS_H
#define INJECT_SECTIONS_H

#include "fault.h"

extern const struct bug section_bugs[];

#endif
