/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says of a process now. */
#ifndef PROCFS_H
#define PROCFS_H

#include "image.h"

/**
 * struct identity - who a task is
 * @pid: its process
 * @parent: of that process
 * @inner_pid: @pid in the process's own namespace
 * @uid: who owns the files that it makes
 */
struct identity {
	pid_t pid, parent, inner_pid;
	uid_t uid;
};

typedef void sighting_fn(void *arg, const struct sighting *sighting);

/* Returns false, and leaves @identity all zeros, if there is no such task. */
bool procfs_identity(pid_t tid, struct identity *identity);

/* Calls @visit for each mapping of code. */
void procfs_mappings(pid_t pid, sighting_fn *visit, void *arg);

/* Every process, in an array that the caller frees. */
pid_t *procfs_processes(size_t *count);

/* Whether any thread of it is left. */
bool process_is_alive(pid_t pid);

#endif
