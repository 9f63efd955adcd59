// SPDX-License-Identifier: GPL-2.0
/* nmiwatch incidents: what the module has kept, grouped or as it comes. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "commands.h"
#include "incidents/print.h"
#include "incidents/seen.h"
#include "lib/util.h"
#include "module/advice.h"
#include "module/status.h"
#include "profile/output.h"

#define POLL_NS (200 * NSEC_PER_MSEC)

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

struct request {
	bool json, follow;
	double since;
	const char *seen;
	const char **outputs;
	size_t nr_outputs;
	struct profile profile;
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

static void parse_options(struct request *request, int argc, char **argv)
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

static bool is_wanted(const struct request *request, const struct incident *incident)
{
	return !incident->ended ||
	       (double)(incident->time_us + incident->length_us) / 1e6 >= request->since;
}

static void show_groups(struct request *request, const struct incidents *all)
{
	const struct incident **chosen = xcalloc(all->count, sizeof(void *));
	size_t count = 0;

	for (size_t i = 0; i < all->count; i++) {
		if (!is_wanted(request, &all->list[i]))
			continue;
		chosen[count++] = &all->list[i];
		incident_add_to_profile(&request->profile, &all->list[i]);
	}
	incidents_print_groups(all, chosen, count, request->json);
	free(chosen);
}

static const struct incident *find(const struct incidents *all, const struct incident *incident)
{
	for (size_t i = 0; i < all->count; i++) {
		if (all->list[i].id == incident->id && all->list[i].time_us == incident->time_us)
			return &all->list[i];
	}
	return NULL;
}

/* A lockup is shown when it is reported and again when it ends. Returns how many are new. */
static size_t show_news(struct request *request, const struct incidents *before,
			const struct incidents *now)
{
	bool shown = false;
	size_t count = 0;

	for (size_t i = 0; i < now->count; i++) {
		const struct incident *incident = &now->list[i], *old = find(before, incident);

		count += !old;
		if ((old && old->ended == incident->ended) || !is_wanted(request, incident))
			continue;
		incident_print(incident, request->json);
		shown = true;
		if (incident->ended && request->nr_outputs)
			incident_add_to_profile(&request->profile, incident);
	}
	if (shown && request->seen && !fflush(stdout))
		incidents_write_seen(now, request->seen);
	return count;
}

static uint64_t count_ever(const struct incidents *all)
{
	return all->dropped_lockups + all->dropped_stalls + all->count;
}

/* Leaves the last reading in @now. Returns false if the module goes away. */
static bool follow(struct request *request, struct incidents *now)
{
	static const struct timespec pause = { .tv_nsec = POLL_NS };
	struct incidents next = {};
	uint64_t known = count_ever(now);
	bool loaded = true, stop = false;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	if (request->seen)
		incidents_read_seen(&next, request->seen);
	show_news(request, &next, now);
	free(next.list);
	while (!stop && !fflush(stdout)) {
		stop = sigtimedwait(&signals, NULL, &pause) > 0;
		loaded = incidents_read(&next);
		if (!loaded)
			break;
		known += show_news(request, now, &next);
		if (count_ever(&next) > known) {
			note("%" PRIu64 " incidents came and went between two looks",
			     count_ever(&next) - known);
			known = count_ever(&next);
		}
		incidents_free(now);
		*now = next;
	}
	for (size_t i = 0; i < now->count; i++) {
		if (!now->list[i].ended)
			incident_add_to_profile(&request->profile, &now->list[i]);
	}
	return loaded;
}

int cmd_incidents(int argc, char **argv)
{
	struct request request = {};
	int status = EXIT_FINE;
	struct incidents all;

	parse_options(&request, argc, argv);
	need_watchdog();
	if (!incidents_read(&all))
		die("the module is not loaded. %s", load_advice());
	if (!request.follow) {
		show_groups(&request, &all);
	} else if (!follow(&request, &all)) {
		note("the module has been unloaded");
		status = EXIT_ERROR;
	}

	profile_finish(&request.profile);
	for (size_t i = 0; i < request.nr_outputs; i++) {
		if (!output_write(request.outputs[i], &request.profile))
			status = EXIT_ERROR;
	}
	profile_free(&request.profile);
	incidents_free(&all);
	free(request.outputs);
	return status;
}
