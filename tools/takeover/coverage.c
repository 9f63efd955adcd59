// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "coverage.h"
#include "lib/util.h"
#include "module/selftest.h"

#define SETTLE_TRIES	250
#define SETTLE_US	20000

void mask_parse(struct cpulist *cpus, const char *text)
{
	if (!text || !cpulist_parse(cpus, text))
		*cpus = (struct cpulist) {};
}

static enum cover cover_of_cpu(const struct cpu_status *cpu, const struct cpulist *watched)
{
	/* One that is offline will be watched when it comes back. */
	if (!strcmp(cpu->covered, "exempt"))
		return cpulist_has(watched, cpu->cpu) ? COVER_FULL : COVER_NONE;
	if (strcmp(cpu->covered, "yes") != 0)
		return COVER_NONE;
	if (!strcmp(cpu->masked, "visible"))
		return COVER_FULL;
	return strstr(cpu->reason, "PMU counter is taken") ? COVER_NEEDS_COUNTER : COVER_BLIND;
}

enum cover cover_of(const struct cpulist *cpus, char **why)
{
	char *mask = knob_text("watchdog_cpumask");
	enum cover worst = COVER_FULL;
	struct cpulist watched;
	size_t count = 0;
	struct cpu_status *rows = status_read(&count);

	mask_parse(&watched, mask);
	*why = NULL;
	if (!rows) {
		*why = xstrdup("the module has been unloaded.");
		worst = COVER_NONE;
	}
	for (size_t i = 0; rows && i < count; i++) {
		unsigned int cpu = rows[i].cpu;
		enum cover cover = cover_of_cpu(&rows[i], &watched);

		if (!cpulist_has(cpus, cpu) || cover >= worst)
			continue;
		worst = cover;
		free(*why);
		*why = xasprintf("cpu %u: %s", cpu, cpulist_has(&watched, cpu) ? rows[i].reason :
				 "it is not in nmiwatch.watchdog_cpumask. Add it there.");
	}
	status_free(rows, count);
	free(mask);
	return worst;
}

char *prove(const struct cpulist *cpus)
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
		    strcmp(rows[i].covered, "exempt") != 0) {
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

int stuck_cpu(void)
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
	int stuck = stuck_cpu();

	for (int try = 0; try < SETTLE_TRIES && stuck >= 0; try++) {
		usleep(SETTLE_US);
		stuck = stuck_cpu();
	}
	return stuck;
}
