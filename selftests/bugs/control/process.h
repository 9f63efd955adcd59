/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_PROCESS_H
#define BUGS_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

/* Once its system call has returned, it works in user space if it is @busy, and else sleeps. */
pid_t process_start(bool busy);
void process_end(pid_t pid);

#endif
