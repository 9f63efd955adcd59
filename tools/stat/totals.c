// SPDX-License-Identifier: GPL-2.0
/*
 * One count for each event, from perf_event_open(). It needs no module, but with one it makes
 * no call that would wait for a CPU which is known to be stuck.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/message.h"
#include "lib/rlimits.h"
#include "lib/workload.h"
#include "module/stuck_cpus.h"
#include "perf/open.h"
#include "totals.h"

/* As read() gives it. */
struct reading {
	uint64_t count, enabled_ns, running_ns;
};

/* @held_up is how many of its counters a stuck CPU kept from being opened or read. */
struct total {
	uint64_t count, enabled_ns, running_ns;
	unsigned int held_up;
};

/* @cpu is -1 for COMMAND's. */
struct counter {
	int fd, cpu;
	size_t event;
};

/* @totals has one for each event. */
struct counters {
	size_t count;
	struct counter *list;
	struct total *totals;
	struct cpulist stuck;
};

static void open_one(struct counters *counters, const struct stat_request *request, size_t index,
		     int cpu)
{
	const struct event *event = &request->events.list[index];
	int fd, blocker = event_blocker(event, cpu, &counters->stuck);
	struct perf_event_attr attr = event->attr;

	if (blocker >= 0 && request->of_command)
		die("cpu %d is stuck, and nothing can be counted for a command until it recovers. Count for other CPUs with -C.",
		    blocker);
	if (blocker >= 0) {
		counters->totals[index].held_up += !!cpu_generation(cpu);
		return;
	}
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr.disabled = 1;
	/* Ours stays off. COMMAND inherits a copy, which its exec turns on. */
	attr.inherit = request->of_command;
	attr.enable_on_exec = request->of_command;
	fd = event_open(event, &attr, request->of_command ? 0 : -1, cpu);
	if (fd < 0)
		return;
	counters->list = grow(counters->list, counters->count, sizeof(*counters->list));
	counters->list[counters->count++] = (struct counter) { fd, cpu, index };
}

static void open_all(struct counters *counters, const struct stat_request *request)
{
	counters->stuck = stuck_cpus_after_wait();
	for (size_t i = 0; i < request->events.count; i++) {
		if (request->of_command)
			open_one(counters, request, i, -1);
		for (int cpu = 0; cpu < MAX_CPUS && !request->of_command; cpu++) {
			if (cpulist_has(&request->cpus, cpu))
				open_one(counters, request, i, cpu);
		}
	}
	if (!counters->count && !counters->totals->held_up)
		die("-C: those CPUs are all offline");
	for (size_t i = 0; i < counters->count && !request->of_command; i++)
		ioctl(counters->list[i].fd, PERF_EVENT_IOC_ENABLE, 0);
}

static int blocker_of(const struct counters *counters, const struct stat_request *request,
		      const struct counter *counter)
{
	return event_blocker(&request->events.list[counter->event], counter->cpu, &counters->stuck);
}

/* A read calls the CPU on which it counts. For a COMMAND that still @runs, that can be any. */
static void read_all(struct counters *counters, const struct stat_request *request, bool runs)
{
	counters->stuck = stuck_cpus_after_wait();
	for (size_t i = 0; i < counters->count; i++) {
		const struct counter *counter = &counters->list[i];
		struct total *sum = &counters->totals[counter->event];
		int blocker = blocker_of(counters, request, counter);
		struct reading one;

		if (blocker >= 0 && (request->of_command ? runs : blocker == counter->cpu)) {
			sum->held_up++;
			continue;
		}
		if (read(counter->fd, &one, sizeof(one)) != sizeof(one))
			die("cannot read a counter: %m");
		sum->count += one.count;
		sum->enabled_ns += one.enabled_ns;
		sum->running_ns += one.running_ns;
	}
}

static void close_all(struct counters *counters, const struct stat_request *request)
{
	struct held_event *held = xcalloc(counters->count + 1, sizeof(*held));
	size_t count = 0;

	for (size_t i = 0; i < counters->count; i++) {
		int blocker = blocker_of(counters, request, &counters->list[i]);

		if (blocker >= 0)
			held[count++] = (struct held_event) { counters->list[i].fd, blocker };
	}
	defer_close(held, count);
	for (size_t i = 0; i < counters->count; i++)
		close(counters->list[i].fd);
	free(held);
	free(counters->list);
}

static double percent_counted(const struct total *total)
{
	return total->running_ns ? 100 * (double)total->running_ns / (double)total->enabled_ns : 0;
}

static void print_row(const struct event *event, const struct total *total)
{
	if (total->running_ns)
		printf("%18" PRIu64 "  %s", total->count, event->name);
	else
		printf("%18s  %s", "not counted", event->name);
	if (total->held_up)
		printf("  (a CPU is stuck: counted for %.1f%% of the time)",
		       percent_counted(total));
	else if (total->running_ns && total->running_ns < total->enabled_ns)
		printf("  (multiplexed: counted for only %.1f%% of the time)",
		       percent_counted(total));
	putchar('\n');
}

static void print_record(const struct event *event, const struct total *total,
			 enum stat_format format)
{
	bool json = format == STAT_JSON;

	fputs(json ? "{\"event\":" : "", stdout);
	stat_put_name(event, format);
	fputs(json ? ",\"count\":" : ",", stdout);
	if (total->running_ns)
		printf("%" PRIu64, total->count);
	else if (json)
		fputs("null", stdout);
	printf(json ? ",\"percent_counted\":%.2f}\n" : ",%.2f\n", percent_counted(total));
}

int stat_totals(const struct stat_request *request)
{
	struct total *totals = xcalloc(request->events.count, sizeof(*totals));
	struct counters counters = { .totals = totals };
	struct workload workload;
	uint64_t start_ns, took_ns;
	int status;

	rlimits_set();
	open_all(&counters, request);
	start_ns = monotonic_ns();
	workload_start(&workload, request->command, request->seconds);
	while (workload_wait(&workload, NSEC_PER_SEC))
		;
	read_all(&counters, request, workload.pid);
	took_ns = monotonic_ns() - start_ns;
	status = workload_finish(&workload);

	if (request->format == STAT_CSV)
		puts("event,count,percent_counted");
	for (size_t i = 0; i < request->events.count; i++) {
		totals[i].enabled_ns += totals[i].held_up * took_ns;
		if (request->format == STAT_TABLE)
			print_row(&request->events.list[i], &totals[i]);
		else
			print_record(&request->events.list[i], &totals[i], request->format);
	}
	if (request->format == STAT_TABLE)
		printf("%18.3f  seconds\n", (double)took_ns / NSEC_PER_SEC);
	close_all(&counters, request);
	free(totals);
	return status;
}
