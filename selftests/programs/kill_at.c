// SPDX-License-Identifier: GPL-2.0
/*
 * kill_at STEP COMMAND...
 *
 * Runs COMMAND, and sends it SIGKILL at a step. Each load or unload of a module and each write to a
 * sysctl has two: just before it, and just after. Exits with 1 if COMMAND ends before that step.
 */
#include <err.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SYSCTLS		"/proc/sys/"
#define SYSCALL_STOP	(SIGTRAP | 0x80)

static bool changes_kernel(pid_t pid, const struct __ptrace_syscall_info *call)
{
	char link[64], path[sizeof(SYSCTLS)] = "";

	if (call->entry.nr != SYS_write)
		return call->entry.nr == SYS_init_module || call->entry.nr == SYS_finit_module ||
		       call->entry.nr == SYS_delete_module;
	snprintf(link, sizeof(link), "/proc/%d/fd/%d", pid, (int)call->entry.args[0]);
	return readlink(link, path, sizeof(path) - 1) > 0 && !strcmp(path, SYSCTLS);
}

int main(int argc, char **argv)
{
	long steps, pending = 0;
	bool counts = false;
	int status;
	pid_t pid;

	if (argc < 3)
		errx(2, "usage: kill_at STEP COMMAND...");
	steps = strtol(argv[1], NULL, 10);
	pid = fork();
	if (!pid) {
		if (!ptrace(PTRACE_TRACEME, 0, 0, 0))
			execvp(argv[2], argv + 2);
		err(2, "%s", argv[2]);
	}
	if (pid < 0 || waitpid(pid, &status, 0) < 0 ||
	    ptrace(PTRACE_SETOPTIONS, pid, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL))
		err(2, "tracing");

	while (steps > 0) {
		struct __ptrace_syscall_info call;

		if (ptrace(PTRACE_SYSCALL, pid, 0, pending) || waitpid(pid, &status, 0) < 0)
			err(2, "tracing");
		if (!WIFSTOPPED(status))
			return 1;
		pending = WSTOPSIG(status) == SYSCALL_STOP ? 0 : WSTOPSIG(status);
		if (pending)
			continue;
		if (ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof(call), &call) < 0)
			err(2, "tracing");
		if (call.op == PTRACE_SYSCALL_INFO_ENTRY)
			counts = changes_kernel(pid, &call);
		steps -= counts;
	}
	kill(pid, SIGKILL);
	waitpid(pid, &status, 0);
	return 0;
}
