// SPDX-License-Identifier: GPL-2.0
/* Reads the coverage of CPUs from the status, and tests it with the selftest. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "coverage.h"
#include "lib/alloc.h"
#include "module/selftest.h"

#define SETTLE_TRIES	250
#define SETTLE_US	20000

void cpumask_parse(struct cpulist *cpus, const char *text)
{
	if (!text || !cpulist_parse(cpus, text))
		*cpus = (struct cpulist) {};
}

bool has_online_cpu(const char *mask)
{
	struct cpulist cpus, online;

	cpumask_parse(&cpus, mask);
	cpulist_of_machine(&online, "online");
	for (size_t i = 0; i < ARRAY_SIZE(cpus.bits); i++) {
		if (cpus.bits[i] & online.bits[i])
			return true;
	}
	return false;
}

static enum coverage cpu_coverage(const struct cpu_status *cpu, const struct cpulist *watched)
{
	/* One that is offline will be watched when it comes back. */
	if (!strcmp(cpu->covered, "exempt"))
		return cpulist_has(watched, cpu->cpu) ? COVERAGE_FULL : COVERAGE_NONE;
	if (strcmp(cpu->covered, "yes") != 0)
		return COVERAGE_NONE;
	if (!strcmp(cpu->masked, "visible"))
		return COVERAGE_FULL;
	return !strcmp(cpu->fallback, "busy") ? COVERAGE_NEEDS_COUNTER : COVERAGE_NO_NMI;
}

enum coverage worst_coverage(const struct cpulist *cpus, char **why)
{
	char *mask = knob_text("watchdog_cpumask");
	enum coverage worst = COVERAGE_FULL;
	struct cpulist watched;
	size_t count = 0;
	struct cpu_status *rows = status_read(&count);

	cpumask_parse(&watched, mask);
	*why = NULL;
	if (!rows) {
		*why = xstrdup("the module has been unloaded.");
		worst = COVERAGE_NONE;
	}
	for (size_t i = 0; rows && i < count; i++) {
		unsigned int cpu = rows[i].cpu;
		enum coverage coverage = cpu_coverage(&rows[i], &watched);

		if (!cpulist_has(cpus, cpu) || coverage >= worst)
			continue;
		worst = coverage;
		free(*why);
		*why = xasprintf("cpu %u: %s", cpu, cpulist_has(&watched, cpu) ? rows[i].reason :
				 "it is not in nmiwatch.watchdog_cpumask. Add it there.");
	}
	status_free(rows, count);
	free(mask);
	return worst;
}

char *selftest_cpus(const struct cpulist *cpus)
{
	struct cpulist affinity = {};
	char *why = NULL, *account;
	size_t count = 1;

	sched_getaffinity(0, sizeof(affinity.bits), (cpu_set_t *)affinity.bits);
	for (size_t i = 0; i < count && !why; i++) {
		struct cpu_status *rows = settled_status(i, &count);

		if (!rows)
			return xstrdup("the module has been unloaded.");
		if (i < count && cpulist_has(cpus, rows[i].cpu) &&
		    strcmp(rows[i].covered, "exempt") != 0 && !is_owned(&rows[i])) {
			if (!selftest_cpu(&rows[i], &account))
				why = xasprintf("cpu %u fails the selftest: %s", rows[i].cpu,
						account);
			free(account);
		}
		status_free(rows, count);
	}
	sched_setaffinity(0, sizeof(affinity.bits), (cpu_set_t *)affinity.bits);
	return why;
}

int first_stuck_cpu(void)
{
	size_t count = 0;
	struct cpu_status *rows = status_read(&count);
	int stuck = -1;

	for (size_t i = 0; i < count && stuck < 0; i++) {
		if (may_be_stuck(&rows[i]))
			stuck = (int)rows[i].cpu;
	}
	status_free(rows, count);
	return stuck;
}

int wait_until_settled(void)
{
	int stuck = first_stuck_cpu();

	for (int try = 0; try < SETTLE_TRIES && stuck >= 0; try++) {
		usleep(SETTLE_US);
		stuck = first_stuck_cpu();
	}
	return stuck;
}
