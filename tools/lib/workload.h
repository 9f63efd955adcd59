/* SPDX-License-Identifier: GPL-2.0 */
/* What ends a measurement: COMMAND's exit, a time limit, or a signal. */
#ifndef LIB_WORKLOAD_H
#define LIB_WORKLOAD_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct workload {
	int signals, wake_fd;
	uint64_t end_ns, woken_ns;
	pid_t pid;
	int status;
};

/* @argv may be empty and @seconds zero. From now on SIGINT, SIGTERM and SIGHUP end the wait. */
void workload_start(struct workload *workload, char **argv, double seconds);

/* Have a wait cut short when @fd is readable, though not more than every few milliseconds. */
void workload_wake_on(struct workload *workload, int fd);

/* Sleeps for up to @ns. Returns false once the measurement is to end. */
bool workload_wait(struct workload *workload, uint64_t ns);

/* Returns COMMAND's status as a shell gives it. One that still runs gets SIGTERM, and is 0. */
int workload_finish(struct workload *workload);

#endif
