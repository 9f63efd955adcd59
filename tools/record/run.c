// SPDX-License-Identifier: GPL-2.0
/* Polls a recorder until the workload ends, and then writes the files and the table. */
#include "events.h"
#include "lib/message.h"
#include "lib/workload.h"
#include "profile/summary.h"
#include "profile/table.h"
#include "progress.h"
#include "rotation.h"
#include "run.h"
#include "sections/maskers.h"

struct sinks {
	struct recording *recording;
	struct maskers *maskers;
};

static void distribute(void *arg, unsigned int cpu, const struct nmiwatch_sample *sample,
		       const struct frame *frames, size_t depth)
{
	const struct sinks *sinks = arg;

	recording_stream(sinks->recording, cpu, sample, frames, depth);
	maskers_add_sample(sinks->maskers, cpu, sample);
}

/* @maskers is NULL unless a table is to be by those. */
static void poll_into(struct recording *recording, struct maskers *maskers,
		      struct recorder *recorder)
{
	if (maskers)
		recorder_poll_each(recorder, recording_profile(recording), distribute,
				   &(struct sinks) { recording, maskers });
	else
		recording_poll(recording, recorder);
}

/* Returns whether the files were written. @by_masker may be empty. */
static bool write_and_print(struct recording *recording, const struct profile *by_masker)
{
	/* The files come first, in case whoever reads the table has gone. */
	bool done = recording_write(recording);

	format_summary(stdout, recording_profile(recording));
	putchar('\n');
	if (by_masker->samples) {
		puts("By the function that turned interrupts off:");
		format_table(stdout, by_masker);
		puts("\nBy where that time was spent:");
	}
	format_table(stdout, recording_profile(recording));
	recording_free(recording);
	return done;
}

static int record_pulses(const struct record_request *request, struct recorder *recorder,
			 struct rotation *rotation)
{
	struct recording *recording = rotation ? rotation_begin(rotation, recorder) :
						 recording_begin(recorder, request->files);
	struct profile by_masker = {};
	struct maskers *maskers = NULL;
	struct workload workload;
	bool written;
	int status;

	if (request->what.setup_flags & NMIWATCH_SETUP_ENDS) {
		maskers = maskers_open(recorder_names(recorder), recording_profile(recording));
		recorder_on_section(recorder, maskers_add_record, maskers);
	}
	recorder_start(recorder);
	workload_start(&workload, request->command, request->what.seconds);
	workload_wake_on(&workload, recorder_fd(recorder));
	if (!*request->command && !(request->what.seconds > 0))
		note("recording until Ctrl-C%s", request->what.pid ? ", or the process ends" : "");
	while (workload_wait(&workload, recorder_poll_ns(recorder))) {
		poll_into(recording, maskers, recorder);
		progress_show(recording_profile(recording));
		if (rotation)
			recording = rotation_turn(rotation, recorder, recording);
		/* Neither is a reason to cut COMMAND short. */
		if (!*request->command &&
		    (recorder_target_exited(recorder) ||
		     (!rotation && recording_all_failed(recording))))
			break;
	}
	recorder_stop(recorder);
	status = workload_finish(&workload);
	poll_into(recording, maskers, recorder);
	if (maskers)
		by_masker = maskers_close(maskers);
	recorder_resolve_late(recorder, recording_profile(recording));
	progress_clear();
	written = rotation ? rotation_end(rotation, recorder, recording) :
			     write_and_print(recording, &by_masker);
	profile_free(&by_masker);
	return written ? status : EXIT_ERROR;
}

int record_run(const struct record_request *request)
{
	struct rotation rotation = { .patterns = request->files, .seconds = request->every };
	struct recorder *recorder;
	int status;

	if (request->every) {
		rotation_check(&rotation);
		rotation_outlive_readers();
	}
	for (char **file = request->files; *file && !request->every; file++)
		recording_check(*file);
	if (request->events.count)
		return record_events(&request->events, &request->what, request->files,
				     request->command);

	recorder = recorder_open(&request->what);
	status = record_pulses(request, recorder, request->every ? &rotation : NULL);
	fflush(stdout);
	recorder_close(recorder);
	return status;
}
