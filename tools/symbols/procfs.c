// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/util.h"
#include "procfs.h"

static FILE *open_entry(pid_t pid, const char *name)
{
	char path[48];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return fopen(path, "re");
}

bool procfs_identity(pid_t tid, struct identity *identity)
{
	FILE *file = open_entry(tid, "status");
	char *line = NULL;
	size_t size;

	*identity = (struct identity) {};
	if (!file)
		return false;
	while (getline(&line, &size, file) > 0) {
		/* Where a line has several values, the last is the one that we want. */
		long value = strtol(strrchr(line, '\t') ?: "", NULL, 10);

		line[strcspn(line, ":")] = '\0';
		if (!strcmp(line, "Tgid"))
			identity->pid = (pid_t)value;
		else if (!strcmp(line, "PPid"))
			identity->parent = (pid_t)value;
		else if (!strcmp(line, "NStgid"))
			identity->inner_pid = (pid_t)value;
		else if (!strcmp(line, "Uid"))
			identity->uid = value;
	}
	free(line);
	fclose(file);
	identity->inner_pid = identity->inner_pid ?: identity->pid;
	return identity->pid;
}

/* START-END rwxp OFFSET MAJOR:MINOR INODE PATH */
static bool parse_mapping(char *line, struct sighting *sighting)
{
	char *at;

	sighting->start = strtoull(line, &at, 16);
	sighting->end = strtoull(at + 1, &at, 16);
	if (strlen(at) < strlen(" rwxp 0 0:0 0") || at[3] != 'x')
		return false;
	sighting->offset = strtoull(at + 5, &at, 16);
	sighting->device = strtoull(at, &at, 16) << 32;
	sighting->device |= strtoull(at + 1, &at, 16);
	sighting->inode = strtoull(at, &at, 10);
	at[strcspn(at, "\n")] = '\0';
	sighting->path = at + strspn(at, " ");
	return true;
}

void procfs_mappings(pid_t pid, sighting_fn *visit, void *arg)
{
	FILE *file = open_entry(pid, "maps");
	struct sighting sighting = { .pid = pid };
	char *line = NULL;
	size_t size;

	if (!file)
		return;
	while (getline(&line, &size, file) > 0) {
		if (parse_mapping(line, &sighting))
			visit(arg, &sighting);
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
