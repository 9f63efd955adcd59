// SPDX-License-Identifier: GPL-2.0
/* nmiwatch status: who is watched and how, for people, scripts and Prometheus. */
#include "commands.h"
#include "lib/util.h"
#include "status/show.h"

static const char usage[] =
	"usage: nmiwatch status [--json | --prometheus] [-o FILE]\n\n"
	"Shows how each CPU is watched, and what to do where one is not.\n"
	"Exits with 1 if a CPU is stalled, pending or not covered, or the module is not loaded.\n\n"
	"  --json         as one JSON object\n"
	"  --prometheus   as metrics: coverage, lockups, and a histogram of stalls\n"
	"  -o FILE        replace FILE with it, in one step\n\n"
	"Examples:\n"
	"  nmiwatch status >/dev/null || echo 'not healthy'\n"
	"  nmiwatch status --json | jq '.cpus[] | select(.reason)'\n"
	"  nmiwatch status --prometheus -o /var/lib/prometheus/node-exporter/nmiwatch.prom\n";

int cmd_status(int argc, char **argv)
{
	static const struct option names[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "prometheus", no_argument, NULL, 'p' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	bool json = false, prometheus = false;
	const char *path = NULL;
	int letter;

	while ((letter = next_option(argc, argv, "o:h", names, usage)) != -1) {
		json |= letter == 'j';
		prometheus |= letter == 'p';
		if (letter == 'o')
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
