// SPDX-License-Identifier: GPL-2.0
/* Prometheus's text format. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/clock.h"
#include "lib/compiler.h"
#include "lib/text.h"
#include "prometheus.h"

#define HISTOGRAM "stall_duration_seconds"

static void describe(FILE *to, const char *name, const char *type, const char *help)
{
	fprintf(to, "# HELP nmiwatch_%s %s\n# TYPE nmiwatch_%s %s\n", name, help, name, type);
}

static void gauge(FILE *to, const char *name, double value, const char *help)
{
	describe(to, name, "gauge", help);
	fprintf(to, "nmiwatch_%s %.10g\n", name, value);
}

static uint64_t is_covered(const struct cpu_status *cpu)
{
	return !strcmp(cpu->covered, "yes");
}

static uint64_t is_visible(const struct cpu_status *cpu)
{
	return !strcmp(cpu->masked, "visible");
}

static uint64_t has_backstop(const struct cpu_status *cpu)
{
	return strcmp(cpu->backstop, "none") != 0;
}

static uint64_t is_stuck(const struct cpu_status *cpu)
{
	return may_be_stuck(cpu);
}

static uint64_t lockups(const struct cpu_status *cpu)
{
	return cpu->lockups;
}

static uint64_t stalls(const struct cpu_status *cpu)
{
	return cpu->stalls;
}

static const struct cpu_metric {
	const char *name;
	uint64_t (*value)(const struct cpu_status *cpu);
	const char *help;
} cpu_metrics[] = {
	{ "cpu_covered", is_covered, "Whether a lockup of this CPU would be reported." },
	{ "cpu_masked_visible", is_visible, "Whether NMIs show code that has interrupts off." },
	{ "cpu_backstop", has_backstop, "Whether it would be reported with every CPU stuck." },
	{ "cpu_stuck", is_stuck, "Whether this CPU is stalled, or has yet to apply a setting." },
	{ "lockups_total", lockups, "Hard lockups reported since the module was loaded." },
	{ "stalls_total", stalls, "Stalls logged since the module was loaded." },
};

/* A CPU that need not be covered has no gauges, so that no rule has to leave it out. */
static void print_cpu_metric(FILE *to, const struct health *health, const struct cpu_metric *metric)
{
	bool counter = ends_with(metric->name, "_total");

	describe(to, metric->name, counter ? "counter" : "gauge", metric->help);
	for (size_t i = 0; i < health->count; i++) {
		const struct cpu_status *cpu = &health->cpus[i];

		if (counter || strcmp(cpu->covered, "exempt") != 0)
			fprintf(to, "nmiwatch_%s{cpu=\"%u\"} %" PRIu64 "\n", metric->name, cpu->cpu,
				metric->value(cpu));
	}
}

static void print_cpus(FILE *to, const struct health *health)
{
	describe(to, "cpu_info", "gauge", "The source and the state of each CPU.");
	for (size_t i = 0; i < health->count; i++)
		fprintf(to, "nmiwatch_cpu_info{cpu=\"%u\",source=\"%s\",state=\"%s\"} 1\n",
			health->cpus[i].cpu, health->cpus[i].source, health->cpus[i].state);
	for (size_t i = 0; i < ARRAY_SIZE(cpu_metrics); i++)
		print_cpu_metric(to, health, &cpu_metrics[i]);
}

static void print_histogram(FILE *to, const struct histogram *histogram)
{
	uint64_t count = 0;

	describe(to, HISTOGRAM, "histogram", "Logged stalls and lockups that have ended.");
	for (size_t i = 0; i < histogram->nr_buckets; i++) {
		count += histogram->counts[i];
		if (i + 1 < histogram->nr_buckets)
			fprintf(to, "nmiwatch_" HISTOGRAM "_bucket{le=\"%.10g\"} %" PRIu64 "\n",
				(double)histogram->bounds_ms[i] / 1e3, count);
	}
	fprintf(to, "nmiwatch_" HISTOGRAM "_bucket{le=\"+Inf\"} %" PRIu64 "\n", count);
	fprintf(to, "nmiwatch_" HISTOGRAM "_sum %.6f\n", (double)histogram->total_us / 1e6);
	fprintf(to, "nmiwatch_" HISTOGRAM "_count %" PRIu64 "\n", count);
}

