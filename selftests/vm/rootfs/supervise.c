// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the guest's script, then sends the host its exit status and $OUT.
 *
 * That must work with any CPU stuck for good. A sleeping process can be woken on
 * the stuck one, so a thread waits on every CPU and the first to wake does the
 * job. Writing to the result port needs no interrupt, and the host ends QEMU.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t script;
static atomic_flag finishing = ATOMIC_FLAG_INIT;

static void finish(int status)
{
	char command[128];

	snprintf(command, sizeof(command),
		 "{ tar -c -C /out . | base64; echo 'status %d'; } >/dev/hvc1", status);
	/* fork() would flush the TLB of every CPU that has run one of our threads. */
	if (!vfork()) {
		execl("/bin/sh", "sh", "-c", command, NULL);
		_exit(127);
	}
}

static void *wait_on_cpu(void *arg)
{
	siginfo_t info;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET((long)arg, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	if (!waitid(P_PID, script, &info, WEXITED | WNOWAIT) &&
	    !atomic_flag_test_and_set(&finishing))
		finish(info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	int go[2];
	char byte;

	if (argc < 2 || pipe2(go, O_CLOEXEC))
		errx(2, "usage: supervise COMMAND...");
	script = fork();
	if (script < 0)
		err(2, "fork");
	if (!script) {
		close(go[1]);
		if (!read(go[0], &byte, 1))
			execvp(argv[1], argv + 1);
		err(127, "%s", argv[1]);
	}

	for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
		if (pthread_create(&thread, NULL, wait_on_cpu, (void *)cpu))
			errx(2, "cannot start a thread");
	}
	close(go[1]);

	/* As init, reap the orphans, but leave the script to the threads. */
	for (;;) {
		siginfo_t info;

		if (waitid(P_ALL, 0, &info, WEXITED | WNOWAIT) || info.si_pid == script)
			pause();
		else
			waitpid(info.si_pid, NULL, 0);
	}
}
