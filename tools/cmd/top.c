// SPDX-License-Identifier: GPL-2.0
/* nmiwatch top: a session's samples, shown interval by interval. */
#include "commands.h"
#include "lib/message.h"
#include "lib/number.h"
#include "top/run.h"

enum { OPT_IRQS_OFF = OPT_LONG_ONLY };

static const struct command_option options[] = {
	{ 'F', 0, NULL, "HZ", "samples a second on each CPU, 1 to 20000 (997)" },
	{ 'C', 0, NULL, "CPUS", "only these, such as 0,2-3 (all)" },
	{ 'p', 0, NULL, "PID",
	  "only the functions of this process and its children, until they end" },
	{ 'I', 0, NULL, "MS", "time between updates, 100 to 3600000 (1000)" },
	{ 'n', 0, NULL, "COUNT", "print this many updates as plain lines, and end" },
	{ 'd', 0, NULL, "SECONDS", "end after this long" },
	{ OPT_IRQS_OFF, 0, "irqs-off", NULL,
	  "list only the functions that ran with interrupts off" },
	{}
};

static void parse_options(struct top_request *request, int argc, char **argv)
{
	int key;

	recorder_default_options(&request->what);
	while ((key = next_option(&cmd_top, argc, argv)) != -1) {
		if (recorder_take_option(&request->what, key, optarg))
			continue;
		if (key == 'I')
			request->interval_ms = parse_whole("-I", optarg, 100, 3600000);
		else if (key == 'n')
			request->updates = parse_whole("-n", optarg, 1, INT32_MAX);
		else
			request->irqs_off = true;
	}
	if (optind < argc)
		die("top takes no argument such as '%s'; see nmiwatch top --help", argv[optind]);
}

static int parse_and_run(int argc, char **argv)
{
	struct top_request request = { .interval_ms = 1000, .updates = -1 };

	parse_options(&request, argc, argv);
	return top_run(&request);
}

const struct command cmd_top = {
	.name = "top",
	.summary = "hot functions, masked time and stalls, live",
	.description =
		"Shows each CPU's time with interrupts off, the latest stalls and the hottest\n"
		"functions: on the whole screen, or as plain lines when there is no terminal.\n",
	.options = options,
	.epilogue =
		"Keys: q quits, space pauses, i turns --irqs-off on and off.\n\n"
		"Examples:\n"
		"  nmiwatch top --irqs-off   what keeps interrupts off\n"
		"  nmiwatch top -C 2 -n 5    five updates of one CPU, as plain lines\n",
	.run = parse_and_run,
};
