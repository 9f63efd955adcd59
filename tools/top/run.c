// SPDX-License-Identifier: GPL-2.0
/* Cuts a session into intervals, shows each, and reads the keys. */
#include <stdlib.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/message.h"
#include "lib/workload.h"
#include "module/status.h"
#include "run.h"
#include "screen.h"
#include "top.h"

/* How long a key may have to wait. */
#define KEY_NS (50 * NSEC_PER_MSEC)

/**
 * struct top - a run
 * @what: is recorded
 * @interval_ns: between updates
 * @updates: how many are still to come; below zero for no limit
 * @on_screen: and not in plain lines
 * @paused: the screen keeps @shown
 * @view: how that is shown
 * @recorder: fills @profile
 * @profile: of the interval that is under way
 * @totals: each CPU's time when that began
 * @shown: the latest that has ended
 */
struct top {
	struct recorder_options what;
	uint64_t interval_ns;
	long updates;
	bool on_screen, paused;
	struct top_view view;
	struct recorder *recorder;
	struct profile profile;
	struct cpu_time *totals;
	struct top_interval shown;
};

/* Returns why there will be no new ones, or NULL. */
static const char *read_stalls(struct incidents *incidents)
{
	if (lacks_watchdog())
		return "The module was built without the watchdog.";
	if (access("/proc/nmiwatch/incidents", R_OK) || !incidents_read(incidents))
		return "Only root can read them.";
	if (!knob_read("nmi_watchdog"))
		return "The watchdog is off. To log stalls: sysctl nmiwatch.nmi_watchdog=1";
	if (!knob_read("watchdog_thresh_ms"))
		return "The watchdog is off. To log stalls: sysctl nmiwatch.watchdog_thresh=10";
	if (!knob_read("stall_thresh_ms"))
		return "Only lockups are logged. For stalls: sysctl nmiwatch.stall_thresh_ms=200";
	return NULL;
}

static void take_cpu_times(struct top *top, struct top_interval *interval)
{
	struct cpulist online;

	cpulist_of_machine(&online, "online");
	for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++) {
		struct cpu_time before, now;

		if (!cpulist_has(&top->what.cpus, cpu))
			continue;
		before = top->totals[cpu];
		now = recorder_cpu_time(top->recorder, cpu);
		top->totals[cpu] = now;
		if (!cpulist_has(&online, cpu))
			continue;
		interval->cpus = grow(interval->cpus, interval->nr_cpus, sizeof(*interval->cpus));
		interval->cpus[interval->nr_cpus++] = (struct top_cpu) {
			.cpu = cpu,
			.time.sampled_ns = now.sampled_ns - before.sampled_ns,
			.time.masked_ns = now.masked_ns - before.masked_ns,
			.time.unseen_ns = now.unseen_ns - before.unseen_ns,
		};
	}
}

static void free_interval(struct top_interval *interval)
{
	profile_free(&interval->profile);
	incidents_free(&interval->incidents);
	free(interval->cpus);
}

static void print_lines(const struct top *top)
{
	struct textbuf buf = top_render(&top->shown, &top->view);

	for (size_t i = 0; i < buf.count; i++)
		puts(buf.lines[i].text);
	puts("");
	if (fflush(stdout))
		die("cannot write to standard output: %m");
	textbuf_free(&buf);
}

static void draw(struct top *top)
{
	struct screen_size size = screen_size();
	struct textbuf buf = {};

	top->view.rows = size.rows;
	top->view.columns = size.columns;
	if (top->shown.end)
		buf = top_render(&top->shown, &top->view);
	else
		textbuf_add(&buf, LINE_PLAIN, "Sampling...");
	screen_show(&buf, top->paused ? " q quit   space go on (paused)   i interrupts off only" :
					 " q quit   space pause   i interrupts off only");
	textbuf_free(&buf);
}

static void end_interval(struct top *top)
{
	struct top_interval interval = { .end = time(NULL) };

	recorder_resolve_now(top->recorder, &top->profile);
	interval.profile = top->profile;
	top->profile = (struct profile) {};
	take_cpu_times(top, &interval);
	if (top->paused) {
		free_interval(&interval);
		return;
	}
	profile_finish(&interval.profile);
	interval.no_stalls = read_stalls(&interval.incidents);
	free_interval(&top->shown);
	top->shown = interval;
	top->updates -= top->updates > 0;
	if (top->on_screen)
		draw(top);
	else
		print_lines(top);
}

/* Returns false if it is to end. */
static bool read_keys(struct top *top)
{
	int key;

	while (top->on_screen && (key = screen_key()) != SCREEN_NO_KEY) {
		if (key == 'q')
			return false;
		top->paused ^= key == ' ';
		top->view.irqs_off ^= key == 'i';
		draw(top);
	}
	return true;
}

static uint64_t time_to_wait(const struct top *top)
{
	uint64_t left_ns = top->interval_ns - top->profile.duration_ns;
	uint64_t wait_ns = recorder_poll_ns(top->recorder);

	if (top->on_screen && wait_ns > KEY_NS)
		wait_ns = KEY_NS;
	return wait_ns < left_ns ? wait_ns : left_ns;
}

static void main_loop(struct top *top)
{
	char *no_command = NULL;
	struct workload workload;

	recorder_start(top->recorder);
	workload_start(&workload, &no_command, top->what.seconds);
	workload_wake_on(&workload, recorder_fd(top->recorder));
	top->on_screen = top->updates < 0 && screen_open();
	if (top->on_screen)
		draw(top);
	while (top->updates && !recorder_target_exited(top->recorder) && read_keys(top) &&
	       workload_wait(&workload, time_to_wait(top))) {
		recorder_poll(top->recorder, &top->profile);
		if (top->profile.duration_ns >= top->interval_ns)
			end_interval(top);
	}
	recorder_stop(top->recorder);
	recorder_poll(top->recorder, &top->profile);
	/* A run that was shorter than an interval still has something to show. */
	if (!top->on_screen && !top->shown.end) {
		recorder_resolve_late(top->recorder, &top->profile);
		end_interval(top);
	}
	recorder_resolve_now(top->recorder, &top->profile);
	screen_close();
}

int top_run(const struct top_request *request)
{
	struct top top = {
		.what = request->what,
		.interval_ns = request->interval_ms * NSEC_PER_MSEC,
		.updates = request->updates,
		.view.irqs_off = request->irqs_off,
	};

	top.recorder = recorder_open(&top.what);
	top.totals = xcalloc(MAX_CPUS, sizeof(*top.totals));
	main_loop(&top);
	recorder_close(top.recorder);
	free_interval(&top.shown);
	profile_free(&top.profile);
	free(top.totals);
	return EXIT_FINE;
}
