// SPDX-License-Identifier: GPL-2.0
/* nmiwatch top: a session's samples, shown interval by interval. */
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "lib/workload.h"
#include "module/status.h"
#include "top/screen.h"
#include "top/top.h"

/* How long a key may have to wait. */
#define KEY_NS (50 * NSEC_PER_MSEC)

static const char usage[] =
	"usage: nmiwatch top [-F HZ] [-C CPUS] [-p PID] [-I MS] [-n COUNT] [-d SECONDS]\n"
	"                    [--irqs-off]\n\n"
	"Shows each CPU's time with interrupts off, the latest stalls and the hottest\n"
	"functions: on the whole screen, or as plain lines when there is no terminal.\n\n"
	"  -F HZ       samples a second on each CPU, 1 to 20000 (997)\n"
	"  -C CPUS     only these, such as 0,2-3 (all)\n"
	"  -p PID      only the functions of this process and its children, until they end\n"
	"  -I MS       time between updates, 100 to 3600000 (1000)\n"
	"  -n COUNT    print this many updates as plain lines, and end\n"
	"  -d SECONDS  end after this long\n"
	"  --irqs-off  list only the functions that ran with interrupts off\n\n"
	"Keys: q quits, space pauses, i turns --irqs-off on and off.\n\n"
	"Examples:\n"
	"  nmiwatch top --irqs-off   what keeps interrupts off\n"
	"  nmiwatch top -C 2 -n 5    five updates of one CPU, as plain lines\n";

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

static void parse_options(struct top *top, int argc, char **argv)
{
	static const struct option names[] = {
		{ "help", no_argument, NULL, 'h' },
		{ "irqs-off", no_argument, NULL, 'i' },
		{}
	};
	int letter;

	recorder_default_options(&top->what);
	while ((letter = next_option(argc, argv, "I:n:h" RECORDER_LETTERS, names, usage)) != -1) {
		if (recorder_take_option(&top->what, letter, optarg))
			continue;
		if (letter == 'I')
			top->interval_ns = parse_whole("-I", optarg, 100, 3600000) * NSEC_PER_MSEC;
		else if (letter == 'n')
			top->updates = parse_whole("-n", optarg, 1, INT32_MAX);
		else
			top->view.irqs_off = true;
	}
	if (optind < argc)
		die("top takes no argument such as '%s'; see nmiwatch top --help", argv[optind]);
}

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
	struct page page = top_page(&top->shown, &top->view);

	for (size_t i = 0; i < page.count; i++)
		puts(page.lines[i].text);
	puts("");
	if (fflush(stdout))
		die("cannot write to standard output: %m");
	page_free(&page);
}

static void draw(struct top *top)
{
	struct screen_size size = screen_size();
	struct page page = {};

	top->view.rows = size.rows;
	top->view.columns = size.columns;
	if (top->shown.end)
		page = top_page(&top->shown, &top->view);
	else
		page_add(&page, LINE_PLAIN, "Sampling...");
	screen_show(&page, top->paused ? " q quit   space go on (paused)   i interrupts off only" :
					 " q quit   space pause   i interrupts off only");
	page_free(&page);
}

static void end_interval(struct top *top)
{
	struct top_interval interval = { .end = time(NULL) };

	recorder_settle(top->recorder, &top->profile);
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

static void run(struct top *top)
{
	char *no_command = NULL;
	struct workload workload;

	recorder_start(top->recorder);
	workload_start(&workload, &no_command, top->what.seconds);
	workload_wake_on(&workload, recorder_fd(top->recorder));
	top->on_screen = top->updates < 0 && screen_open();
	if (top->on_screen)
		draw(top);
	while (top->updates && !recorder_is_deserted(top->recorder) && read_keys(top) &&
	       workload_wait(&workload, time_to_wait(top))) {
		recorder_poll(top->recorder, &top->profile);
		if (top->profile.duration_ns >= top->interval_ns)
			end_interval(top);
	}
	recorder_stop(top->recorder);
	recorder_poll(top->recorder, &top->profile);
	/* A run that was shorter than an interval still has something to show. */
	if (!top->on_screen && !top->shown.end)
		end_interval(top);
	screen_close();
}

int cmd_top(int argc, char **argv)
{
	struct top top = { .interval_ns = NSEC_PER_SEC, .updates = -1 };

	parse_options(&top, argc, argv);
	top.recorder = recorder_open(&top.what);
	top.totals = xcalloc(MAX_CPUS, sizeof(*top.totals));
	run(&top);
	recorder_close(top.recorder);
	free_interval(&top.shown);
	profile_free(&top.profile);
	free(top.totals);
	return EXIT_FINE;
}
