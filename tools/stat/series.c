// SPDX-License-Identifier: GPL-2.0
/*
 * A row for each CPU and interval, added up from the deltas at its pulses.
 *
 * Pulses are jittered. A long interval has many, and ends at the one nearest to its
 * due time. A short one is a single pulse.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/message.h"
#include "lib/workload.h"
#include "module/session.h"
#include "series.h"

#define PULSES_PER_ROW	8
#define MIN_LONG_NS	(4 * NSEC_PER_MSEC)
#define MAX_PERIOD_NS	(10 * NSEC_PER_MSEC)
#define MIN_WIDTH	14

struct row {
	struct nmiwatch_counts sum;
	uint64_t end_ns, due_ns;
};

struct series {
	const struct stat_request *request;
	uint64_t period_ns, start_ns, rows, overruns;
	struct row cpus[MAX_CPUS];
};

static int width_of(const struct event *event)
{
	size_t len = strlen(event->name);

	return len > MIN_WIDTH ? (int)len : MIN_WIDTH;
}

static void print_header(const struct stat_request *request)
{
	const struct events *events = &request->events;

	if (request->format == STAT_JSON)
		return;
	fputs(request->format == STAT_CSV ? "time_s,cpu,span_ms,overruns" :
					    "     time_s  cpu    span_ms overruns", stdout);
	for (size_t i = 0; i < events->count; i++) {
		if (request->format == STAT_TABLE) {
			printf(" %*s", width_of(&events->list[i]), events->list[i].name);
			continue;
		}
		putchar(',');
		stat_put_name(&events->list[i], STAT_CSV);
	}
	putchar('\n');
}

static void print_count(const struct stat_request *request, const struct row *row, size_t i)
{
	const struct event *event = &request->events.list[i];
	static const char *const missed[] = { "not-counted", "", "null" };
	char text[24];

	if (row->sum.missed >> i & 1)
		snprintf(text, sizeof(text), "%s", missed[request->format]);
	else
		snprintf(text, sizeof(text), "%" PRIu64, (uint64_t)row->sum.deltas[i]);
	if (request->format == STAT_TABLE) {
		printf(" %*s", width_of(event), text);
	} else if (request->format == STAT_CSV) {
		printf(",%s", text);
	} else {
		fputs(i ? "," : "", stdout);
		stat_put_name(event, STAT_JSON);
		printf(":%s", text);
	}
}

static void end_row(struct series *series, unsigned int cpu, uint64_t overruns)
{
	const struct stat_request *request = series->request;
	struct row *row = &series->cpus[cpu];

	printf(request->format == STAT_TABLE ? "%11.6f %4u %10.3f %8" PRIu64 :
	       request->format == STAT_CSV ? "%.6f,%u,%.3f,%" PRIu64 :
	       "{\"time_s\":%.6f,\"cpu\":%u,\"span_ms\":%.3f,\"overruns\":%" PRIu64 ",\"counts\":{",
	       (double)(row->end_ns - series->start_ns) / NSEC_PER_SEC, cpu,
	       (double)row->sum.span_ns / NSEC_PER_MSEC, overruns);
	for (size_t i = 0; i < request->events.count; i++)
		print_count(request, row, i);
	puts(request->format == STAT_JSON ? "}}" : "");
	series->rows++;
	series->overruns += overruns;
	row->sum = (struct nmiwatch_counts) {};
}

/* How many intervals have ended with the latest pulse. */
static uint64_t intervals_ended(const struct series *series, struct row *row)
{
	uint64_t interval_ns = series->request->interval_ns, ended;

	if (series->period_ns == interval_ns)
		return (row->sum.span_ns + interval_ns * 3 / 8) / interval_ns;
	if (!row->due_ns)
		row->due_ns = series->start_ns + interval_ns - series->period_ns / 2;
	ended = row->end_ns < row->due_ns ? 0 : (row->end_ns - row->due_ns) / interval_ns + 1;
	row->due_ns += ended * interval_ns;
	return ended;
}

static void add_pulse(void *arg, unsigned int cpu, const struct nmiwatch_sample *sample)
{
	const struct nmiwatch_counts *counts = nmiwatch_counts_of(sample);
	struct series *series = arg;
	struct row *row = &series->cpus[cpu];
	uint64_t ended;

	if (!counts || sample->time_ns < series->start_ns)
		return;
	row->end_ns = sample->time_ns;
	row->sum.span_ns += counts->span_ns;
	row->sum.missed |= counts->missed;
	for (size_t i = 0; i < NMIWATCH_MAX_COUNTERS; i++)
		row->sum.deltas[i] += counts->deltas[i];
	ended = intervals_ended(series, row);
	if (ended)
		end_row(series, cpu, ended - 1);
}

static unsigned int rate_for(uint64_t interval_ns)
{
	uint64_t period_ns = interval_ns < MIN_LONG_NS ? interval_ns : interval_ns / PULSES_PER_ROW;

	return NSEC_PER_SEC / (period_ns < MAX_PERIOD_NS ? period_ns : MAX_PERIOD_NS);
}

int stat_series(const struct stat_request *request)
{
	unsigned int hz = rate_for(request->interval_ns);
	struct session *session = session_setup(hz, &request->cpus, &request->events,
						NMIWATCH_SETUP_SERIES);
	struct series *series = xcalloc(1, sizeof(*series));
	struct workload workload;
	int status;

	series->request = request;
	series->period_ns = request->interval_ns < MIN_LONG_NS ? request->interval_ns :
								 NSEC_PER_SEC / hz;
	print_header(request);
	fflush(stdout);
	session_start(session);
	series->start_ns = monotonic_ns();
	workload_start(&workload, request->command, request->seconds);
	while (workload_wait(&workload, session_poll_ns(session)) && !fflush(stdout))
		session_drain(session, monotonic_ns(), add_pulse, series);
	session_stop(session);
	status = workload_finish(&workload);
	session_drain(session, UINT64_MAX, add_pulse, series);
	for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (series->cpus[cpu].sum.span_ns)
			end_row(series, cpu, 0);
	}

	if (session_hz(session) < hz)
		note("this machine cannot bear %u pulses a second: lowered to %u", hz,
		     session_hz(session));
	note("%" PRIu64 " rows, %" PRIu64 " overruns", series->rows, series->overruns);
	session_shutdown(session);
	free(series);
	return status;
}
