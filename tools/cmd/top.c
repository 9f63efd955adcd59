// SPDX-License-Identifier: GPL-2.0
/* nmiwatch top: a session's samples, shown interval by interval. */
#include "commands.h"
#include "lib/util.h"
#include "top/run.h"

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

static void parse_options(struct top_request *request, int argc, char **argv)
{
	static const struct option names[] = {
		{ "help", no_argument, NULL, 'h' },
		{ "irqs-off", no_argument, NULL, 'i' },
		{}
	};
	int letter;

	recorder_default_options(&request->what);
	while ((letter = next_option(argc, argv, "I:n:h" RECORDER_LETTERS, names, usage)) != -1) {
		if (recorder_take_option(&request->what, letter, optarg))
			continue;
		if (letter == 'I')
			request->interval_ms = parse_whole("-I", optarg, 100, 3600000);
		else if (letter == 'n')
			request->updates = parse_whole("-n", optarg, 1, INT32_MAX);
		else
			request->irqs_off = true;
	}
	if (optind < argc)
		die("top takes no argument such as '%s'; see nmiwatch top --help", argv[optind]);
}

int cmd_top(int argc, char **argv)
{
	struct top_request request = { .interval_ms = 1000, .updates = -1 };

	parse_options(&request, argc, argv);
	return top_run(&request);
}
