// SPDX-License-Identifier: GPL-2.0
/* Runs the selftest on one CPU after another, and prints a line for each. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/message.h"
#include "module/advice.h"
#include "module/selftest.h"
#include "module/status.h"
#include "selftest.h"

static bool test_cpu(const struct cpu_status *cpu)
{
	char *account;
	bool passed = selftest_cpu(cpu, &account);

	printf("%s: %s\n", passed ? "ok" : "FAILED", account);
	free(account);
	return passed;
}

int selftest_all_cpus(void)
{
	size_t count = 1, passed = 0, failed = 0;

	need_watchdog();
	if (access(SELFTEST_PATH, W_OK) && errno == EACCES)
		die("selftest stalls CPUs, so it takes root");

	for (size_t i = 0; i < count; i++) {
		struct cpu_status *cpus = settled_status(i, &count);

		if (!cpus) {
			printf("No CPU is watched: the module is not loaded. %s\n", load_advice());
			return EXIT_FINDING;
		}
		if (i < count) {
			printf("cpu %u: ", cpus[i].cpu);
			if (!strcmp(cpus[i].covered, "exempt"))
				printf("skipped: %s\n", cpus[i].reason);
			else if (is_owned(&cpus[i]))
				puts("skipped: it is covered, but a real-time task owns it.");
			else if (test_cpu(&cpus[i]))
				passed++;
			else
				failed++;
			fflush(stdout);
		}
		status_free(cpus, count);
	}
	printf("%zu passed, %zu failed, %zu skipped\n", passed, failed, count - passed - failed);
	return failed || !passed ? EXIT_FINDING : EXIT_FINE;
}
