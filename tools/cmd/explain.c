// SPDX-License-Identifier: GPL-2.0
/* nmiwatch explain: a saved log in, the cause out. explain/pipeline.h maps its parts. */
#include <unistd.h>

#include "commands.h"
#include "explain/logs.h"
#include "lib/message.h"

enum { OPT_JSON = OPT_LONG_ONLY, OPT_VMLINUX, OPT_MODULE };

static const struct command_option options[] = {
	{ OPT_JSON, 0, "json", NULL, "print JSON" },
	{ OPT_VMLINUX, 0, "vmlinux", "FILE",
	  "the kernel with its debug information, for source lines" },
	{ OPT_MODULE, OPT_REPEATS, "module", "FILE",
	  "the same for a module: NAME.ko or NAME.ko.debug" },
	{}
};

static int parse_and_run(int argc, char **argv)
{
	struct printer printer = { .to = stdout };
	int key;

	while ((key = next_option(&cmd_explain, argc, argv)) != -1) {
		if (key == OPT_JSON)
			printer.json = true;
		else
			debuginfo_add(&printer.debuginfo, optarg, key == OPT_MODULE);
	}
	if (optind == argc && isatty(STDIN_FILENO))
		die("name a log, or pipe one in: dmesg | nmiwatch explain");
	explain_logs(argv + optind, &printer);
	debuginfo_free(&printer.debuginfo);

	if (printer.debuginfo.mismatch)
		return EXIT_ERROR;
	return printer.count ? EXIT_FINE : EXIT_FINDING;
}

const struct command cmd_explain = {
	.name = "explain",
	.summary = "a saved log in, the cause out",
	.operands = "[FILE]...",
	.description =
		"Reads kernel logs, or standard input, and says for each lockup, stall or hung\n"
		"task what happened, who waits, the likely culprit, and what to try next.\n",
	.options = options,
	.epilogue =
		"Exits with 1 if the logs have no incident.\n\n"
		"Examples:\n"
		"  journalctl -k -b -1 | nmiwatch explain   the boot before this one\n"
		"  nmiwatch explain --json logs/*.log       many machines' logs, for a script\n",
	.run = parse_and_run,
};
