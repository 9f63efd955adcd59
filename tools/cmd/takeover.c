// SPDX-License-Identifier: GPL-2.0
/* nmiwatch takeover: puts the module in the place of the kernel's detector. */
#include "commands.h"
#include "lib/message.h"
#include "takeover/run.h"

static const struct command_option options[] = {
	{ 'n', 0, "dry-run", NULL, "print what would change, and change nothing" },
	{ 'f', OPT_OR, "follow", NULL,
	  "go on carrying over later changes, until Ctrl-C or release" },
	{}
};

static int parse_and_run(int argc, char **argv)
{
	bool dry = false, following = false;
	int key;

	while ((key = next_option(&cmd_takeover, argc, argv)) != -1) {
		dry |= key == 'n';
		following |= key == 'f';
	}
	if (optind < argc || (dry && following))
		die("takeover takes --dry-run or --follow, and nothing else");
	return run_takeover(dry, following);
}

const struct command cmd_takeover = {
	.name = "takeover",
	.summary = "replace the kernel's own detector, with its settings",
	.description =
		"Gives the module the settings of the kernel's hard-lockup detector, ends shadow mode,\n"
		"and turns the kernel's detector off once ours has proven to cover its CPUs as well.\n"
		"Explicit nmiwatch.* settings win. Prints what it changes, and can be repeated.\n"
		"Exits with 1 if the kernel's detector has to stay on, or a CPU is not watched.\n",
	.options = options,
	.epilogue =
		"Examples:\n"
		"  nmiwatch takeover --dry-run\n"
		"  nmiwatch takeover                          until release or a reboot\n"
		"  systemctl enable --now nmiwatch-takeover   at every boot\n",
	.run = parse_and_run,
};
