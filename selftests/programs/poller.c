// SPDX-License-Identifier: GPL-2.0
/*
 * usage: poller CPU PRIORITY [COMMAND]...
 * Owns that CPU as a SCHED_FIFO task until it is killed, or runs the command there as one.
 */
#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static void __attribute__((__noinline__, __noreturn__)) poll_for_ever(void)
{
	for (;;)
		;
}

int main(int argc, char **argv)
{
	struct sched_param param;
	cpu_set_t cpus;

	if (argc < 3)
		errx(2, "usage: poller CPU PRIORITY [COMMAND]...");
	CPU_ZERO(&cpus);
	CPU_SET(atoi(argv[1]), &cpus);
	param.sched_priority = atoi(argv[2]);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) || sched_setscheduler(0, SCHED_FIFO, &param))
		err(1, "cannot own cpu %s", argv[1]);
	if (argc == 3)
		poll_for_ever();
	execvp(argv[3], argv + 3);
	err(1, "cannot run %s", argv[3]);
}
