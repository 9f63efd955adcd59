/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says of a process now. */
#ifndef SYMBOLS_PROCFS_H
#define SYMBOLS_PROCFS_H

#include "image.h"

/**
 * struct task_ids - who a task is
 * @pid: its process
 * @parent: of that process
 * @inner_pid: @pid in the process's own namespace
 * @uid: who owns the files that it makes
 */
struct task_ids {
	pid_t pid, parent, inner_pid;
	uid_t uid;
};

typedef void map_info_fn(void *arg, const struct map_info *map);

/* Returns false, and leaves @ids all zeros, if there is no such task. */
bool procfs_task_ids(pid_t tid, struct task_ids *ids);

/* Calls @visit for each mapping of code. */
void procfs_mappings(pid_t pid, map_info_fn *visit, void *arg);

/* Every process, in an array that the caller frees. */
pid_t *procfs_processes(size_t *count);

/* Whether any thread of it is left. */
bool process_is_alive(pid_t pid);

#endif
