/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_CONTROL_TASKS_H
#define BUGS_CONTROL_TASKS_H

#include <stdbool.h>

/* From the open file of the bug that is being played. */
void tasks_read(int stage);
bool tasks_include(int part, int pid);
/* Of each part's last task, as the kernel itself shows it. */
void tasks_read_stacks(void);

/* Prints what was read as lines of "SEED tasks TEXT", and forgets it. */
void tasks_print(unsigned int seed);

#endif
