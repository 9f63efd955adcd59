// SPDX-License-Identifier: GPL-2.0
/* nmiwatch selftest: a short stall on each CPU in turn, which the watchdog must see. */
#include "commands.h"
#include "lib/util.h"
#include "status/selftest.h"

static const char usage[] =
	"usage: nmiwatch selftest\n\n"
	"Turns interrupts off for 30 to 80 ms on each CPU in turn, and checks that the\n"
	"watchdog sees it. Nothing is logged and nothing panics. Exits with 1 if a CPU fails.\n\n"
	"Examples:\n"
	"  nmiwatch selftest && echo watched   prove it, after an install\n";

int cmd_selftest(int argc, char **argv)
{
	static const struct option names[] = { { "help", no_argument, NULL, 'h' }, {} };

	if (next_option(argc, argv, "h", names, usage) != -1 || optind < argc)
		die("selftest takes no arguments");
	return selftest_all_cpus();
}
