// SPDX-License-Identifier: GPL-2.0
/* nmiwatch shadow: loads the module beside the kernel's detector. */
#include "commands.h"
#include "lib/message.h"
#include "takeover/run.h"

static int parse_and_run(int argc, char **argv)
{
	if (next_option(&cmd_shadow, argc, argv) != -1 || optind < argc)
		die("shadow takes no arguments");
	return run_shadow();
}

const struct command cmd_shadow = {
	.name = "shadow",
	.summary = "load the module for a trial, beside the kernel's detector",
	.description =
		"Loads the module for a trial: it reports lockups, but never panics, and its headline\n"
		"matches no lockup monitor. The kernel's own detector is left alone. An explicit\n"
		"nmiwatch.shadow wins, and a module that is watching already is not changed.\n",
	.epilogue =
		"Examples:\n"
		"  nmiwatch shadow && nmiwatch selftest\n",
	.run = parse_and_run,
};
