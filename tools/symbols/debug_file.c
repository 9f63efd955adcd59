// SPDX-License-Identifier: GPL-2.0
/* Finds separate debug files on the disk. Nothing is fetched. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "debug_file.h"
#include "files.h"
#include "lib/alloc.h"

static int open_in_root(struct elf_file *file, const char *path, const struct build_id *id,
			pid_t pid)
{
	int fd = id->size ? file_open(file_locate(pid, path)) : -1;

	if (fd < 0 || (elf_file_open(file, fd) && !strcmp(file->build_id.hex, id->hex)))
		return fd;
	elf_file_close(file);
	close(fd);
	return -1;
}

static int open_path(struct elf_file *file, const char *path, const struct build_id *id, pid_t pid)
{
	int fd = open_in_root(file, path, id, 0);

	return fd < 0 && pid ? open_in_root(file, path, id, pid) : fd;
}

int debug_file_with_symbols(struct elf_file *file, const struct build_id *id, pid_t pid)
{
	char path[96];

	snprintf(path, sizeof(path), "/usr/lib/debug/.build-id/%.2s/%s.debug", id->hex,
		 id->hex + 2);
	return open_path(file, path, id, pid);
}

static int keep_if_dwarf(struct elf_file *file, int fd)
{
	bool wanted = file->has_dwarf;

	elf_file_close(file);
	if (wanted || fd < 0)
		return fd;
	close(fd);
	return -1;
}

int debug_file_at(const char *path, const struct build_id *id, pid_t pid)
{
	struct elf_file file = {};

	return keep_if_dwarf(&file, open_path(&file, path, id, pid));
}

int debug_file_by_id(const struct build_id *id, pid_t pid)
{
	struct elf_file file = {};

	return keep_if_dwarf(&file, debug_file_with_symbols(&file, id, pid));
}

/* @path, if it is relative, counts from the directory that @fd is in. */
static char *path_beside(int fd, const char *path)
{
	char link[32], own[PATH_MAX] = "";

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (*path == '/' || readlink(link, own, sizeof(own) - 1) < 0)
		return xstrdup(path);
	return xasprintf("%.*s%s", (int)(basename(own) - own), own, path);
}

/* @link is a path, and then a build id. */
static int follow_link(int fd, const Elf_Data *link, pid_t pid)
{
	size_t len = link && link->d_buf ? strnlen(link->d_buf, link->d_size) : 0;
	struct elf_file file = {};
	struct build_id id;
	char *path;
	int shared;

	if (!len || len == link->d_size)
		return -1;
	id = build_id_of((char *)link->d_buf + len + 1, link->d_size - len - 1);
	path = path_beside(fd, link->d_buf);
	shared = open_path(&file, path, &id, pid);
	if (shared < 0)
		shared = debug_file_with_symbols(&file, &id, pid);
	elf_file_close(&file);
	free(path);
	return shared;
}

int debug_file_shared(int fd, pid_t pid, bool *needed)
{
	struct elf_file file;
	int shared = -1;

	*needed = elf_file_open(&file, fd) && file.shared_link;
	if (*needed)
		shared = follow_link(fd, elf_getdata(file.shared_link, NULL), pid);
	elf_file_close(&file);
	return shared;
}
