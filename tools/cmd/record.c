// SPDX-License-Identifier: GPL-2.0
/* nmiwatch record: a session's samples, named and added up. */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "lib/alloc.h"
#include "lib/message.h"
#include "lib/number.h"
#include "perf/parse.h"
#include "record/run.h"

#define MAX_EVERY (366L * 24 * 3600)

enum { OPT_IRQS_OFF = OPT_LONG_ONLY, OPT_UNWIND, OPT_COUNTERS, OPT_EVERY };

static const struct command_option options[] = {
	{ 'F', 0, NULL, "HZ", "samples a second on each CPU, 1 to 20000 (997)" },
	{ 'C', 0, NULL, "CPUS", "only these, such as 0,2-3 (all, also while COMMAND runs)" },
	{ 'p', 0, NULL, "PID", "only this process, its threads and its children" },
	{ 'd', 0, NULL, "SECONDS", "end after this long; COMMAND then gets SIGTERM" },
	{ OPT_IRQS_OFF, 0, "irqs-off", NULL, "only the samples that found interrupts off" },
	{ OPT_UNWIND, 0, "unwind", "METHOD",
	  "find user stacks by fp (frame pointers) or eh_frame (a copy of\n"
	  "the stack); auto copies only where it has to (auto)" },
	{ 'e', 0, NULL, "EVENTS",
	  "sample on these instead of time, with a profile for each:\n"
	  "EVENT[/PERIOD], or mem:SYMBOL_OR_ADDRESS[/LEN]:w for writes" },
	{ OPT_COUNTERS, OPT_OR, "counters", "EVENTS",
	  "show what up to 4 events counted in each function" },
	{ OPT_EVERY, 0, "every", "SECONDS",
	  "start new files this often; FILE takes strftime's % codes" },
	{ 'o', OPT_REPEATS, NULL, "FILE",
	  "also write FILE, in the format of its ending: .svg (flame\n"
	  "graph), .folded, .pb.gz (pprof) or .data (perf)" },
	{}
};

static enum unwind_method parse_method(const char *text)
{
	static const char *const names[] = {
		[UNWIND_AUTO] = "auto", [UNWIND_FP] = "fp", [UNWIND_EH_FRAME] = "eh_frame",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(text, names[i]))
			return i;
	}
	die("--unwind takes auto, fp or eh_frame, not '%s'", text);
}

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
	size_t nr_files = 0;
	int key;

	*request = (struct record_request) { .files = xcalloc(argc, sizeof(char *)) };
	recorder_default_options(&request->what);
	while ((key = next_option(&cmd_record, argc, argv)) != -1) {
		if (recorder_take_option(&request->what, key, optarg))
			continue;
		if (key == 'e')
			events_add(&request->events, optarg);
		else if (key == OPT_COUNTERS)
			events_add(&request->what.counters, optarg);
		else if (key == OPT_IRQS_OFF)
			request->what.irqs_off = true;
		else if (key == OPT_UNWIND)
			request->what.unwind = parse_method(optarg);
		else if (key == OPT_EVERY)
			request->every = parse_whole("--every", optarg, 1, MAX_EVERY);
		else
			request->files[nr_files++] = optarg;
	}
	if (request->events.count)
		check_beside_events(request);
	/* perf copies a stack whole, for every process, and an event can come at any rate. */
	if (request->events.count && request->what.unwind == UNWIND_AUTO)
		request->what.unwind = UNWIND_FP;
	/* With --every there is no table. */
	if (request->what.irqs_off && !request->every)
		request->what.setup_flags = NMIWATCH_SETUP_ENDS;
	request->command = argv + optind;
}

static int parse_and_run(int argc, char **argv)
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

const struct command cmd_record = {
	.name = "record",
	.summary = "profile the kernel, also where interrupts are off",
	.operands = COMMAND_OPERANDS,
	.description =
		"Samples kernel and user stacks until COMMAND ends, SECONDS pass or Ctrl-C, and\n"
		"shows the hottest functions.\n",
	.options = options,
	.epilogue =
		"Examples:\n"
		"  nmiwatch record -d 10 -o profile.svg   a flame graph of ten seconds\n"
		"  nmiwatch record --irqs-off -- make     where interrupts are off in a build\n",
	.run = parse_and_run,
};
