// SPDX-License-Identifier: GPL-2.0
/* nmiwatch record: a session's samples, named and added up. */
#include <limits.h>
#include <stdlib.h>

#include "commands.h"
#include "lib/util.h"
#include "lib/workload.h"
#include "profile/format.h"
#include "record/events.h"
#include "record/progress.h"
#include "record/rotation.h"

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

struct options {
	struct recorder_options what;
	struct events events;
	long every;
	char **files;
	char **command;
};

static void check_beside_events(const struct options *options)
{
	if (options->what.counters.count)
		die("-e and --counters do not go together: counters are read at the pulse, which -e does not use. Name them all in -e.");
	if (options->what.irqs_off)
		die("-e and --irqs-off do not go together: an event's samples do not say whether interrupts were off");
	if (options->every)
		die("-e and --every do not go together: events are recorded in one stretch");
}

static void parse_options(struct options *options, int argc, char **argv)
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

	*options = (struct options) { .files = xcalloc(argc, sizeof(char *)) };
	recorder_default_options(&options->what);
	while ((letter = next_option(argc, argv, "+e:o:h" RECORDER_LETTERS, names, usage)) != -1) {
		if (recorder_take_option(&options->what, letter, optarg))
			continue;
		if (letter == 'e')
			events_add(&options->events, optarg);
		else if (letter == OPTION_COUNTERS)
			events_add(&options->what.counters, optarg);
		else if (letter == OPTION_IRQS_OFF)
			options->what.irqs_off = true;
		else if (letter == OPTION_EVERY)
			options->every = parse_whole("--every", optarg, 1, MAX_EVERY);
		else
			options->files[nr_files++] = optarg;
	}
	if (options->events.count)
		check_beside_events(options);
	options->command = argv + optind;
}

/* Returns whether the files were written. */
static bool conclude(struct recording *recording)
{
	/* The files come first, in case whoever reads the table has gone. */
	bool done = recording_write(recording);

	format_summary(stdout, recording_profile(recording));
	putchar('\n');
	format_table(stdout, recording_profile(recording));
	recording_free(recording);
	return done;
}

static int record(const struct options *options, struct recorder *recorder,
		  struct rotation *rotation)
{
	struct recording *recording = rotation ? rotation_begin(rotation, recorder) :
						 recording_begin(recorder, options->files);
	struct workload workload;
	int status;

	recorder_start(recorder);
	workload_start(&workload, options->command, options->what.seconds);
	workload_wake_on(&workload, recorder_fd(recorder));
	if (!*options->command && !(options->what.seconds > 0))
		note("recording until Ctrl-C%s", options->what.pid ? ", or the process ends" : "");
	while (workload_wait(&workload, recorder_poll_ns(recorder))) {
		recording_poll(recording, recorder);
		progress_show(recording_profile(recording));
		if (rotation)
			recording = rotation_turn(rotation, recorder, recording);
		/* Neither is a reason to cut COMMAND short. */
		if (!*options->command &&
		    (recorder_is_deserted(recorder) ||
		     (!rotation && recording_is_futile(recording))))
			break;
	}
	recorder_stop(recorder);
	status = workload_finish(&workload);
	recording_poll(recording, recorder);
	recorder_settle(recorder, recording_profile(recording));
	progress_clear();
	return (rotation ? rotation_end(rotation, recording) : conclude(recording)) ? status :
										      EXIT_ERROR;
}

int cmd_record(int argc, char **argv)
{
	struct recorder *recorder;
	struct rotation rotation;
	struct options options;
	int status;

	parse_options(&options, argc, argv);
	rotation = (struct rotation) { .patterns = options.files, .seconds = options.every };
	if (options.every)
		rotation_check(&rotation);
	for (char **file = options.files; *file && !options.every; file++)
		recording_check(*file);

	if (options.events.count) {
		status = record_events(&options.events, &options.what, options.files,
				       options.command);
	} else {
		recorder = recorder_open(&options.what);
		status = record(&options, recorder, options.every ? &rotation : NULL);
		fflush(stdout);
		recorder_close(recorder);
	}
	events_free(&options.events);
	events_free(&options.what.counters);
	free(options.files);
	return status;
}
