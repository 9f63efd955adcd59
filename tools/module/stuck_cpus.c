// SPDX-License-Identifier: GPL-2.0
/* Finds the stuck CPUs in the module's status, so that no perf call waits for one. */
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/clock.h"
#include "status.h"
#include "stuck_cpus.h"

/* Going offline kills a CPU's events, and takes this directory away. */
ino_t cpu_generation(unsigned int cpu)
{
	struct stat info;
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/topology", cpu);
	return stat(path, &info) ? 0 : info.st_ino;
}

/* Those that pass @test, once none does or @patience_ns is over. */
static struct cpulist wait_while(bool (*test)(const struct cpu_status *), uint64_t patience_ns)
{
	uint64_t end_ns = monotonic_ns() + patience_ns;

	for (;;) {
		struct cpulist cpus = {};
		size_t count = 0;
		struct cpu_status *rows = status_read(&count);
		bool any = false;

		for (size_t i = 0; i < count; i++) {
			if (!test(&rows[i]))
				continue;
			cpulist_add(&cpus, rows[i].cpu);
			any = true;
		}
		status_free(rows, count);
		if (!any || monotonic_ns() >= end_ns)
			return cpus;
		usleep(10000);
	}
}

struct cpulist stuck_cpus(void)
{
	return wait_while(may_be_stuck, 0);
}

struct cpulist stuck_cpus_after_wait(void)
{
	return wait_while(may_be_stuck, NSEC_PER_SEC);
}

static bool is_pending(const struct cpu_status *cpu)
{
	return !strcmp(cpu->state, "pending");
}

void wait_for_pending_cpus(void)
{
	wait_while(is_pending, NSEC_PER_SEC);
}

static void close_all_but(const struct held_event *events, size_t count)
{
	int highest = 0;

	for (size_t i = 0; i < count; i++)
		highest = MAX(highest, events[i].fd);
	for (int fd = 0; fd <= highest; fd++) {
		bool kept = false;

		for (size_t i = 0; i < count; i++)
			kept |= events[i].fd == fd;
		if (!kept)
			close(fd);
	}
	close_range(highest + 1, ~0U, 0);
}

pid_t defer_close(const struct held_event *events, size_t count)
{
	pid_t parent = getpid(), child = count ? fork() : -1;
	struct pollfd gone = { .events = POLLIN };

	if (child)
		return child > 0 ? child : 0;
	/* Ctrl-C is for the parent. */
	setsid();
	close_all_but(events, count);
	/* It must be the last, so wait for the parent to go. */
	gone.fd = (int)syscall(SYS_pidfd_open, parent, 0);
	while (!chdir("/") && getppid() == parent)
		poll(&gone, 1, gone.fd < 0 ? 100 : -1);
	for (size_t i = 0; i < count; i++) {
		move_to_cpu(events[i].cpu);
		close(events[i].fd);
	}
	_exit(0);
}
