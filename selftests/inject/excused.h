/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_EXCUSED_H
#define INJECT_EXCUSED_H

#include "fault.h"

extern const struct bug excused_bugs[];

/* As in linux/nmiwatch.h; this module also builds apart from that. */
void nmiwatch_excuse_begin(void);
void nmiwatch_excuse_end(void);

#endif
