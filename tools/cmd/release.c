// SPDX-License-Identifier: GPL-2.0
/* nmiwatch release: gives the kernel's detector its place back. */
#include "commands.h"
#include "lib/util.h"
#include "takeover/run.h"

static const char usage[] =
	"usage: nmiwatch release [--dry-run]\n\n"
	"Puts back what takeover changed, but for knobs that have been set since.\n"
	"Exits with 1, and changes nothing, if that would hang on a stuck CPU.\n\n"
	"  -n, --dry-run   print what would change, and change nothing\n\n"
	"Examples:\n"
	"  nmiwatch release\n"
	"  systemctl disable --now nmiwatch-takeover   also for later boots\n";

int cmd_release(int argc, char **argv)
{
	static const struct option names[] = {
		{ "dry-run", no_argument, NULL, 'n' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	bool dry = false;

	while (next_option(argc, argv, "nh", names, usage) != -1)
		dry = true;
	if (optind < argc)
		die("release takes --dry-run, and nothing else");
	return run_release(dry);
}
