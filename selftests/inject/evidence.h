/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_EVIDENCE_H
#define INJECT_EVIDENCE_H

#include "fault.h"

extern const struct bug evidence_bugs[];

#endif
