// SPDX-License-Identifier: GPL-2.0
/* The module's table, with each reason said once below it. */
#include <inttypes.h>
#include <string.h>

#include "lib/cpulist.h"
#include "module/advice.h"
#include "text.h"

static bool same_reason(const struct cpu_status *a, const struct cpu_status *b)
{
	return !strcmp(a->state, b->state) && !strcmp(a->reason, b->reason);
}

static void print_reasons(FILE *to, const struct cpu_status *cpus, size_t count)
{
	struct cpulist said = {};

	for (size_t i = 0; i < count; i++) {
		struct cpulist alike = {};

		if (!*cpus[i].reason || cpulist_has(&said, cpus[i].cpu))
			continue;
		for (size_t j = i; j < count; j++) {
			if (same_reason(&cpus[i], &cpus[j])) {
				cpulist_add(&alike, cpus[j].cpu);
				cpulist_add(&said, cpus[j].cpu);
			}
		}
		fputs("cpu ", to);
		cpulist_print(to, &alike);
		fprintf(to, ": %s: %s\n", cpus[i].state, cpus[i].reason);
	}
}

void health_print_text(FILE *to, const struct health *health)
{
	if (!health->cpus) {
		fprintf(to, "No CPU is watched: the module is not loaded. %s\n", load_advice());
		return;
	}
	fprintf(to, "%-4s %-7s %-12s %-9s %10s %8s\n", "CPU", "SOURCE", "MASKED CODE", "STATE",
		"PULSES", "LOCKUPS");
	for (size_t i = 0; i < health->count; i++) {
		const struct cpu_status *cpu = &health->cpus[i];

		fprintf(to, "%-4u %-7s %-12s %-9s %10" PRIu64 " %8" PRIu64 "\n", cpu->cpu,
			cpu->source, cpu->masked, cpu->state, cpu->pulses, cpu->lockups);
	}
	fprintf(to, "\n%zu of %zu CPUs covered; threshold %" PRIu64 " ms; a lockup %s",
		health->covered, health->count, health->thresh_ms,
		health->panic_ms ? "panics" : "is logged");
	if (health->panic_ms > health->thresh_ms)
		fprintf(to, " at %" PRIu64 " ms", health->panic_ms);
	fputs(".\n", to);
	if (health->shadow)
		fputs("Shadow mode: nothing panics, and reports match no lockup monitor. To end it: nmiwatch takeover\n",
		      to);
	if (health->covered && !health->sees_touches)
		fputs("Calls of touch_nmi_watchdog() are unseen on this kernel: code that relies on them is reported.\n",
		      to);
	print_reasons(to, health->cpus, health->count);
}
