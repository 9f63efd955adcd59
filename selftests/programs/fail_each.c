// SPDX-License-Identifier: GPL-2.0
/* Makes each allocation of a module load, or of a session's set-up, fail in turn. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "nmiwatch.h"

#define UNLOAD_TRIES 600

static int fail_nth, fail_nth_of_load, module;

static void arm(int fd, int nth)
{
	char text[16];

	if (pwrite(fd, text, snprintf(text, sizeof(text), "%d", nth), 0) < 0)
		err(1, "fail-nth");
}

/* Returns whether the fault was reached. */
static bool disarm(void)
{
	char left[16] = "";

	if (pread(fail_nth, left, sizeof(left) - 1, 0) < 0)
		err(1, "fail-nth");
	arm(fail_nth, 0);
	return !strcmp(left, "0\n");
}

/* The module holds itself while it follows a stall or a hog, as its own loading can be. */
static void unload(int nth)
{
	for (int tries = 1; syscall(SYS_delete_module, "nmiwatch", 0); tries++) {
		if (errno != EWOULDBLOCK || tries == UNLOAD_TRIES)
			err(1, "unloading after fault %d", nth);
		usleep(100000);
	}
}

static bool try_load(int nth, bool *reached)
{
	static const char *const paths[] = {
		"/proc/nmiwatch", "/proc/sys/nmiwatch", "/sys/class/misc/nmiwatch"
	};
	bool loaded;

	arm(fail_nth_of_load, nth);
	loaded = !syscall(SYS_finit_module, module, "", 0);
	*reached = disarm();
	if (loaded)
		unload(nth);
	for (size_t i = 0; i < sizeof(paths) / sizeof(*paths); i++) {
		if (!access(paths[i], F_OK))
			errx(1, "fault %d left %s behind", nth, paths[i]);
	}
	return loaded;
}

static bool try_session(int nth, bool *reached)
{
	struct nmiwatch_setup setup = {
		.version = NMIWATCH_ABI_VERSION, .hz = 100, .ring_bytes = NMIWATCH_MIN_RING_BYTES
	};
	bool started;
	int fd;

	arm(fail_nth, nth);
	fd = open("/dev/nmiwatch", O_RDWR);
	started = !ioctl(fd, NMIWATCH_IOC_SETUP, &setup) && !ioctl(fd, NMIWATCH_IOC_START);
	*reached = disarm();
	close(fd);
	return started;
}

int main(int argc, char **argv)
{
	bool load = argc == 3 && !strcmp(argv[1], "load"), reached = true, worked = false;
	int failures = 0;

	if (!load && (argc != 2 || strcmp(argv[1], "session") != 0))
		errx(2, "usage: fail_each load FILE | session");
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	module = load ? open(argv[2], O_RDONLY) : 0;
	fail_nth_of_load = open("/sys/module/nmiwatch_inject/parameters/fail_nth", O_WRONLY);
	if (fail_nth < 0 || fail_nth_of_load < 0 || module < 0)
		err(1, "open");

	for (int nth = 1; reached; nth++) {
		worked = load ? try_load(nth, &reached) : try_session(nth, &reached);
		failures += !worked;
	}
	printf("%s failed in %d places\n", argv[1], failures);
	return !failures || !worked;
}
