// SPDX-License-Identifier: GPL-2.0
/* nmiwatch explain: a saved log in, the cause out. explain/pipeline.h maps its parts. */
#include <unistd.h>

#include "commands.h"
#include "explain/logs.h"
#include "lib/util.h"

static const char usage[] =
	"usage: nmiwatch explain [--json] [--vmlinux FILE] [--module FILE]... [FILE]...\n\n"
	"Reads kernel logs, or standard input, and says for each lockup or stall what\n"
	"happened, which CPUs are victims, the likely culprit, and what to try next.\n\n"
	"  --json           print JSON\n"
	"  --vmlinux FILE   the kernel with its debug information, for source lines\n"
	"  --module FILE    the same for a module: NAME.ko or NAME.ko.debug\n\n"
	"Exits with 1 if the logs have no incident.\n\n"
	"Examples:\n"
	"  journalctl -k -b -1 | nmiwatch explain   the boot before this one\n"
	"  nmiwatch explain --json logs/*.log       many machines' logs, for a script\n";

int cmd_explain(int argc, char **argv)
{
	static const struct option names[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "vmlinux", required_argument, NULL, 'k' },
		{ "module", required_argument, NULL, 'm' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct printer printer = { .to = stdout };
	int letter;

	while ((letter = next_option(argc, argv, "h", names, usage)) != -1) {
		if (letter == 'j')
			printer.json = true;
		else
			debuginfo_add(&printer.debuginfo, optarg, letter == 'm');
	}
	if (optind == argc && isatty(STDIN_FILENO))
		die("name a log, or pipe one in: dmesg | nmiwatch explain");
	explain_logs(argv + optind, &printer);
	debuginfo_free(&printer.debuginfo);

	if (printer.debuginfo.mismatch)
		return EXIT_ERROR;
	return printer.count ? EXIT_FINE : EXIT_FINDING;
}
