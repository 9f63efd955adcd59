// SPDX-License-Identifier: GPL-2.0
/* nmiwatch shadow: loads the module beside the kernel's detector. */
#include "commands.h"
#include "lib/util.h"
#include "takeover/run.h"

static const char usage[] =
	"usage: nmiwatch shadow\n\n"
	"Loads the module for a trial: it reports lockups, but never panics, and its headline\n"
	"matches no lockup monitor. The kernel's own detector is left alone. An explicit\n"
	"nmiwatch.shadow wins, and a module that is watching already is not changed.\n\n"
	"Examples:\n"
	"  nmiwatch shadow && nmiwatch selftest\n";

int cmd_shadow(int argc, char **argv)
{
	static const struct option names[] = { { "help", no_argument, NULL, 'h' }, {} };

	if (next_option(argc, argv, "h", names, usage) != -1 || optind < argc)
		die("shadow takes no arguments");
	return run_shadow();
}
