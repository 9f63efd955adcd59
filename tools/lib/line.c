// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "line.h"
#include "util.h"

/* Some sysctls give all they have to the first read, and nothing to the next. */
#define MAX_LINE 65536

char *line_read(const char *directory, const char *name)
{
	char *path = xasprintf("%s/%s", directory, name), *line = NULL, buffer[MAX_LINE];
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t len = fd < 0 ? -1 : read(fd, buffer, sizeof(buffer) - 1);

	if (len < 0 && errno != ENOENT)
		die("cannot read %s: %m", path);
	if (len >= 0) {
		buffer[len] = '\0';
		buffer[strcspn(buffer, "\n")] = '\0';
		line = xstrdup(buffer);
	}
	if (fd >= 0)
		close(fd);
	free(path);
	return line;
}

bool line_write(const char *directory, const char *name, const char *text)
{
	char *path = xasprintf("%s/%s", directory, name), *line = xasprintf("%s\n", text);
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool done = fd >= 0 && write(fd, line, strlen(line)) >= 0;

	if (fd >= 0)
		close(fd);
	free(line);
	free(path);
	return done;
}
