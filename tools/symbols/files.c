// SPDX-License-Identifier: GPL-2.0
/* Finds a path inside a process's root, and opens it only if that is safe. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "files.h"

static bool has_exited(pid_t tid)
{
	char path[32], first;

	snprintf(path, sizeof(path), "/proc/%d/root", tid);
	return readlink(path, &first, 1) < 0 && errno == ENOENT;
}

pid_t living_thread(pid_t pid)
{
	struct dirent *entry;
	pid_t living = 0;
	char path[32];
	DIR *threads;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads = has_exited(pid) ? opendir(path) : NULL;
	if (!threads)
		return pid;
	while (!living && (entry = readdir(threads))) {
		pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);

		living = tid > 0 && !has_exited(tid) ? tid : 0;
	}
	closedir(threads);
	return living ?: pid;
}

bool file_is_unchanged(int fd, const struct stat *before)
{
	struct stat now;

	return !fstat(fd, &now) && now.st_size == before->st_size &&
	       now.st_mtim.tv_sec == before->st_mtim.tv_sec &&
	       now.st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}

int file_locate(pid_t pid, const char *path)
{
	/* Neither a link nor ".." leads out of the process's root. */
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC,
		.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
	};
	char root_path[32] = "/";
	int root, handle;

	if (pid)
		snprintf(root_path, sizeof(root_path), "/proc/%d/root", living_thread(pid));
	root = open(root_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (root < 0)
		return -1;
	handle = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
	close(root);
	return handle;
}

/* Reading one of those can make the kernel do something. */
static bool may_be_kernels(int handle)
{
	struct statfs info;

	return fstatfs(handle, &info) || info.f_type == SYSFS_MAGIC ||
	       info.f_type == PROC_SUPER_MAGIC || info.f_type == DEBUGFS_MAGIC ||
	       info.f_type == TRACEFS_MAGIC;
}

int file_open(int handle)
{
	struct stat info;
	char path[32];
	int fd = -1;

	if (handle < 0)
		return -1;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", handle);
	/* Most of the kernel's other files are regular too, but empty. O_NONBLOCK is for leases. */
	if (!fstat(handle, &info) && S_ISREG(info.st_mode) && info.st_size &&
	    !may_be_kernels(handle))
		fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	close(handle);
	return fd;
}
