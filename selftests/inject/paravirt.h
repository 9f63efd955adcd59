/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_PARAVIRT_H
#define INJECT_PARAVIRT_H

#include "fault.h"

extern const struct bug paravirt_bugs[];

#endif
