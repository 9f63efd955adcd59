// SPDX-License-Identifier: GPL-2.0
/* nmiwatch selftest: a short stall on each CPU in turn, which the watchdog must see. */
#include "commands.h"
#include "lib/message.h"
#include "status/selftest.h"

static int parse_and_run(int argc, char **argv)
{
	if (next_option(&cmd_selftest, argc, argv) != -1 || optind < argc)
		die("selftest takes no arguments");
	return selftest_all_cpus();
}

const struct command cmd_selftest = {
	.name = "selftest",
	.summary = "a short harmless stall on each CPU, which must be seen",
	.description =
		"Turns interrupts off for 30 to 80 ms on each CPU in turn, and checks that the\n"
		"watchdog sees it. Nothing is logged and nothing panics. Exits with 1 if a CPU fails.\n",
	.epilogue =
		"Examples:\n"
		"  nmiwatch selftest && echo watched   prove it, after an install\n",
	.run = parse_and_run,
};
