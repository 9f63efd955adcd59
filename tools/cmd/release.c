// SPDX-License-Identifier: GPL-2.0
/* nmiwatch release: gives the kernel's detector its place back. */
#include "commands.h"
#include "lib/message.h"
#include "takeover/run.h"

static const struct command_option options[] = {
	{ 'n', 0, "dry-run", NULL, "print what would change, and change nothing" },
	{}
};

static int parse_and_run(int argc, char **argv)
{
	bool dry = false;

	while (next_option(&cmd_release, argc, argv) != -1)
		dry = true;
	if (optind < argc)
		die("release takes --dry-run, and nothing else");
	return run_release(dry);
}

const struct command cmd_release = {
	.name = "release",
	.summary = "put back what takeover changed",
	.description =
		"Puts back what takeover changed, but for knobs that have been set since.\n"
		"Exits with 1, and changes nothing, if that would hang on a stuck CPU.\n",
	.options = options,
	.epilogue =
		"Examples:\n"
		"  nmiwatch release\n"
		"  systemctl disable --now nmiwatch-takeover   also for later boots\n",
	.run = parse_and_run,
};
