// SPDX-License-Identifier: GPL-2.0
/* Parses /proc/PID/status and /proc/PID/maps. */
#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "files.h"
#include "lib/alloc.h"
#include "lib/message.h"
#include "procfs.h"

static FILE *open_entry(pid_t pid, const char *name)
{
	char path[48];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return fopen(path, "re");
}

bool procfs_task_ids(pid_t tid, struct task_ids *ids)
{
	FILE *file = open_entry(tid, "status");
	char *line = NULL;
	size_t size;

	*ids = (struct task_ids) {};
	if (!file)
		return false;
	while (getline(&line, &size, file) > 0) {
		/* Where a line has several values, the last is the one that we want. */
		long value = strtol(strrchr(line, '\t') ?: "", NULL, 10);

		line[strcspn(line, ":")] = '\0';
		if (!strcmp(line, "Tgid"))
			ids->pid = (pid_t)value;
		else if (!strcmp(line, "PPid"))
			ids->parent = (pid_t)value;
		else if (!strcmp(line, "NStgid"))
			ids->inner_pid = (pid_t)value;
		else if (!strcmp(line, "Uid"))
			ids->uid = value;
	}
	free(line);
	fclose(file);
	ids->inner_pid = ids->inner_pid ?: ids->pid;
	return ids->pid;
}

/* START-END rwxp OFFSET MAJOR:MINOR INODE PATH */
static bool parse_mapping(char *line, struct map_info *map)
{
	char *at;

	map->start = strtoull(line, &at, 16);
	map->end = strtoull(at + 1, &at, 16);
	if (strlen(at) < strlen(" rwxp 0 0:0 0") || at[3] != 'x')
		return false;
	map->offset = strtoull(at + 5, &at, 16);
	map->device = strtoull(at, &at, 16) << 32;
	map->device |= strtoull(at + 1, &at, 16);
	map->inode = strtoull(at, &at, 10);
	at[strcspn(at, "\n")] = '\0';
	map->path = at + strspn(at, " ");
	return true;
}

void procfs_mappings(pid_t pid, map_info_fn *visit, void *arg)
{
	FILE *file = open_entry(living_thread(pid), "maps");
	struct map_info map = { .pid = pid };
	char *line = NULL;
	size_t size;

	if (!file)
		return;
	while (getline(&line, &size, file) > 0) {
		if (parse_mapping(line, &map))
			visit(arg, &map);
	}
	free(line);
	fclose(file);
}

pid_t *procfs_processes(size_t *count)
{
	DIR *directory = opendir("/proc");
	struct dirent *entry;
	pid_t *pids = NULL;

	if (!directory)
		die("cannot read /proc: %m");
	for (*count = 0; (entry = readdir(directory));) {
		pids = grow(pids, *count, sizeof(*pids));
		pids[*count] = (pid_t)strtol(entry->d_name, NULL, 10);
		*count += pids[*count] > 0;
	}
	closedir(directory);
	return pids;
}

bool process_is_alive(pid_t pid)
{
	struct pollfd exit = { .fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN };
	bool alive;

	if (exit.fd < 0)
		return errno != ESRCH && errno != EINVAL && errno != ENOENT;
	alive = poll(&exit, 1, 0) <= 0;
	close(exit.fd);
	return alive;
}
