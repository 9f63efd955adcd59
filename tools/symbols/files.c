// SPDX-License-Identifier: GPL-2.0
/* Finds a path inside a process's root, and opens it only if that is safe. */
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "files.h"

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
		snprintf(root_path, sizeof(root_path), "/proc/%d/root", pid);
	root = open(root_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (root < 0)
		return -1;
	handle = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
	close(root);
	return handle;
}

int file_open(int handle)
{
	struct stat info;
	char path[32];
	int fd = -1;

	if (handle < 0)
		return -1;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", handle);
	/* procfs calls its files regular, but empty. O_NONBLOCK is for leases. */
	if (!fstat(handle, &info) && S_ISREG(info.st_mode) && info.st_size)
		fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	close(handle);
	return fd;
}
