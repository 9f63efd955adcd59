// SPDX-License-Identifier: GPL-2.0
/* nmiwatch status: who is watched and how, for people, scripts and Prometheus. */
#include "commands.h"
#include "lib/message.h"
#include "status/show.h"

enum { OPT_JSON = OPT_LONG_ONLY, OPT_PROMETHEUS };

static const struct command_option options[] = {
	{ OPT_JSON, 0, "json", NULL, "as one JSON object" },
	{ OPT_PROMETHEUS, OPT_OR, "prometheus", NULL,
	  "as metrics: coverage, incidents, and their causes" },
	{ 'o', 0, NULL, "FILE", "replace FILE with it, in one step" },
	{}
};

static int parse_and_run(int argc, char **argv)
{
	bool json = false, prometheus = false;
	const char *path = NULL;
	int key;

	while ((key = next_option(&cmd_status, argc, argv)) != -1) {
		json |= key == OPT_JSON;
		prometheus |= key == OPT_PROMETHEUS;
		if (key == 'o')
			path = optarg;
	}
	if (optind < argc)
		die("status takes no arguments; see nmiwatch status --help");
	if (json && prometheus)
		die("status takes --json or --prometheus, but not both");
	if (prometheus)
		return status_show(STATUS_PROMETHEUS, path);
	return status_show(json ? STATUS_JSON : STATUS_TEXT, path);
}

const struct command cmd_status = {
	.name = "status",
	.summary = "who is watched, how, and what to do about gaps",
	.description =
		"Shows how each CPU is watched, and what to do where one is not.\n"
		"Exits with 1 if a CPU is stalled, pending or not covered, or the module is not loaded.\n",
	.options = options,
	.epilogue =
		"Examples:\n"
		"  nmiwatch status >/dev/null || echo 'not healthy'\n"
		"  nmiwatch status --json | jq '.cpus[] | select(.reason)'\n"
		"  nmiwatch status --prometheus -o /var/lib/prometheus/node-exporter/nmiwatch.prom\n",
	.run = parse_and_run,
};
