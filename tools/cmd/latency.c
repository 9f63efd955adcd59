// SPDX-License-Identifier: GPL-2.0
/* nmiwatch latency: the longest sections with interrupts off, and without scheduling. */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "latency/run.h"
#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/message.h"
#include "lib/number.h"

#define DEFAULT_MIN_NS	NSEC_PER_MSEC
#define LEAST_MIN_NS	200e3
#define MOST_MIN_NS	3600e9

enum { OPT_MIN = OPT_LONG_ONLY, OPT_JSON };

static const struct command_option options[] = {
	{ OPT_MIN, 0, "min", "LENGTH", "the shortest section to list, from 200us on (1ms)" },
	{ 'C', 0, NULL, "CPUS", "only these, such as 0,2-3 (all, also while COMMAND runs)" },
	{ 'd', 0, NULL, "SECONDS", "end after this long; COMMAND then gets SIGTERM" },
	{ OPT_JSON, 0, "json", NULL, "print one JSON object" },
	{ 'o', OPT_REPEATS, NULL, "FILE",
	  "also write where the sections' time went, in the format of\n"
	  "FILE's ending: .svg, .folded, .pb.gz or .data" },
	{}
};

static uint64_t parse_min(const char *text)
{
	char *unit;
	double ns = strtod(text, &unit);

	if (unit == text || !(!strcmp(unit, "us") || !strcmp(unit, "ms") || !strcmp(unit, "s")))
		die("--min takes a length in us, ms or s, such as 200us or 1ms, not '%s'", text);
	ns *= *unit == 'u' ? 1e3 : *unit == 'm' ? 1e6 : 1e9;
	if (!(ns + 0.5 >= LEAST_MIN_NS && ns <= MOST_MIN_NS))
		die("--min takes a length from 200us to 3600s, not '%s'", text);
	return (uint64_t)(ns + 0.5);
}

static int parse_and_run(int argc, char **argv)
{
	struct latency_request request = {
		.min_ns = DEFAULT_MIN_NS,
		.files = xcalloc(argc, sizeof(char *)),
	};
	size_t nr_files = 0;
	int key, status;

	cpulist_choose(&request.cpus, NULL);
	while ((key = next_option(&cmd_latency, argc, argv)) != -1) {
		if (key == OPT_MIN)
			request.min_ns = parse_min(optarg);
		else if (key == 'C')
			cpulist_choose(&request.cpus, optarg);
		else if (key == 'd')
			request.seconds = parse_seconds("-d", optarg);
		else if (key == OPT_JSON)
			request.json = true;
		else
			request.files[nr_files++] = optarg;
	}
	request.command = argv + optind;
	status = latency_run(&request);
	free(request.files);
	return status;
}

const struct command cmd_latency = {
	.name = "latency",
	.summary = "the longest sections with interrupts off, or without scheduling",
	.operands = COMMAND_OPERANDS,
	.description =
		"Watches until COMMAND ends, SECONDS pass or Ctrl-C. Lists the functions that kept\n"
		"interrupts off or kept a CPU from scheduling, with the longest first.\n",
	.options = options,
	.epilogue =
		"Examples:\n"
		"  nmiwatch latency -d 10                   sections of 1 ms or more\n"
		"  nmiwatch latency --min 200us -C 3 -d 60  what disturbs one CPU\n",
	.run = parse_and_run,
};
