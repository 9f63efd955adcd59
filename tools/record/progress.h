/* SPDX-License-Identifier: GPL-2.0 */
/* A line that shows a recording going on, if standard error is our terminal. */
#ifndef RECORD_PROGRESS_H
#define RECORD_PROGRESS_H

#include "profile/profile.h"

void progress_show(const struct profile *profile);
void progress_clear(void);

#endif
