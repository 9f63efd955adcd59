// SPDX-License-Identifier: GPL-2.0
/* nmiwatch takeover: puts the module in the place of the kernel's detector. */
#include "commands.h"
#include "lib/util.h"
#include "takeover/run.h"

static const char usage[] =
	"usage: nmiwatch takeover [--dry-run | --follow]\n\n"
	"Gives the module the settings of the kernel's hard-lockup detector, ends shadow mode,\n"
	"and turns the kernel's detector off once ours has proven to cover its CPUs as well.\n"
	"Explicit nmiwatch.* settings win. Prints what it changes, and can be repeated.\n"
	"Exits with 1 if the kernel's detector has to stay on, or a CPU is not watched.\n\n"
	"  -n, --dry-run   print what would change, and change nothing\n"
	"  -f, --follow    go on carrying over later changes, until Ctrl-C or release\n\n"
	"Examples:\n"
	"  nmiwatch takeover --dry-run\n"
	"  nmiwatch takeover                          until release or a reboot\n"
	"  systemctl enable --now nmiwatch-takeover   at every boot\n";

int cmd_takeover(int argc, char **argv)
{
	static const struct option names[] = {
		{ "dry-run", no_argument, NULL, 'n' },
		{ "follow", no_argument, NULL, 'f' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	bool dry = false, following = false;
	int letter;

	while ((letter = next_option(argc, argv, "nfh", names, usage)) != -1) {
		dry |= letter == 'n';
		following |= letter == 'f';
	}
	if (optind < argc || (dry && following))
		die("takeover takes --dry-run or --follow, and nothing else");
	return run_takeover(dry, following);
}
