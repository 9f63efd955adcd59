// SPDX-License-Identifier: GPL-2.0
/* nmiwatch why: who waits for whom right now. */
#include <limits.h>
#include <stdlib.h>

#include "commands.h"
#include "lib/alloc.h"
#include "lib/message.h"
#include "lib/number.h"
#include "why/ask.h"
#include "why/print.h"

enum { OPT_JSON = OPT_LONG_ONLY };

static const struct command_option options[] = {
	{ OPT_JSON, 0, "json", NULL, "as one JSON object, with an incident for each task" },
	{}
};

static int parse_and_run(int argc, char **argv)
{
	pid_t *pids = xcalloc(argc, sizeof(*pids));
	struct incidents answer;
	bool json = false, stuck;
	size_t count = 0;

	while (next_option(&cmd_why, argc, argv) != -1)
		json = true;
	for (int i = optind; i < argc; i++)
		pids[count++] = (pid_t)parse_whole("PID", argv[i], 1, INT_MAX);
	why_ask(&answer, pids, count);
	stuck = why_print(&answer, json);
	incidents_free(&answer);
	free(pids);
	return stuck ? EXIT_FINDING : EXIT_FINE;
}

const struct command cmd_why = {
	.name = "why",
	.summary = "who waits for whom right now, with the cause on top",
	.operands = "[PID]...",
	.description =
		"Follows each blocked task and stuck CPU, or each PID, to the cause of its wait,\n"
		"and prints a tree for each cause. It needs root, and loads the module if it must.\n",
	.options = options,
	.epilogue =
		"Exits with 1 if a task is blocked or a CPU is stuck.\n\n"
		"Examples:\n"
		"  nmiwatch why                   everything that is stuck\n"
		"  nmiwatch why $(pidof umount)   what does this process wait for?\n",
	.run = parse_and_run,
};