/* The format takes only UTF-8, and a function's name can hold any byte. @value may be NULL. */
static void print_label(FILE *to, const char *lead, const char *value)
{
	char *safe = escape(value ?: "", "");

	fprintf(to, "%s=\"", lead);
	for (const char *at = safe; *at; at++) {
		if (*at == '\\' || *at == '"')
			fputc('\\', to);
		fputc(*at, to);
	}
	fputc('"', to);
	free(safe);
}

static void print_causes(FILE *to, const struct causes *causes)
{
	describe(to, "incidents_total", "counter",
		 "Incidents other than lockups and stalls since the module was loaded.");
	for (size_t i = 0; i < causes->incidents.count; i++) {
		print_label(to, "nmiwatch_incidents_total{kind", causes->incidents.list[i].kind);
		fprintf(to, "} %" PRIu64 "\n", causes->incidents.list[i].count);
	}
	describe(to, "nosched_seconds_total", "counter",
		 "The length of the logged stretches in the kernel that kept the scheduler out.");
	fprintf(to, "nmiwatch_nosched_seconds_total %.6f\n", (double)causes->nosched_us / 1e6);
	describe(to, "verdicts_total", "counter", "Verdicts since the module was loaded.");
	for (size_t i = 0; i < causes->verdicts.count; i++) {
		const struct cause_count *verdict = &causes->verdicts.list[i];

		print_label(to, "nmiwatch_verdicts_total{kind", verdict->kind);
		print_label(to, ",confidence", verdict->confidence);
		print_label(to, ",culprit", verdict->culprit);
		fprintf(to, "} %" PRIu64 "\n", verdict->count);
	}
}

static void print_last(FILE *to, const struct last_summary *last)
{
	if (!last->ended)
		return;
	gauge(to, "uptime_seconds", (double)clock_ns(CLOCK_BOOTTIME) / NSEC_PER_SEC,
	      "How long ago this boot began.");
	describe(to, "last_boot_info", "gauge", "How the last boot ended.");
	print_label(to, "nmiwatch_last_boot_info{ended", last->ended);
	fputs("} 1\n", to);
	if (!last->signature)
		return;
	describe(to, "last_boot_lockup", "gauge", "What was stuck when the last boot ended.");
	print_label(to, "nmiwatch_last_boot_lockup{ended", last->ended);
	print_label(to, ",kind", last->kind);
	print_label(to, ",confidence", last->confidence);
	print_label(to, ",signature", last->signature);
	fputs("} 1\n", to);
}

static void print_outlets(FILE *to, const struct outlet *outlets)
{
	describe(to, "outlet_ready", "gauge", "Whether this way out for a report would work.");
	for (size_t i = 0; i < NR_OUTLETS; i++) {
		print_label(to, "nmiwatch_outlet_ready{outlet", outlets[i].name);
		fprintf(to, "} %d\n", outlets[i].ready);
	}
}

void health_print_prometheus(FILE *to, const struct health *health)
{
	gauge(to, "loaded", !!health->cpus, "Whether the module is loaded.");
	gauge(to, "healthy", health->healthy, "Whether nmiwatch status exits with 0.");
	print_last(to, &health->last);
	if (!health->cpus)
		return;
	gauge(to, "shadow", health->shadow, "Whether this is a trial, which never panics.");
	gauge(to, "touches_seen", health->sees_touches, "Whether touch_nmi_watchdog() is honoured.");
	gauge(to, "threshold_seconds", (double)health->thresh_ms / 1e3,
	      "The length of a stall that is a lockup, or 0 if detection is off.");
	gauge(to, "stall_threshold_seconds", (double)health->stall_thresh_ms / 1e3,
	      "The length of a stall that is logged, or 0 if none is.");
	gauge(to, "hung_threshold_seconds", (double)health->hung_thresh_ms / 1e3,
	      "The length of a sleep that is a hung task, or 0 if none is.");
	gauge(to, "panic_threshold_seconds", (double)health->panic_ms / 1e3,
	      "The length of a lockup that panics, or 0 if none does.");
	print_cpus(to, health);
	print_histogram(to, &health->histogram);
	print_causes(to, &health->causes);
	print_outlets(to, health->outlets);
}
