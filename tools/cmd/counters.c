// SPDX-License-Identifier: GPL-2.0
/* nmiwatch counters: the events that reports show. */
#include "commands.h"
#include "lib/util.h"
#include "module/counters.h"

static const char usage[] =
	"usage: nmiwatch counters [EVENTS]\n\n"
	"Has every report and incident show what up to 4 events counted meanwhile, such as\n"
	"instructions,msr/smi/. An empty '' ends that. Prints the knob's value.\n\n"
	"Examples:\n"
	"  nmiwatch counters instructions,cycles   count these during each stall\n"
	"  nmiwatch counters ''                    count nothing\n";

int cmd_counters(int argc, char **argv)
{
	static const struct option names[] = { { "help", no_argument, NULL, 'h' }, {} };

	if (next_option(argc, argv, "h", names, usage) != -1 || optind + 1 < argc)
		die("counters takes one list of events, separated by commas");
	if (optind < argc)
		counters_knob_set(argv[optind]);
	counters_knob_print();
	return EXIT_FINE;
}
