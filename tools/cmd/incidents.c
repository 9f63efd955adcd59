// SPDX-License-Identifier: GPL-2.0
/* nmiwatch incidents: what the module has kept, grouped or as it comes. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "commands.h"
#include "incidents/show.h"
#include "last/summary.h"
#include "lib/alloc.h"
#include "lib/message.h"
#include "profile/output.h"

enum { OPT_JSON = OPT_LONG_ONLY, OPT_SEEN, OPT_SINCE };

static const struct command_option options[] = {
	{ OPT_JSON, 0, "json", NULL, "as one JSON object; with --follow, one for each line" },
	{ 'f', 0, "follow", NULL, "a line for each, now and as they come, until Ctrl-C" },
	{ OPT_SEEN, 0, "seen", "FILE",
	  "with --follow: note in FILE what is shown, and never show it again" },
	{ OPT_SINCE, 0, "since", "T",
	  "only those that lasted until T: 90s, 10m, 2h or 1d ago,\n"
	  "'2026-01-31 14:00[:00]' in local time, or @SECONDS since 1970" },
	{ 'o', OPT_REPEATS, NULL, "FILE", "write their profile, as " OUTPUT_ENDINGS },
	{}
};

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
	int key;

	request->outputs = xcalloc(argc, sizeof(*request->outputs));
	while ((key = next_option(&cmd_incidents, argc, argv)) != -1) {
		if (key == OPT_JSON) {
			request->json = true;
		} else if (key == 'f') {
			request->follow = true;
		} else if (key == OPT_SINCE) {
			request->since = parse_since(optarg);
		} else if (key == OPT_SEEN) {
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

/* The module's own log began with this boot. */
static void recall_last_boot(void)
{
	struct last_summary last;

	last_summary_read(&last);
	last_summary_print(stdout, &last);
	last_summary_free(&last);
}

static int parse_and_run(int argc, char **argv)
{
	struct incidents_request request = {};
	int status;

	parse_options(&request, argc, argv);
	status = incidents_show(&request);
	if (!request.json && !request.follow)
		recall_last_boot();
	free(request.outputs);
	return status;
}

const struct command cmd_incidents = {
	.name = "incidents",
	.summary = "the latest stalls, lockups and hangs, grouped by their bug",
	.description =
		"Shows the latest stalls, storms, hogs, lockups and hung tasks, grouped by\n"
		"their bug.\n",
	.options = options,
	.epilogue =
		"Examples:\n"
		"  nmiwatch incidents --since 2h      the last two hours\n"
		"  nmiwatch incidents -o stalls.svg   a flame graph of the stalls\n",
	.run = parse_and_run,
};
