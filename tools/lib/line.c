// SPDX-License-Identifier: GPL-2.0
/* Reads and writes files of one line. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "alloc.h"
#include "line.h"
#include "message.h"

/* Some sysctls give all they have to the first read, and nothing to the next. */
#define READ_BYTES 65536

char *line_try_read(const char *directory, const char *name)
{
	char *path = xasprintf("%s/%s", directory, name), *line = NULL, *text = NULL;
	FILE *file = fopen(path, "re");
	char buffer[READ_BYTES];
	size_t size;

	free(path);
	if (!file)
		return NULL;
	setvbuf(file, buffer, _IOFBF, sizeof(buffer));
	if (getline(&line, &size, file) > 0)
		text = xasprintf("%.*s", (int)strcspn(line, "\n"), line);
	else if (!ferror(file))
		text = xstrdup("");
	free(line);
	fclose(file);
	return text;
}

char *line_read(const char *directory, const char *name)
{
	char *line = line_try_read(directory, name);

	if (!line && errno != ENOENT)
		die("cannot read %s/%s: %m", directory, name);
	return line;
}

bool line_is(const char *directory, const char *name, const char *text)
{
	char *line = line_try_read(directory, name);
	bool same = line && !strcmp(line, text);

	free(line);
	return same;
}

long line_number(const char *directory, const char *name, long otherwise)
{
	char *line = line_try_read(directory, name);
	long number = line && *line ? strtol(line, NULL, 0) : otherwise;

	free(line);
	return number;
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
