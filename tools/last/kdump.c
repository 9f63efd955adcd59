// SPDX-License-Identifier: GPL-2.0
/* Finds kdump's logs where Debian, Red Hat and SUSE put them. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "kdump.h"
#include "lib/alloc.h"

#define NAMES "{dmesg,dmesg.[0-9]*,dmesg.txt,vmcore-dmesg*.txt}"

static const struct setting {
	const char *file, *name;
} settings[] = {
	{ "/etc/default/kdump-tools", "KDUMP_COREDIR" },
	{ "/etc/kdump.conf", "path" },
	{ "/etc/sysconfig/kdump", "KDUMP_SAVEDIR" },
};

static void search(struct crash_log *log, const char *directory)
{
	char *pattern = xasprintf("%s/*/" NAMES, directory);
	glob_t found = {};
	struct stat status;

	glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		if (stat(found.gl_pathv[i], &status) || !S_ISREG(status.st_mode) ||
		    (log->path && (double)status.st_mtime <= log->time))
			continue;
		free(log->path);
		log->path = xstrdup(found.gl_pathv[i]);
		log->time = (double)status.st_mtime;
	}
	globfree(&found);
	free(pattern);
}

/* NAME DIRECTORY or NAME="DIRECTORY". SUSE's may begin with file://. */
static void search_by(struct crash_log *log, const struct setting *setting)
{
	FILE *file = fopen(setting->file, "re");
	char *line = NULL;
	size_t size;

	while (file && getline(&line, &size, file) > 0) {
		char *rest, *name = strtok_r(line, " \t=", &rest);
		char *value = strtok_r(NULL, " \t\"'\r\n", &rest);

		if (!value || strcmp(name, setting->name) != 0)
			continue;
		if (!strncmp(value, "file://", strlen("file://")))
			value += strlen("file://");
		if (*value == '/')
			search(log, value);
	}
	free(line);
	if (file)
		fclose(file);
}

void kdump_find(struct crash_log *log)
{
	*log = (struct crash_log) {};
	search(log, "/var/crash");
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		search_by(log, &settings[i]);
	if (!log->path)
		return;
	log->source = "kdump";
	log->is_panic = true;
	crash_log_read(log, log->path);
}
