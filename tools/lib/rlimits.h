/* SPDX-License-Identifier: GPL-2.0 */
/* Resource limits for a recorder: many open files, and a ceiling on memory. */
#ifndef LIB_RLIMITS_H
#define LIB_RLIMITS_H

void rlimits_set(void);

/* Swaps them with those that we were started with, if they were set. For starting COMMAND. */
void rlimits_swap(void);

#endif
