// SPDX-License-Identifier: GPL-2.0
/*
 * A dump has a file for each part, which begins like "Panic#2 Part1". Files have the time of the
 * crash, and systemd keeps that. Only the dmesg.txt that it joins them into has a later one.
 */
#include <glob.h>
#include <linux/magic.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "lib/alloc.h"
#include "lib/message.h"
#include "lib/text.h"
#include "module/kmod.h"
#include "outlets/outlets.h"
#include "pstore.h"

#define MOUNT_POINT	"/sys/fs/pstore"
#define ARCHIVE		"/var/lib/systemd/pstore"

#define MAX_PARTS	128

/* Firmware takes its time over each. */
#define DUMP_S		10

/* One file. Without a heading, its numbers are zero. */
struct part {
	const char *path;
	double time;
	unsigned long dump, number;
	bool is_panic, is_joined;
};

static bool has_backend(void)
{
	char *name = pstore_backend();
	bool found = name;

	free(name);
	return found;
}

/* Returns whether that was left to us. */
static bool load_ramoops(void)
{
	char *options = module_options("ramoops");
	bool loads = options && !has_backend();

	if (loads)
		module_probe("ramoops", NULL);
	free(options);
	return loads;
}

/* A small system leaves that to whoever looks. The mount is this process's alone. */
static void mount_pstore(void)
{
	struct statfs mounted;

	if (!has_backend() || (!statfs(MOUNT_POINT, &mounted) && mounted.f_type == PSTOREFS_MAGIC))
		return;
	if (unshare(CLONE_NEWNS) || mount(NULL, "/sys", NULL, MS_PRIVATE, NULL) ||
	    mount("pstore", MOUNT_POINT, "pstore", 0, NULL))
		note("cannot mount " MOUNT_POINT ": %m");
}

/* Returns false if it is no file, or is still compressed. */
static bool look_at(struct part *part, const char *path)
{
	char start[256] = "";
	const char *heading;
	struct stat status;
	FILE *file;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || ends_with(path, ".enc.z"))
		return false;
	*part = (struct part) {
		path, (double)status.st_mtime, .is_joined = ends_with(path, ".txt")
	};
	file = fopen(path, "re");
	if (file) {
		start[fread(start, 1, sizeof(start) - 1, file)] = '\0';
		fclose(file);
	}
	heading = strchr(start, '#');
	if (heading && strstr(heading, " Part")) {
		part->dump = strtoul(heading + 1, NULL, 10);
		part->number = strtoul(strstr(heading, " Part") + strlen(" Part"), NULL, 10);
		part->is_panic = strstr(start, "Panic#");
	}
	return true;
}

static bool is_beside(const char *a, const char *b)
{
	size_t len = strrchr(a, '/') - a;

	return strrchr(b, '/') == b + len && !strncmp(a, b, len);
}

static bool has_parts(const struct part *joined, const struct part *parts, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!parts[i].is_joined && is_beside(parts[i].path, joined->path))
			return true;
	}
	return false;
}

/* The latest first. An oops and its panic can share a second. */
static int compare_parts(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? 1 : -1;
	return (a->dump < b->dump) - (a->dump > b->dump) ?: strcmp(a->path, b->path);
}

static void join(struct crash_log *log, const struct part *first, const struct part *end)
{
	const struct part *by_number[MAX_PARTS] = {};

	*log = (struct crash_log) {
		.source = "pstore", .path = xstrdup(first->path), .time = first->time,
		.is_prompt = !first->is_joined, .is_panic = first->is_panic,
	};
	for (const struct part *at = first; at < end && at->time >= first->time - DUMP_S; at++) {
		if (at->dump == first->dump && at->is_joined == first->is_joined &&
		    !by_number[at->number % MAX_PARTS] && (at == first || !at->is_joined))
			by_number[at->number % MAX_PARTS] = at;
	}
	/* The first part has the last lines. */
	for (size_t i = MAX_PARTS; i--;) {
		if (by_number[i])
			crash_log_read(log, by_number[i]->path);
	}
}

static bool is_own_oops(const struct part *part, const struct boot *running)
{
	return !part->is_panic && !part->is_joined && part->dump && part->time > running->start &&
	       part->time <= running->end;
}

static void find_dump(struct crash_log *log, const struct boot *running)
{
	struct part *parts, *first;
	size_t count = 0;
	glob_t found = {};

	glob("{" MOUNT_POINT "," ARCHIVE "{,/*,/*/*}}/dmesg{-*,.txt}", GLOB_BRACE, NULL, &found);
	parts = xcalloc(found.gl_pathc + 1, sizeof(*parts));
	for (size_t i = 0; i < found.gl_pathc; i++)
		count += look_at(&parts[count], found.gl_pathv[i]) &&
			 !is_own_oops(&parts[count], running);
	qsort(parts, count, sizeof(*parts), compare_parts);
	for (first = parts; first < parts + count; first++) {
		if (!first->is_joined || !has_parts(first, parts, count)) {
			join(log, first, parts + count);
			break;
		}
	}
	free(parts);
	globfree(&found);
}

/* Each boot finds that of the one before, and gives it the time at which it did. */
static void find_console(struct crash_log *log, const struct boot *running)
{
	glob_t found = {};
	struct part part;

	glob("{" MOUNT_POINT "," ARCHIVE "}/console-*", GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && !log->source; i++) {
		if (!look_at(&part, found.gl_pathv[i]) ||
		    (part.time + 1 < running->start &&
		     !strncmp(part.path, ARCHIVE, strlen(ARCHIVE))))
			continue;
		*log = (struct crash_log) { "pstore", xstrdup(part.path), .time = part.time };
		crash_log_read(log, part.path);
	}
	globfree(&found);
}

void pstore_find(struct crash_log *dump, struct crash_log *console, const struct boot *running)
{
	bool is_late = load_ramoops();

	*dump = (struct crash_log) {};
	*console = (struct crash_log) {};
	mount_pstore();
	find_dump(dump, running);
	/* Its console has no date, and is that of the last boot which loaded it. */
	if (!is_late)
		find_console(console, running);
}
