// SPDX-License-Identifier: GPL-2.0
/* nmiwatch stat: counts of events, in total or over time. */
#include <stdlib.h>

#include "commands.h"
#include "lib/clock.h"
#include "lib/message.h"
#include "lib/number.h"
#include "perf/parse.h"
#include "stat/run.h"

#define MIN_INTERVAL_MS 0.2
#define MAX_INTERVAL_MS 3600000

enum { OPT_CSV = OPT_LONG_ONLY, OPT_JSON };

static const struct command_option options[] = {
	{ 'e', 0, NULL, "EVENTS", "such as cycles,page-faults:u,r11,msr/tsc/" },
	{ 'I', 0, NULL, "MS", "a row for each CPU this often, from 0.2; up to 4 events" },
	{ 'C', 0, NULL, "CPUS", "only these, such as 0,2-3" },
	{ 'd', 0, NULL, "SECONDS", "end after this long; COMMAND then gets SIGTERM" },
	{ OPT_CSV, 0, "csv", NULL, "as comma-separated values" },
	{ OPT_JSON, OPT_OR, "json", NULL, "as one JSON object a line" },
	{}
};

static uint64_t parse_interval(const char *text)
{
	char *end;
	double ms = strtod(text, &end);

	if (end == text || *end || !(ms >= MIN_INTERVAL_MS && ms <= MAX_INTERVAL_MS))
		die("-I takes milliseconds from %g to %d, not '%s'", MIN_INTERVAL_MS,
		    MAX_INTERVAL_MS, text);
	return (uint64_t)(ms * NSEC_PER_MSEC);
}

static void parse_options(struct stat_request *request, int argc, char **argv)
{
	bool csv = false, json = false;
	const char *cpus = NULL;
	int key;

	while ((key = next_option(&cmd_stat, argc, argv)) != -1) {
		if (key == 'e')
			events_add(&request->events, optarg);
		else if (key == 'I')
			request->interval_ns = parse_interval(optarg);
		else if (key == 'C')
			cpus = optarg;
		else if (key == 'd')
			request->seconds = parse_seconds("-d", optarg);
		csv |= key == OPT_CSV;
		json |= key == OPT_JSON;
	}
	if (csv && json)
		die("stat takes --csv or --json, but not both");
	if (csv || json)
		request->format = csv ? STAT_CSV : STAT_JSON;
	cpulist_choose(&request->cpus, cpus);
	request->command = argv + optind;
	request->of_command = *request->command && !cpus && !request->interval_ns;
}

static int parse_and_run(int argc, char **argv)
{
	struct stat_request request = {};
	int status;

	parse_options(&request, argc, argv);
	status = stat_run(&request);
	events_free(&request.events);
	return status;
}

const struct command cmd_stat = {
	.name = "stat",
	.summary = "count events, for a command or over time",
	.operands = COMMAND_OPERANDS,
	.description =
		"Counts events until COMMAND ends, SECONDS pass or Ctrl-C. With COMMAND and neither\n"
		"-I nor -C, it counts for COMMAND and its children alone.\n",
	.options = options,
	.epilogue =
		"Examples:\n"
		"  nmiwatch stat -e cycles,page-faults -- make   totals for a command\n"
		"  nmiwatch stat -e cs -I 100 -C 1 -d 5 --csv    one CPU, ten times a second\n",
	.run = parse_and_run,
};
