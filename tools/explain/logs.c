// SPDX-License-Identifier: GPL-2.0
/* Opens each log, or says why it cannot, and sends it down the pipeline. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/message.h"
#include "lib/text.h"
#include "logs.h"
#include "pipeline.h"

static __noreturn void cannot_read(const char *path, const char *why)
{
	die("cannot read %s: %s", escape(path, ""), why ?: strerror(errno));
}

/* So that a mistyped name is found before any output. */
static void check_log(const char *path)
{
	struct stat status;

	if (!strcmp(path, "-"))
		return;
	if (stat(path, &status) || access(path, R_OK))
		cannot_read(path, NULL);
	if (S_ISDIR(status.st_mode))
		cannot_read(path, "it is a directory; name the files in it");
	if (ends_with(path, ".enc.z"))
		cannot_read(path, "pstore left it compressed; boot the kernel that wrote it to read it");
}

static void read_log(const char *path, struct pipeline *pipeline)
{
	bool is_stdin = !strcmp(path, "-");
	const char *name = is_stdin ? "standard input" : path, *error;
	FILE *file = is_stdin ? stdin : fopen(path, "re");

	if (!file)
		cannot_read(name, NULL);
	error = pipeline_read(pipeline, file, name);
	if (error)
		cannot_read(name, error);
	if (!is_stdin)
		fclose(file);
}

void explain_logs(char *const *paths, struct printer *printer)
{
	struct pipeline *pipeline;

	for (char *const *path = paths; *path; path++)
		check_log(*path);

	pipeline = pipeline_new(print_verdict, printer);
	if (!*paths)
		read_log("-", pipeline);
	for (char *const *path = paths; *path; path++)
		read_log(*path, pipeline);
	pipeline_finish(pipeline);
	print_end(printer);
}
