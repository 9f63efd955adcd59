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

#ifdef __x86_64__
#define OR_OUTSIDE_NMI	", or if an NMI comes from a watchdog device or an operator"
#define WANT_OF_PMU	"give this machine a PMU, or a PIT or HPET that the kernel leaves unused"
#else
#define OR_OUTSIDE_NMI	""
#define WANT_OF_PMU	"give this machine a PMU, and boot with irqchip.gicv3_pseudo_nmi=1"
#endif

static const char *backstop_advice(const struct cpu_status *cpu)
{
	if (!strcmp(cpu->fallback, "none"))
		return "set nmiwatch.source to auto, so that the cycle counter is tried";
	if (strcmp(cpu->fallback, "no-pmu") != 0)
		return "get its cycle counter to give NMIs; see the reason below";
	return WANT_OF_PMU;
}

static void print_backstop(FILE *to, const struct health *health)
{
	const struct cpu_status *example = NULL;
	struct cpulist lacking = {};

	for (const struct cpu_status *cpu = health->cpus; cpu < health->cpus + health->count;
	     cpu++) {
		if (!strcmp(cpu->backstop, "none") && strcmp(cpu->state, "off") != 0) {
			cpulist_add(&lacking, cpu->cpu);
			example = cpu;
		}
	}
	if (!example || !health->thresh_ms)
		return;
	fputs("Not covered: a lockup of cpu ", to);
	cpulist_print(to, &lacking);
	fprintf(to, " while every other CPU is stuck too, as when all wait for one lock. That gets no report and no panic, and is only logged if it ends%s. To cover it, %s.\n",
		OR_OUTSIDE_NMI, backstop_advice(example));
}

static void print_coverage(FILE *to, const struct health *health)
{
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
	if (!health->hung_thresh_ms)
		fputs("Hung tasks are not reported. To turn that on: sysctl nmiwatch.hung_thresh_ms=60000\n",
		      to);
	if (health->covered && !health->sees_touches)
		fputs("Calls of touch_nmi_watchdog() are unseen on this kernel: code that relies on them is reported.\n",
		      to);
	print_backstop(to, health);
	print_reasons(to, health->cpus, health->count);
}

void health_print_text(FILE *to, const struct health *health)
{
	if (health->cpus)
		print_coverage(to, health);
	else
		fprintf(to, "No CPU is watched: the module is not loaded. %s\n", load_advice());
	fputs("\nIf this machine froze, would a report get out, and would it come back?\n", to);
	outlets_print(to, health->outlets);
	last_summary_print(to, &health->last);
}
