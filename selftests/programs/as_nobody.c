// SPDX-License-Identifier: GPL-2.0
/*
 * usage: as_nobody plain|perfmon|namespace COMMAND...
 * Runs it with no privilege, with CAP_PERFMON alone, or as root of a user namespace.
 */
#include <err.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOBODY		65534
#define EXIT_BROKEN	126

static void keep_perfmon(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3] = {};

	data[CAP_TO_INDEX(CAP_PERFMON)].permitted = CAP_TO_MASK(CAP_PERFMON);
	data[CAP_TO_INDEX(CAP_PERFMON)].inheritable = CAP_TO_MASK(CAP_PERFMON);
	if (syscall(SYS_capset, &header, data) ||
	    prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_PERFMON, 0, 0))
		err(EXIT_BROKEN, "CAP_PERFMON");
}

static void become_root_of_a_namespace(void)
{
	/* Since the change of user, the files in /proc/self are root's. */
	if (prctl(PR_SET_DUMPABLE, 1) || unshare(CLONE_NEWUSER) ||
	    dprintf(open("/proc/self/uid_map", O_WRONLY | O_CLOEXEC), "0 %d 1", NOBODY) < 0)
		err(EXIT_BROKEN, "user namespace");
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(EXIT_BROKEN, "usage: as_nobody plain|perfmon|namespace COMMAND...");
	if (prctl(PR_SET_KEEPCAPS, !strcmp(argv[1], "perfmon")) || setgroups(0, NULL) ||
	    setgid(NOBODY) || setuid(NOBODY))
		err(EXIT_BROKEN, "nobody");
	if (!strcmp(argv[1], "perfmon"))
		keep_perfmon();
	if (!strcmp(argv[1], "namespace"))
		become_root_of_a_namespace();
	execvp(argv[2], argv + 2);
	err(EXIT_BROKEN, "%s", argv[2]);
}
