// SPDX-License-Identifier: GPL-2.0
/* The process that plays a bug's system call, if it has one. */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "process.h"

/* It naps, or a waiter for a lock that it has leaked would spin for as long as it runs. */
static void work(void)
{
	clock_t end = clock() + CLOCKS_PER_SEC / 200;

	while (clock() < end) {
		for (int i = 0; i < 100000; i++)
			asm("");
	}
	usleep(5000);
}

pid_t process_start(bool busy)
{
	int file = open("/sys/kernel/debug/acme_call", O_RDONLY);
	pid_t pid = file < 0 ? -1 : fork();
	char byte;

	if (pid < 0)
		err(1, "cannot start a process");
	if (pid) {
		close(file);
		return pid;
	}
	if (prctl(PR_SET_NAME, "acmectl") || read(file, &byte, 1) < 0)
		_exit(1);
	while (busy)
		work();
	for (;;)
		pause();
}

void process_end(pid_t pid)
{
	if (kill(pid, SIGKILL) || waitpid(pid, NULL, 0) != pid)
		err(1, "cannot end process %d", pid);
}
