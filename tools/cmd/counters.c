// SPDX-License-Identifier: GPL-2.0
/* nmiwatch counters: the events that reports show. */
#include "commands.h"
#include "lib/message.h"
#include "module/counters.h"

static int parse_and_run(int argc, char **argv)
{
	if (next_option(&cmd_counters, argc, argv) != -1 || optind + 1 < argc)
		die("counters takes one list of events, separated by commas");
	if (optind < argc)
		counters_knob_set(argv[optind]);
	counters_knob_print();
	return EXIT_FINE;
}

const struct command cmd_counters = {
	.name = "counters",
	.summary = "choose the events that reports show",
	.operands = "[EVENTS]",
	.description =
		"Has every report and incident show what up to 4 events counted meanwhile, such as\n"
		"instructions,msr/smi/. An empty '' ends that. Prints the knob's value.\n",
	.epilogue =
		"Examples:\n"
		"  nmiwatch counters instructions,cycles   count these during each stall\n"
		"  nmiwatch counters ''                    count nothing\n",
	.run = parse_and_run,
};
