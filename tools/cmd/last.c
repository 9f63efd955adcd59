// SPDX-License-Identifier: GPL-2.0
/* nmiwatch last: how the previous boot ended, and why. */
#include "commands.h"
#include "last/run.h"
#include "lib/message.h"

enum { OPT_JSON = OPT_LONG_ONLY, OPT_SAVE };

static const struct command_option options[] = {
	{ OPT_JSON, 0, "json", NULL, "as one JSON object, with each CPU's last stacks" },
	{ OPT_SAVE, 0, "save", NULL, "also keep it in /var/lib/nmiwatch, once for each boot" },
	{}
};

static int parse_and_run(int argc, char **argv)
{
	bool json = false, save = false;
	int key;

	while ((key = next_option(&cmd_last, argc, argv)) != -1) {
		json |= key == OPT_JSON;
		save |= key == OPT_SAVE;
	}
	if (optind < argc)
		die("last takes no '%s'; to read a saved log, use nmiwatch explain", argv[optind]);
	return last_run(json, save);
}

const struct command cmd_last = {
	.name = "last",
	.summary = "how the previous boot ended, and why",
	.description =
		"Says how the previous boot ended, and what was stuck at the time. It reads the\n"
		"flight recorder, pstore, kdump's log and the journal, and needs root.\n",
	.options = options,
	.epilogue =
		"Exits with 1 unless that boot is known to have been shut down.\n\n"
		"Examples:\n"
		"  nmiwatch last                           why did this machine reboot?\n"
		"  nmiwatch last --json | jq .signature    the name of the bug, for a script\n",
	.run = parse_and_run,
};
