// SPDX-License-Identifier: GPL-2.0
/* nmiwatch incidents: what the module has kept, grouped or as it comes. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "commands.h"
#include "incidents/show.h"
#include "lib/util.h"
#include "profile/output.h"

static const char usage[] =
	"usage: nmiwatch incidents [--json] [--follow [--seen FILE]] [--since T] [-o FILE]...\n\n"
	"Shows the latest stalls, storms, hogs and lockups, grouped by their bug.\n\n"
	"  --json      as one JSON object; with --follow, one for each line\n"
	"  --follow    a line for each, now and as they come, until Ctrl-C\n"
	"  --seen FILE with --follow: note in FILE what is shown, and never show it again\n"
	"  --since T   only those that lasted until T: 90s, 10m, 2h or 1d ago,\n"
	"              '2026-01-31 14:00[:00]' in local time, or @SECONDS since 1970\n"
	"  -o FILE     write their profile, as .folded, .svg or .pb.gz\n\n"
	"Examples:\n"
	"  nmiwatch incidents --since 2h      the last two hours\n"
	"  nmiwatch incidents -o stalls.svg   a flame graph of the stalls\n";

static double parse_since(const char *text)
{
	static const char *const formats[] = { "%F %T", "%FT%T", "%F %R", "%FT%R", "%F" };
	static const double unit_seconds[] = { 1, 60, 3600, 86400 };
	static const char units[] = "smhd";
	const char *digits = text + (*text == '@');
	char *end = (char *)digits + strspn(digits, "0123456789.");
	char *parsed;
	double value = strtod(digits, &parsed);

	if (parsed == end && end > digits) {
		const char *unit = *end && !end[1] ? strchr(units, *end) : NULL;

		if (*text == '@' && !*end)
			return value;
		if (*text != '@' && unit)
			return (double)time(NULL) - value * unit_seconds[unit - units];
	}
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		struct tm local = { .tm_isdst = -1 };
		int day;

		end = strptime(text, formats[i], &local);
		day = local.tm_mday;
		value = (double)mktime(&local);
		/* mktime() would take February 30 for a day in March. */
		if (end && !*end && local.tm_mday == day)
			return value;
	}
	die("--since takes a time such as 10m, '2026-01-31 14:00' or @1769868000, not '%s'", text);
}

static void parse_options(struct incidents_request *request, int argc, char **argv)
{
	static const struct option names[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "follow", no_argument, NULL, 'f' },
		{ "since", required_argument, NULL, 's' },
		{ "seen", required_argument, NULL, 'S' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int letter;

	request->outputs = xcalloc(argc, sizeof(*request->outputs));
	while ((letter = next_option(argc, argv, "fo:h", names, usage)) != -1) {
		if (letter == 'j') {
			request->json = true;
		} else if (letter == 'f') {
			request->follow = true;
		} else if (letter == 's') {
			request->since = parse_since(optarg);
		} else if (letter == 'S') {
			request->seen = optarg;
		} else {
			output_check(optarg);
			request->outputs[request->nr_outputs++] = optarg;
		}
	}
	if (optind < argc)
		die("incidents takes no '%s'; to read a saved log, use nmiwatch explain",
		    argv[optind]);
	if (request->seen && !request->follow)
		die("--seen goes with --follow");
}

int cmd_incidents(int argc, char **argv)
{
	struct incidents_request request = {};
	int status;

	parse_options(&request, argc, argv);
	status = incidents_show(&request);
	free(request.outputs);
	return status;
}
