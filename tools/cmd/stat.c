// SPDX-License-Identifier: GPL-2.0
/* nmiwatch stat: counts of events, in total or over time. */
#include <stdlib.h>

#include "commands.h"
#include "lib/clock.h"
#include "lib/util.h"
#include "perf/parse.h"
#include "stat/run.h"

#define MIN_INTERVAL_MS 0.2
#define MAX_INTERVAL_MS 3600000

static const char usage[] =
	"usage: nmiwatch stat [-e EVENTS] [-I MS] [-C CPUS] [-d SECONDS] [--csv | --json]\n"
	"                     [-- COMMAND]\n\n"
	"Counts events until COMMAND ends, SECONDS pass or Ctrl-C. With COMMAND and neither\n"
	"-I nor -C, it counts for COMMAND and its children alone.\n\n"
	"  -e EVENTS   such as cycles,page-faults:u,r11,msr/tsc/\n"
	"  -I MS       a row for each CPU this often, from 0.2; up to 4 events\n"
	"  -C CPUS     only these, such as 0,2-3\n"
	"  -d SECONDS  end after this long; COMMAND then gets SIGTERM\n"
	"  --csv       as comma-separated values\n"
	"  --json      as one JSON object a line\n\n"
	"Examples:\n"
	"  nmiwatch stat -e cycles,page-faults -- make   totals for a command\n"
	"  nmiwatch stat -e cs -I 100 -C 1 -d 5 --csv    one CPU, ten times a second\n";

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
	static const struct option names[] = {
		{ "csv", no_argument, NULL, 'c' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	bool csv = false, json = false;
	const char *cpus = NULL;
	int letter;

	while ((letter = next_option(argc, argv, "+e:I:C:d:h", names, usage)) != -1) {
		if (letter == 'e')
			events_add(&request->events, optarg);
		else if (letter == 'I')
			request->interval_ns = parse_interval(optarg);
		else if (letter == 'C')
			cpus = optarg;
		else if (letter == 'd')
			request->seconds = parse_seconds("-d", optarg);
		csv |= letter == 'c';
		json |= letter == 'j';
	}
	if (csv && json)
		die("stat takes --csv or --json, but not both");
	if (csv || json)
		request->format = csv ? STAT_CSV : STAT_JSON;
	cpulist_choose(&request->cpus, cpus);
	request->command = argv + optind;
	request->of_command = *request->command && !cpus && !request->interval_ns;
}

int cmd_stat(int argc, char **argv)
{
	struct stat_request request = {};
	int status;

	parse_options(&request, argc, argv);
	status = stat_run(&request);
	events_free(&request.events);
	return status;
}
