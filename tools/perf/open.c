// SPDX-License-Identifier: GPL-2.0
/* Asking the kernel for events, and saying why it refuses. */
#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/message.h"
#include "open.h"
#include "pmu.h"

static int try_open(struct perf_event_attr *attr, pid_t pid, int cpu, int leader)
{
	return (int)syscall(SYS_perf_event_open, attr, pid, cpu, leader, PERF_FLAG_FD_CLOEXEC);
}

static bool is_offline(int cpu)
{
	struct cpulist online;

	cpulist_of_machine(&online, "online");
	return cpu >= 0 && !cpulist_has(&online, cpu);
}

/* Opens it as a bare count, to tell what about @attr was refused. */
static bool can_count(const struct perf_event_attr *attr, pid_t pid, int cpu)
{
	struct perf_event_attr bare = {
		.type = attr->type,
		.size = sizeof(bare),
		.config = attr->config,
		.config1 = attr->config1,
		.config2 = attr->config2,
		.disabled = 1,
	};
	int fd = try_open(&bare, pid, cpu, -1);

	return fd >= 0 && !close(fd);
}

bool machine_counts(uint64_t config)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_HARDWARE, .config = config };

	/* A task's event would patch the kernel, but only it is open to ordinary users. */
	return can_count(&attr, -1, sched_getcpu()) ||
	       ((errno == EACCES || errno == EPERM) && can_count(&attr, 0, -1));
}

static __noreturn void refuse(const char *name, const struct perf_event_attr *attr, pid_t pid,
			      int cpu, int error)
{
	bool unfit = error == EINVAL || error == EOPNOTSUPP;

	if (error == EACCES || error == EPERM)
		die("event '%s' is not allowed. It needs root or CAP_PERFMON; see kernel.perf_event_paranoid.",
		    name);
	if (error == ENOSPC && attr->type == PERF_TYPE_BREAKPOINT)
		die("no watchpoint is left for the event '%s': a CPU has only a few, often 4",
		    name);
	if (unfit && attr->sample_period && can_count(attr, pid, cpu))
		die("event '%s' can be counted, but not sampled%s", name,
		    attr->exclude_hv ? ", or not with :u or :k" : "");
	if (unfit && attr->exclude_hv && can_count(attr, pid, cpu))
		die("event '%s' cannot tell user from kernel: leave out :u and :k", name);
	if (unfit && pid >= 0 && can_count(attr, -1, sched_getcpu()))
		die("event '%s' counts for a whole CPU, and not for a task", name);
	if (error == ENOENT || error == ENODEV || error == ENXIO || error == EOPNOTSUPP)
		die("this machine lacks the event '%s'%s", name,
		    pmu_kind(attr->type) == PMU_CORE ?
		    ". A virtual machine often has few hardware events, or none." : "");
	errno = error;
	die("the kernel refuses the event '%s': %m", name);
}

int event_open(const struct event *event, struct perf_event_attr *attr, pid_t pid, int cpu)
{
	int fd = try_open(attr, pid, cpu, -1), error = errno;

	/* ENODEV alone can also come from a CPU that is on its way up or down. */
	if (fd < 0 && !is_offline(cpu) &&
	    !(error == ENODEV && cpu >= 0 && can_count(attr, -1, sched_getcpu())))
		refuse(event->name, attr, pid, cpu, error);
	return fd;
}

int event_blocker(const struct event *event, int cpu, const struct cpulist *stuck)
{
	if (cpu >= 0 && cpulist_has(stuck, cpu))
		return cpu;
	/* A hook and a task's event patch the kernel or wait for RCU, and so need every CPU. */
	if (cpu >= 0 && !event_is_hook(&event->attr))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(stuck->bits); i++) {
		if (stuck->bits[i])
			return (int)i * 64 + __builtin_ctzll(stuck->bits[i]);
	}
	return -1;
}

/* The kernel refuses a group that could never be counted at once. The pulse's counter leads. */
static void check_room(const struct events *events)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
	};
	int cpu = sched_getcpu();
	int fds[1 + NMIWATCH_MAX_COUNTERS] = { try_open(&attr, -1, cpu, -1) };
	size_t count = 1;

	if (*fds < 0)
		return;
	for (size_t i = 0; i < events->count; i++) {
		attr = events->list[i].attr;
		if (pmu_kind(attr.type) != PMU_CORE)
			continue;
		fds[count] = try_open(&attr, -1, cpu, *fds);
		if (fds[count++] < 0)
			die("the PMU has no counter left for the event '%s', beside the pulse's and those named before it",
			    events->list[i].name);
	}
	while (count)
		close(fds[--count]);
}

static struct nmiwatch_counter as_counter(const struct event *event)
{
	struct perf_event_attr attr = event->attr;
	enum pmu_kind kind = pmu_kind(attr.type);

	if (attr.sample_period)
		die("event '%s' is counted here and not sampled, so it takes no period",
		    event->name);
	if (kind == PMU_OTHER)
		die("event '%s' cannot be read in an NMI. Those of the CPU's own PMU, software events, msr and cstate can.",
		    event->name);
	if (attr.config1 || attr.config2)
		die("event '%s' has a term outside config, which the module does not take",
		    event->name);
	/* A task's event or a software one patches the kernel, which waits for a stuck CPU. */
	attr.disabled = 1;
	if (attr.type != PERF_TYPE_SOFTWARE)
		close(event_open(event, &attr, -1, sched_getcpu()));
	return (struct nmiwatch_counter) {
		.type = attr.type,
		.flags = (attr.exclude_user ? NMIWATCH_COUNTER_NO_USER : 0) |
			 (attr.exclude_kernel ? NMIWATCH_COUNTER_NO_KERNEL : 0),
		.config = attr.config,
	};
}

void events_as_counters(const struct events *events, struct nmiwatch_counter *counters)
{
	if (events->count > NMIWATCH_MAX_COUNTERS)
		die("no room for the event '%s': at most %d are read at a pulse",
		    events->list[NMIWATCH_MAX_COUNTERS].name, NMIWATCH_MAX_COUNTERS);
	for (size_t i = 0; i < events->count; i++)
		counters[i] = as_counter(&events->list[i]);
	check_room(events);
}
