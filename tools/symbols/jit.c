// SPDX-License-Identifier: GPL-2.0
/* Reads a JIT's map as it grows. Any user writes it, so it is read in bounded chunks. */
#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "demangle.h"
#include "files.h"
#include "jit.h"
#include "lib/alloc.h"
#include "lib/message.h"
#include "procfs.h"
#include "spans.h"

#define CHUNK_BYTES	(64 << 10)
#define MAX_FILE_BYTES	(1024L << 20)
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

/**
 * struct jit - one process's map
 * @users: references
 * @pid: as we know it
 * @self: as it knows itself
 * @directory: a handle on its /tmp, or -1
 * @fd: the file, or -1
 * @offset: how much of it has been read
 * @in_long_line: @offset is in a line whose start was all that we kept
 * @told: a complaint about the file has been made
 * @spans: what it says
 */
struct jit {
	unsigned int users;
	pid_t pid;
	struct task_ids self;
	int directory, fd;
	off_t offset;
	bool in_long_line, told;
	struct spans spans;
};

struct jit *jit_get(pid_t pid)
{
	struct jit *jit = xcalloc(1, sizeof(*jit));

	jit->pid = pid;
	jit->fd = -1;
	jit->directory = procfs_task_ids(pid, &jit->self) ? file_locate(pid, "/tmp") : -1;
	if (jit->directory < 0) {
		jit->self.inner_pid = pid;
		jit->directory = file_locate(0, "/tmp");
	}
	return jit_share(jit);
}

struct jit *jit_share(struct jit *jit)
{
	jit->users++;
	return jit;
}

static void close_files(struct jit *jit)
{
	if (jit->fd >= 0)
		close(jit->fd);
	if (jit->directory >= 0)
		close(jit->directory);
	jit->fd = -1;
	jit->directory = -1;
}

void jit_put(struct jit *jit)
{
	if (!jit || --jit->users)
		return;
	close_files(jit);
	spans_free(&jit->spans);
	free(jit);
}

static void complain(struct jit *jit, const char *fault)
{
	if (!jit->told)
		note("/tmp/perf-%d.map of process %d %s", jit->self.inner_pid, jit->pid, fault);
	jit->told = true;
}

static void rewind_file(struct jit *jit)
{
	jit->offset = 0;
	jit->in_long_line = false;
}

/* Anyone can write to /tmp, so the file counts only if it is the process's own, or root's. */
static void open_file(struct jit *jit)
{
	struct stat info;
	char name[32];
	int fd;

	snprintf(name, sizeof(name), "perf-%d.map", jit->self.inner_pid);
	fd = file_open(openat(jit->directory, name, O_PATH | O_NOFOLLOW | O_CLOEXEC));
	if (fd < 0)
		return;
	if (fstat(fd, &info) || (info.st_uid && info.st_uid != jit->self.uid)) {
		complain(jit, "is ignored: it is not known to be that process's own");
		close(fd);
		return;
	}
	if (jit->fd >= 0)
		close(jit->fd);
	jit->fd = fd;
	rewind_file(jit);
}

static bool parse_hex(char **text, uint64_t *value)
{
	*text += strspn(*text, " \t");
	if (!isxdigit((unsigned char)**text))
		return false;
	*value = strtoull(*text, text, 16);
	return isblank((unsigned char)**text);
}

static void add_line(struct jit *jit, char *line)
{
	size_t len = strnlen(line, MAX_NAME_BYTES - 1);
	uint64_t start, bytes;

	while (len && isspace((unsigned char)line[len - 1]))
		len--;
	line[len] = '\0';
	if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);
	if (!*line)
		return;
	if (parse_hex(&line, &start) && parse_hex(&line, &bytes))
		spans_add(&jit->spans, start, bytes, line + strspn(line, " \t"), NULL);
	else
		complain(jit, "has lines that are not START SIZE NAME, in hex; they are skipped");
}

/* Returns whether there may be more to read. */
static bool read_chunk(struct jit *jit, bool complete)
{
	static char chunk[CHUNK_BYTES + 1];
	ssize_t size = pread(jit->fd, chunk, CHUNK_BYTES, jit->offset);
	char *line = chunk, *end;

	if (size <= 0)
		return false;
	chunk[size] = '\0';
	for (end = chunk; (end = memchr(end, '\r', chunk + size - end));)
		*end = '\n';
	for (; (end = memchr(line, '\n', chunk + size - line)); line = end + 1) {
		*end = '\0';
		if (!jit->in_long_line)
			add_line(jit, line);
		jit->in_long_line = false;
	}
	if (size == CHUNK_BYTES && line == chunk) {
		if (!jit->in_long_line)
			add_line(jit, line);
		jit->in_long_line = true;
		line += size;
	} else if (size < CHUNK_BYTES && complete && !jit->in_long_line) {
		add_line(jit, line);
	}
	jit->offset += line - chunk;
	return size == CHUNK_BYTES;
}

void jit_refresh(struct jit *jit, bool complete)
{
	struct stat info;

	/* Some runtimes write the whole file anew. */
	if (jit->fd < 0 || (!fstat(jit->fd, &info) && !info.st_nlink))
		open_file(jit);
	if (jit->fd < 0 || fstat(jit->fd, &info))
		return;
	if (info.st_size > MAX_FILE_BYTES) {
		complain(jit, "is over 1 GiB, and is read no further");
		return;
	}
	if (info.st_size < jit->offset)
		rewind_file(jit);
	while (jit->offset < info.st_size && read_chunk(jit, complete))
		;
}

void jit_finish(struct jit *jit)
{
	/* With no other user, nobody is waiting for a name. */
	if (jit->users > 1)
		jit_refresh(jit, true);
	close_files(jit);
}

const char *jit_name(const struct jit *jit, uint64_t address)
{
	const struct span *span = spans_find(&jit->spans, address);

	return span ? span->name : NULL;
}
