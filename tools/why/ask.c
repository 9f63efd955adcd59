// SPDX-License-Identifier: GPL-2.0
/*
 * All that is known of a task comes from the module. Files under /proc/PID take the task's
 * locks, so reading one could make this command wait in the very hang that it is to explain.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "ask.h"
#include "lib/alloc.h"
#include "lib/message.h"
#include "module/advice.h"
#include "module/load.h"
#include "module/status.h"

#define WHY_PATH	"/proc/nmiwatch/why"
#define MAX_PIDS	256

static int open_why(void)
{
	int fd;

	if (!module_instance())
		module_load_to_profile();
	need_watchdog();
	fd = open(WHY_PATH, O_RDWR | O_CLOEXEC);
	if (fd >= 0)
		return fd;
	if (errno == ENOENT)
		die("there is no " WHY_PATH ": the loaded module is older than this command. Load the one that came with it.");
	if (errno != EACCES && errno != EPERM)
		die("cannot open " WHY_PATH ": %m");
	if (geteuid())
		die("why shows kernel stacks, so it takes root");
	if (errno == EACCES || lacks_capability(CAP_SYS_ADMIN))
		die("why shows kernel stacks, so it takes the host's root with CAP_SYS_ADMIN, which this process lacks");
	die("the kernel refuses to open " WHY_PATH ". It does so under lockdown for confidentiality, since why shows kernel memory; see /sys/kernel/security/lockdown.");
}

static void name_task(int fd, pid_t pid)
{
	char text[16];

	if (write(fd, text, snprintf(text, sizeof(text), "%d\n", pid)) >= 0)
		return;
	if (errno == ESRCH)
		die("there is no task with pid %d", pid);
	die("cannot ask " WHY_PATH " about pid %d: %m", pid);
}

void why_ask(struct incidents *answer, const pid_t *pids, size_t count)
{
	char *text = NULL;
	size_t size = 0;
	FILE *file;
	int fd;

	if (count > MAX_PIDS)
		die("why takes at most %d PIDs, not %zu. With none, it shows every blocked task.",
		    MAX_PIDS, count);
	fd = open_why();
	for (size_t i = 0; i < count; i++)
		name_task(fd, pids[i]);
	file = fdopen(fd, "r");
	if (!file)
		die("out of memory");
	if (getdelim(&text, &size, '\0', file) < 0) {
		free(text);
		text = xstrdup("");
	}
	if (!feof(file))
		die("cannot read " WHY_PATH ": %m");
	fclose(file);
	incidents_parse(answer, text);
}
