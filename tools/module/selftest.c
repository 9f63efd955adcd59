// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/cpulist.h"
#include "lib/message.h"
#include "selftest.h"

/* A host can take a vCPU, or its buddy, away for the whole of so short a stall. */
#define TRIES		10
#define PAUSE_US	50000

/* Real-time throttling, and the fair server, let an ordinary task run every second. */
#define STARVED_S	3

/* Leaves the module's line in @answer. Returns false if this CPU is not watched. */
static bool stall_here(char *answer, size_t size)
{
	int fd = open(SELFTEST_PATH, O_RDWR | O_CLOEXEC);
	ssize_t len = fd < 0 || write(fd, "1", 1) < 0 ? -1 : read(fd, answer, size - 1);

	if (len < 0 && errno != ENODEV)
		die("cannot use " SELFTEST_PATH ": %m");
	answer[len < 0 ? 0 : len] = '\0';
	if (fd >= 0)
		close(fd);
	return len >= 0;
}

static double ms_in(const char *answer, const char *key)
{
	const char *at = strstr(answer, key);

	return at ? strtod(at + strlen(key), NULL) / 1000 : 0;
}

static bool is_ready(const struct cpu_status *cpu)
{
	return !strcmp(cpu->covered, "yes") && !may_be_stuck(cpu);
}

struct cpu_status *settled_status(size_t index, size_t *count)
{
	for (int try = 1;; try++) {
		struct cpu_status *cpus = status_read(count);

		if (!cpus || index >= *count || try == TRIES || is_ready(&cpus[index]) ||
		    !strcmp(cpus[index].state, "off"))
			return cpus;
		status_free(cpus, *count);
		usleep(PAUSE_US);
	}
}

static void *visit(void *cpu)
{
	move_to_cpu(*(const unsigned int *)cpu);
	return NULL;
}

bool is_owned(const struct cpu_status *cpu)
{
	struct timespec until;
	pthread_t visitor;
	cpu_set_t here;

	if (!is_ready(cpu) || pthread_create(&visitor, NULL, visit, (void *)&cpu->cpu))
		return false;
	clock_gettime(CLOCK_MONOTONIC, &until);
	until.tv_sec += STARVED_S;
	if (!pthread_clockjoin_np(visitor, NULL, CLOCK_MONOTONIC, &until))
		return false;
	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	pthread_setaffinity_np(visitor, sizeof(here), &here);
	pthread_join(visitor, NULL);
	return true;
}

bool selftest_cpu(const struct cpu_status *cpu, char **account)
{
	bool visible = !strcmp(cpu->masked, "visible");
	char answer[256];

	/* Moving to a stuck CPU would be the end of us. */
	if (!is_ready(cpu)) {
		*account = xasprintf("%s: %s", cpu->state, cpu->reason);
		return false;
	}
	if (!move_to_cpu(cpu->cpu)) {
		*account = xasprintf("cannot run there: %m. Check this task's cpuset.");
		return false;
	}
	for (int try = 0; try < TRIES && stall_here(answer, sizeof(answer)); try++) {
		if (strstr(answer, " seen=stack ")) {
			*account = xasprintf("source %s saw %.1f ms of a %.0f ms stall, and its stack",
					     cpu->source, ms_in(answer, " length_us="),
					     ms_in(answer, " spin_us="));
			return true;
		}
		if (!visible && strstr(answer, " seen=silence ")) {
			*account = xstrdup("its buddy noticed the stall; there is no NMI to give a stack");
			return true;
		}
		usleep(PAUSE_US);
	}
	if (!*answer)
		*account = xstrdup("it is no longer watched");
	else if (strstr(answer, " seen=stall "))
		*account = xstrdup("the stall was seen, but with a wrong stack");
	else if (strstr(answer, " seen=silence "))
		*account = xstrdup("its buddy noticed the stall, but no NMI did");
	else
		*account = xstrdup("the stall went unnoticed");
	return false;
}
