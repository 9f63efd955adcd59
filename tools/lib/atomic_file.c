// SPDX-License-Identifier: GPL-2.0
/* Writes to a file with no name, or a hidden one, and renames it once it is on disk. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "alloc.h"
#include "atomic_file.h"
#include "clock.h"
#include "message.h"

static char *beside(const char *path, const char *name)
{
	char *copy = xstrdup(path), *result = xasprintf("%s/%s", dirname(copy), name);

	free(copy);
	return result;
}

static char *hidden_name(const char *path)
{
	char name[48];

	snprintf(name, sizeof(name), ".nmiwatch-%d-%" PRIx64, gettid(), monotonic_ns());
	return beside(path, name);
}

static void discard(struct atomic_file *out)
{
	if (out->file)
		fclose(out->file);
	if (out->temp_path)
		unlink(out->temp_path);
	free(out->temp_path);
	free(out->path);
}

static bool give_up(struct atomic_file *out)
{
	errno = out->error ?: errno;
	note("cannot write '%s': %m", out->path);
	discard(out);
	return false;
}

bool atomic_file_open(struct atomic_file *out, const char *path, mode_t mode)
{
	char *directory = beside(path, ".");
	/* A file without a name leaves nothing behind even at SIGKILL. */
	int fd = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);

	free(directory);
	*out = (struct atomic_file) { .path = xstrdup(path) };
	if (fd < 0) {
		out->temp_path = hidden_name(path);
		fd = open(out->temp_path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
	}
	out->file = fd < 0 ? NULL : fdopen(fd, "w");
	return out->file || give_up(out);
}

bool atomic_file_commit(struct atomic_file *out)
{
	int fd = fileno(out->file);
	char self[32];

	if (out->error || fflush(out->file) || ferror(out->file) ||
	    (fsync(fd) && errno != EINVAL))
		return give_up(out);
	if (!out->temp_path) {
		snprintf(self, sizeof(self), "/proc/self/fd/%d", fd);
		out->temp_path = hidden_name(out->path);
		if (linkat(AT_FDCWD, self, AT_FDCWD, out->temp_path, AT_SYMLINK_FOLLOW))
			return give_up(out);
	}
	if (rename(out->temp_path, out->path))
		return give_up(out);
	discard(out);
	return true;
}

void atomic_file_check(const char *path)
{
	struct atomic_file out;
	struct stat info;

	if (!stat(path, &info)) {
		if (!S_ISREG(info.st_mode))
			die("cannot write '%s': it is not a regular file", path);
	} else if (errno != ENOENT) {
		die("cannot write '%s': %m", path);
	}
	if (!atomic_file_open(&out, path, 0600))
		exit(EXIT_ERROR);
	fputc('\n', out.file);
	if (fflush(out.file)) {
		give_up(&out);
		exit(EXIT_ERROR);
	}
	discard(&out);
}
