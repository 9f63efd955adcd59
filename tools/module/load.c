// SPDX-License-Identifier: GPL-2.0
/* Loads the module, and remembers whether that was only to profile. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "advice.h"
#include "kmod.h"
#include "lib/line.h"
#include "lib/message.h"
#include "load.h"

#define MARK "loaded-to-profile"

uint64_t module_instance(void)
{
	struct stat info;

	if (access("/proc/nmiwatch", F_OK))
		return 0;
	/* sysfs does not use an inode's number again. */
	return stat("/sys/module/nmiwatch", &info) ? 1 : info.st_ino;
}

void module_load(const char *parameter)
{
	int error;

	if (geteuid())
		die("the module is not loaded. Run this as root, which loads it.");
	error = module_probe("nmiwatch", parameter);
	if (error)
		die("could not load nmiwatch: %s. %s", strerror(-error), load_failure_advice());
	if (!module_instance())
		die("could not load nmiwatch. %s", load_failure_advice());
}

void module_load_to_profile(void)
{
	FILE *mark;

	module_load(ALL_OFF);
	note("loaded the module, with the watchdog off");
	/* A profile does not depend on this. */
	mkdir(RUN_PATH, 0755);
	mark = fopen(RUN_PATH "/" MARK, "we");
	if (mark) {
		fprintf(mark, "%" PRIu64 "\n", module_instance());
		fclose(mark);
	}
}

bool module_was_loaded_to_profile(void)
{
	char *mark = line_read(RUN_PATH, MARK);
	bool same = mark && strtoull(mark, NULL, 10) == module_instance();

	free(mark);
	return same;
}

void module_is_now_watching(void)
{
	unlink(RUN_PATH "/" MARK);
}
