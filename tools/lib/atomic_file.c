// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "atomic_file.h"
#include "util.h"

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

static void discard(struct draft *draft)
{
	if (draft->file)
		fclose(draft->file);
	if (draft->hidden)
		unlink(draft->hidden);
	free(draft->hidden);
	free(draft->path);
}

static bool give_up(struct draft *draft)
{
	errno = draft->error ?: errno;
	note("cannot write '%s': %m", draft->path);
	discard(draft);
	return false;
}

bool draft_open(struct draft *draft, const char *path, mode_t mode)
{
	char *directory = beside(path, ".");
	/* A file without a name leaves nothing behind even at SIGKILL. */
	int fd = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);

	free(directory);
	*draft = (struct draft) { .path = xstrdup(path) };
	if (fd < 0) {
		draft->hidden = hidden_name(path);
		fd = open(draft->hidden, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
	}
	draft->file = fd < 0 ? NULL : fdopen(fd, "w");
	return draft->file || give_up(draft);
}

bool draft_commit(struct draft *draft)
{
	int fd = fileno(draft->file);
	char self[32];

	if (draft->error || fflush(draft->file) || ferror(draft->file) ||
	    (fsync(fd) && errno != EINVAL))
		return give_up(draft);
	if (!draft->hidden) {
		snprintf(self, sizeof(self), "/proc/self/fd/%d", fd);
		draft->hidden = hidden_name(draft->path);
		if (linkat(AT_FDCWD, self, AT_FDCWD, draft->hidden, AT_SYMLINK_FOLLOW))
			return give_up(draft);
	}
	if (rename(draft->hidden, draft->path))
		return give_up(draft);
	discard(draft);
	return true;
}

void draft_check(const char *path)
{
	struct draft draft;
	struct stat info;

	if (!stat(path, &info)) {
		if (!S_ISREG(info.st_mode))
			die("cannot write '%s': it is not a regular file", path);
	} else if (errno != ENOENT) {
		die("cannot write '%s': %m", path);
	}
	if (!draft_open(&draft, path, 0600))
		exit(EXIT_ERROR);
	fputc('\n', draft.file);
	if (fflush(draft.file)) {
		give_up(&draft);
		exit(EXIT_ERROR);
	}
	discard(&draft);
}
