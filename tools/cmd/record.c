// SPDX-License-Identifier: GPL-2.0
/* nmiwatch record: a session's samples, named and added up. */
#include <limits.h>
#include <stdlib.h>

#include "commands.h"
#include "lib/util.h"
#include "perf/parse.h"
#include "record/run.h"

#define MAX_EVERY (366L * 24 * 3600)

enum { OPTION_IRQS_OFF = UCHAR_MAX + 1, OPTION_EVERY, OPTION_COUNTERS };

static const char usage[] =
	"usage: nmiwatch record [-F HZ] [-C CPUS] [-p PID] [-d SECONDS] [--irqs-off]\n"
	"                       [-e EVENTS | --counters EVENTS] [--every SECONDS]\n"
	"                       [-o FILE]... [-- COMMAND]\n\n"
	"Samples kernel and user stacks until COMMAND ends, SECONDS pass or Ctrl-C, and\n"
	"shows the hottest functions.\n\n"
	"  -F HZ            samples a second on each CPU, 1 to 20000 (997)\n"
	"  -C CPUS          only these, such as 0,2-3 (all, also while COMMAND runs)\n"
	"  -p PID           only this process, its threads and its children\n"
	"  -d SECONDS       end after this long; COMMAND then gets SIGTERM\n"
	"  --irqs-off       only the samples that found interrupts off\n"
	"  -e EVENTS        sample on these instead of time, with a profile for each:\n"
	"                   EVENT[/PERIOD], or mem:SYMBOL_OR_ADDRESS[/LEN]:w for writes\n"
	"  --counters A,B   show what up to 4 events counted in each function\n"
	"  -o FILE          also write FILE, in the format of its ending: .svg (flame\n"
	"                   graph), .folded, .pb.gz (pprof) or .data (perf)\n"
	"  --every SECONDS  start new files this often; FILE takes strftime's % codes\n\n"
	"Examples:\n"
	"  nmiwatch record -d 10 -o profile.svg   a flame graph of ten seconds\n"
	"  nmiwatch record --irqs-off -- make     where interrupts are off in a build\n";

static void check_beside_events(const struct record_request *request)
{
	if (request->what.counters.count)
		die("-e and --counters do not go together: counters are read at the pulse, which -e does not use. Name them all in -e.");
	if (request->what.irqs_off)
		die("-e and --irqs-off do not go together: an event's samples do not say whether interrupts were off");
	if (request->every)
		die("-e and --every do not go together: events are recorded in one stretch");
}

static void parse_options(struct record_request *request, int argc, char **argv)
{
	static const struct option names[] = {
		{ "help", no_argument, NULL, 'h' },
		{ "irqs-off", no_argument, NULL, OPTION_IRQS_OFF },
		{ "every", required_argument, NULL, OPTION_EVERY },
		{ "counters", required_argument, NULL, OPTION_COUNTERS },
		{}
	};
	size_t nr_files = 0;
	int letter;

	*request = (struct record_request) { .files = xcalloc(argc, sizeof(char *)) };
	recorder_default_options(&request->what);
	while ((letter = next_option(argc, argv, "+e:o:h" RECORDER_LETTERS, names, usage)) != -1) {
		if (recorder_take_option(&request->what, letter, optarg))
			continue;
		if (letter == 'e')
			events_add(&request->events, optarg);
		else if (letter == OPTION_COUNTERS)
			events_add(&request->what.counters, optarg);
		else if (letter == OPTION_IRQS_OFF)
			request->what.irqs_off = true;
		else if (letter == OPTION_EVERY)
			request->every = parse_whole("--every", optarg, 1, MAX_EVERY);
		else
			request->files[nr_files++] = optarg;
	}
	if (request->events.count)
		check_beside_events(request);
	request->command = argv + optind;
}

int cmd_record(int argc, char **argv)
{
	struct record_request request;
	int status;

	parse_options(&request, argc, argv);
	status = record_run(&request);
	events_free(&request.events);
	events_free(&request.what.counters);
	free(request.files);
	return status;
}
