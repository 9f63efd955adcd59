/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Opening files whose names a profiled process chose. Only a regular file is ever opened,
 * so no FIFO blocks us and no device's driver is called.
 */
#ifndef SYMBOLS_FILES_H
#define SYMBOLS_FILES_H

#include <stdbool.h>
#include <sys/stat.h>

/* @pid, or another of its threads if the first has exited: /proc then shows nothing under that. */
pid_t living_thread(pid_t pid);

/* Whether @fd has not been written to since it was as @before. */
bool file_is_unchanged(int fd, const struct stat *before);

/* These return a descriptor, or -1. */

/* A handle on @path as process @pid sees it, or as we do if that is zero. Nothing is opened. */
int file_locate(pid_t pid, const char *path);

/* Opens what @handle stands for, if it is a regular file with something in it. Closes @handle. */
int file_open(int handle);

#endif
