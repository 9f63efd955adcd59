// SPDX-License-Identifier: GPL-2.0
/*
 * usage: latecomer MS PERIOD_US PID
 *
 * Wakes once a period for MS milliseconds, at the highest real-time priority. Prints the longest
 * time between two wake-ups: nothing has held off scheduling on its CPU for longer. It also prints
 * the CPU time that PID took meanwhile.
 */
#include <err.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define NS_PER_S	1000000000LL

static int64_t read_ns(clockid_t clock)
{
	struct timespec now;

	if (clock_gettime(clock, &now))
		err(1, "cannot read a clock");
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static void sleep_until(int64_t ns)
{
	struct timespec until = { ns / NS_PER_S, ns % NS_PER_S };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

int main(int argc, char **argv)
{
	struct sched_param param = { .sched_priority = sched_get_priority_max(SCHED_FIFO) };
	int64_t length, start, now, ran, period, worst = 0;
	clockid_t theirs;

	if (argc != 4)
		errx(2, "usage: latecomer MS PERIOD_US PID");
	if (clock_getcpuclockid(atoi(argv[3]), &theirs))
		errx(1, "there is no process '%s'", argv[3]);
	if (mlockall(MCL_CURRENT) || sched_setscheduler(0, SCHED_FIFO, &param))
		err(1, "cannot become a real-time task");
	length = atoll(argv[1]) * 1000000;
	period = atoll(argv[2]) * 1000;

	ran = read_ns(theirs);
	start = read_ns(CLOCK_MONOTONIC);
	for (now = start; now - start < length;) {
		int64_t last = now;

		sleep_until(last + period);
		now = read_ns(CLOCK_MONOTONIC);
		if (now - last > worst)
			worst = now - last;
	}
	printf("ns=%ld ran_ns=%ld held_ns=%ld\n", now - start, read_ns(theirs) - ran, worst);
	return 0;
}
