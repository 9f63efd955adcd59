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

/* Returns whether the files were written. */
static bool write_and_print(struct recording *recording)
{
	/* The files come first, in case whoever reads the table has gone. */
	bool done = recording_write(recording);

	format_summary(stdout, recording_profile(recording));
	putchar('\n');
	format_table(stdout, recording_profile(recording));
	recording_free(recording);
	return done;
}

static int record_pulses(const struct record_request *request, struct recorder *recorder,
			 struct rotation *rotation)
{
	struct recording *recording = rotation ? rotation_begin(rotation, recorder) :
						 recording_begin(recorder, request->files);
	struct workload workload;
	bool written;
	int status;

	recorder_start(recorder);
	workload_start(&workload, request->command, request->what.seconds);
	workload_wake_on(&workload, recorder_fd(recorder));
	if (!*request->command && !(request->what.seconds > 0))
		note("recording until Ctrl-C%s", request->what.pid ? ", or the process ends" : "");
	while (workload_wait(&workload, recorder_poll_ns(recorder))) {
		recording_poll(recording, recorder);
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
	recording_poll(recording, recorder);
	recorder_resolve_late(recorder, recording_profile(recording));
	progress_clear();
	written = rotation ? rotation_end(rotation, recorder, recording) :
			     write_and_print(recording);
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
