// SPDX-License-Identifier: GPL-2.0
/* Starts COMMAND, and waits for it, the time limit and signals in one ppoll(). */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"
#include "message.h"
#include "rlimits.h"
#include "workload.h"

#define MIN_WAKE_NS (5 * NSEC_PER_MSEC)

/* Returns a descriptor for them, and in @before the mask as it was. */
static int catch_signals(sigset_t *before)
{
	struct sigaction hangup;
	sigset_t signals;
	int fd;

	/* Where it was inherited as ignored, COMMAND's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGCHLD);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
	if (fd < 0)
		die("cannot wait for signals: %m");
	/* A file that grows too large is then an error like any other. */
	sigaddset(&signals, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &signals, before);
	return fd;
}

void workload_start(struct workload *workload, char **argv, double seconds)
{
	posix_spawnattr_t attr;
	sigset_t before;

	*workload = (struct workload) { catch_signals(&before), -1, .end_ns = UINT64_MAX };
	if (seconds > 0)
		workload->end_ns = monotonic_ns() + (uint64_t)(seconds * NSEC_PER_SEC);
	if (!*argv)
		return;

	posix_spawnattr_init(&attr);
	posix_spawnattr_setsigmask(&attr, &before);
	posix_spawnattr_setflags(&attr, POSIX_SPAWN_SETSIGMASK);
	rlimits_swap();
	errno = posix_spawnp(&workload->pid, *argv, NULL, &attr, argv, environ);
	if (errno)
		die("cannot run '%s': %m", *argv);
	rlimits_swap();
	posix_spawnattr_destroy(&attr);
}

void workload_wake_on(struct workload *workload, int fd)
{
	workload->wake_fd = fd;
}

static bool reap(struct workload *workload)
{
	int status;

	if (!workload->pid || waitpid(workload->pid, &status, WNOHANG) != workload->pid)
		return false;
	workload->pid = 0;
	workload->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return true;
}

static bool told_to_end(const struct workload *workload)
{
	struct signalfd_siginfo info;

	while (read(workload->signals, &info, sizeof(info)) > 0) {
		if (info.ssi_signo != SIGCHLD)
			return true;
	}
	return false;
}

bool workload_wait(struct workload *workload, uint64_t ns)
{
	struct pollfd fds[] = {
		{ workload->signals, POLLIN, 0 },
		{ workload->wake_fd, POLLIN, 0 },
	};
	uint64_t now = monotonic_ns(), rested_ns = workload->woken_ns + MIN_WAKE_NS;
	struct timespec timeout;

	if (now >= workload->end_ns)
		return false;
	if (now < rested_ns) {
		fds[1].fd = -1;
		ns = ns < rested_ns - now ? ns : rested_ns - now;
	}
	if (ns > workload->end_ns - now)
		ns = workload->end_ns - now;
	timeout = (struct timespec) { (time_t)(ns / NSEC_PER_SEC), (long)(ns % NSEC_PER_SEC) };
	if (ppoll(fds, ARRAY_SIZE(fds), &timeout, NULL) > 0 && fds[1].revents)
		workload->woken_ns = monotonic_ns();
	return !told_to_end(workload) && !reap(workload);
}

/* It is not waited for: it may be what is stuck. */
int workload_finish(struct workload *workload)
{
	if (workload->pid && !reap(workload))
		kill(workload->pid, SIGTERM);
	return workload->status;
}
