// SPDX-License-Identifier: GPL-2.0
/*
 * Ends a recording and begins the next, for record --every.
 *
 * The main thread samples. Once a recording that has ended has all its names, it hands that to a
 * new thread, which runs write_out() and nothing else, and touches only that recording and
 * rotation->failed. There is one such thread at most. pthread_create() and the join order the
 * hand-overs, so there is no lock.
 */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/message.h"
#include "profile/summary.h"
#include "rotation.h"

#define CHECKED_TURNS 100

static char *expand(const char *pattern, const struct tm *time)
{
	char path[PATH_MAX];

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
	if (!strftime(path, sizeof(path), pattern, time))
		die("'%s' gives no file name, or one that is too long", pattern);
#pragma GCC diagnostic pop
	return xstrdup(path);
}

static void check_names_differ(const char *pattern, long seconds)
{
	time_t when = time(NULL);
	char *last = NULL;
	struct tm fields;

	for (int i = 0; i < CHECKED_TURNS; i++, when += seconds) {
		char *name = expand(pattern, gmtime_r(&when, &fields));

		if (last && !strcmp(name, last))
			die("with --every %ld, files named '%s' would replace each other. Put the time in the name, as in prof-%%Y%%m%%d-%%H%%M%%S.pb.gz",
			    seconds, pattern);
		free(last);
		last = name;
	}
	free(last);
}

static void do_nothing(int signal)
{
}

/* Not SIG_IGN, which COMMAND would inherit. */
void rotation_outlive_readers(void)
{
	if (signal(SIGPIPE, do_nothing) == SIG_IGN)
		signal(SIGPIPE, SIG_IGN);
}

void rotation_check(const struct rotation *rotation)
{
	time_t now = time(NULL);
	struct tm fields;

	if (!*rotation->patterns)
		die("--every needs a file to write: add -o 'prof-%%Y%%m%%d-%%H%%M%%S.pb.gz'");
	for (char *const *pattern = rotation->patterns; *pattern; pattern++) {
		char *path = expand(*pattern, localtime_r(&now, &fields));

		recording_check(path);
		check_names_differ(*pattern, rotation->seconds);
		free(path);
	}
}

/*
 * Names go by the plan rather than by the moment, so that no two are alike, unless
 * the clock has been set or turns were missed.
 */
static void plan_next(struct rotation *rotation)
{
	uint64_t now_ns = monotonic_ns(), step_ns = rotation->seconds * NSEC_PER_SEC;
	time_t now = time(NULL);

	rotation->due_ns += step_ns;
	rotation->named_at += rotation->seconds;
	if (rotation->due_ns <= now_ns || labs(now - rotation->named_at) > 2) {
		rotation->due_ns = now_ns + step_ns;
		rotation->named_at = now;
	}
}

struct recording *rotation_begin(struct rotation *rotation, const struct recorder *recorder)
{
	struct recording *recording;
	size_t count = 0;
	struct tm fields;
	char **paths;

	plan_next(rotation);
	while (rotation->patterns[count])
		count++;
	paths = xcalloc(count + 1, sizeof(*paths));
	for (size_t i = 0; i < count; i++)
		paths[i] = expand(rotation->patterns[i], localtime_r(&rotation->named_at, &fields));
	recording = recording_begin(recorder, paths);
	while (count)
		free(paths[--count]);
	free(paths);
	return recording;
}

static void *write_out(void *arg)
{
	struct rotation *rotation = arg;
	const struct profile *profile = recording_profile(rotation->written);
	time_t start = (time_t)(profile->start_ns / NSEC_PER_SEC);
	struct tm fields;
	char text[32], *summary;

	rotation->failed |= !recording_write(rotation->written);
	strftime(text, sizeof(text), "%F %T", localtime_r(&start, &fields));
	summary = profile_summary(profile);
	/* The files are what counts: that nobody reads these lines any more is no error. */
	if (dprintf(STDOUT_FILENO, "%s, %s\n", text, summary) < 0 && errno != EPIPE) {
		note("cannot write to standard output: %m");
		rotation->failed = true;
	}
	free(summary);
	recording_free(rotation->written);
	return NULL;
}

static void start_writer(struct rotation *rotation, struct recorder *recorder)
{
	if (!rotation->ended || !recorder_can_resolve(recorder, recording_profile(rotation->ended)))
		return;
	recorder_resolve_late(recorder, recording_profile(rotation->ended));
	rotation->written = rotation->ended;
	rotation->ended = NULL;
	if (pthread_create(&rotation->writer, NULL, write_out, rotation)) {
		write_out(rotation);
		rotation->written = NULL;
	}
}

struct recording *rotation_turn(struct rotation *rotation, struct recorder *recorder,
				struct recording *recording)
{
	/* Behind a slow disk, or a large debug file, the present recording gets longer. */
	if (monotonic_ns() >= rotation->due_ns && !rotation->ended &&
	    !(rotation->written && pthread_tryjoin_np(rotation->writer, NULL))) {
		rotation->written = NULL;
		rotation->ended = recording;
		recording = rotation_begin(rotation, recorder);
	}
	start_writer(rotation, recorder);
	return recording;
}

bool rotation_end(struct rotation *rotation, struct recorder *recorder,
		  struct recording *recording)
{
	if (rotation->written)
		pthread_join(rotation->writer, NULL);
	if (rotation->ended) {
		recorder_resolve_late(recorder, recording_profile(rotation->ended));
		rotation->written = rotation->ended;
		write_out(rotation);
	}
	rotation->written = recording;
	write_out(rotation);
	return !rotation->failed;
}
