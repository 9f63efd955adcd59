/* SPDX-License-Identifier: GPL-2.0 */
/* Boot parameters that set memory aside on this machine. */
#ifndef OUTLETS_MEMORY_H
#define OUTLETS_MEMORY_H

/* Both are for the caller to free, and say where the line goes. */
char *recorder_fix(void);
char *ramoops_fix(void);

#endif
