// SPDX-License-Identifier: GPL-2.0
/*
 * Runs record -e: perf samples the events, and a recorder names the samples.
 *
 * The recorder's session is never started: it is there for the names of modules that come.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "event_sampler.h"
#include "events.h"
#include "lib/alloc.h"
#include "lib/atomic_file.h"
#include "lib/clock.h"
#include "lib/message.h"
#include "lib/rlimits.h"
#include "lib/text.h"
#include "lib/workload.h"
#include "module/load.h"
#include "perf/rate_limit.h"
#include "profile/output.h"
#include "profile/pprof.h"
#include "profile/summary.h"
#include "profile/table.h"
#include "progress.h"
#include "recording.h"
#include "symbols/names.h"

/* @paths and @recordings have an entry for each event. */
struct run {
	const struct events *events;
	char ***paths;
	struct recording **recordings;
	struct recorder *recorder;
	struct event_sampler *sampler;
	uint64_t start_ns, real_start_ns;
};

/* p.svg becomes p.EVENT.svg, with a dash for each run of what has no place in a file's name. */
static char *path_for(const char *path, const struct event *event)
{
	char *word = xstrdup(event->name), *to = word, *result;
	const char *ending = strrchr(path, '.');

	for (const char *at = event->name; *at; at++) {
		if (isalnum(*at) || *at == '_')
			*to++ = *at;
		else if (to > word && to[-1] != '-')
			*to++ = '-';
	}
	to[to > word && to[-1] == '-' ? -1 : 0] = '\0';
	result = xasprintf("%.*s.%s%s", (int)(ending - path), path, word, ending);
	free(word);
	return result;
}

/* Those of @files that are an event's own. A pprof file is for all the events. */
static char **paths_of(const struct run *run, size_t event, char *const *files)
{
	const struct event *list = run->events->list;
	char **paths = NULL;
	size_t count = 0;

	for (; *files; files++) {
		char *path;

		if (ends_with(*files, PPROF_ENDING))
			continue;
		path = run->events->count > 1 ? path_for(*files, &list[event]) : xstrdup(*files);
		recording_check(path);
		for (size_t i = 0; i < event && run->paths[i][count]; i++) {
			if (!strcmp(run->paths[i][count], path))
				die("the events '%s' and '%s' would both go to '%s'", list[i].name,
				    list[event].name, path);
		}
		paths = grow(paths, count, sizeof(*paths));
		paths[count++] = path;
	}
	paths = grow(paths, count, sizeof(*paths));
	paths[count] = NULL;
	return paths;
}

static struct profile *profile_of(const struct run *run, size_t event)
{
	return recording_profile(run->recordings[event]);
}

static void add_sample(void *arg, size_t event, unsigned int cpu, struct nmiwatch_sample *sample,
		       const struct stack_copy *copy)
{
	const struct run *run = arg;
	struct names *names = recorder_names(run->recorder);
	struct profile *profile = profile_of(run, event);
	static const struct site *sites[MAX_DEPTH];
	static struct frame frames[MAX_DEPTH];
	struct stack stack = {
		.context = sample->context,
		.sites = sites,
		.weight_ns = sample->weight_ns,
		.deltas = { sample->weight_ns },
	};

	if (!names_advance(names, sample)) {
		profile->left_out++;
		return;
	}
	names_fill_comm(names, sample);
	memcpy(stack.comm, sample->comm, sizeof(stack.comm));
	stack_set_frames(&stack, frames, names_of_sample(names, profile, sample, copy, frames));
	profile_add_stack(profile, &stack, 1);
	recording_stream(run->recordings[event], cpu, sample, frames, stack.nr_sites);
}

static void poll_until(struct run *run, uint64_t until_ns)
{
	struct names *names = recorder_names(run->recorder);

	names_begin_batch(names, until_ns);
	event_sampler_drain(run->sampler, until_ns, add_sample, run);
	names_end_batch(names, until_ns);
	for (size_t i = 0; i < run->events->count; i++) {
		struct profile *profile = profile_of(run, i);

		names_settle(names, profile);
		profile->counters = (struct events) { 1, &run->events->list[i] };
		profile->sampling = event_sampler_totals(run->sampler, i);
		profile->start_ns = run->real_start_ns;
		profile->duration_ns = until_ns - run->start_ns;
		profile->lost = profile->sampling.lost;
		profile->taken = profile->samples + profile->left_out + profile->lost;
	}
}

/* Returns COMMAND's status. */
static int sample(struct run *run, char **command, double seconds, bool follows)
{
	unsigned long rate_limit = rate_limit_read();
	struct workload workload;
	uint64_t end_ns;
	int status;

	run->start_ns = monotonic_ns();
	run->real_start_ns = clock_ns(CLOCK_REALTIME);
	event_sampler_start(run->sampler);
	workload_start(&workload, command, seconds);
	workload_wake_on(&workload, recorder_fd(run->recorder));
	if (!*command && !(seconds > 0))
		note("recording until Ctrl-C%s", follows ? ", or the process ends" : "");
	while (workload_wait(&workload, EVENT_POLL_NS)) {
		poll_until(run, monotonic_ns());
		progress_show(profile_of(run, 0));
		if (!*command && recorder_target_exited(run->recorder))
			break;
	}
	event_sampler_stop(run->sampler);
	end_ns = monotonic_ns();
	status = workload_finish(&workload);
	poll_until(run, end_ns);
	progress_clear();
	rate_limit_restore(run->events, rate_limit);
	return status;
}

static bool write_pprof(const struct run *run, const char *path)
{
	const struct profile **profiles;
	struct atomic_file out;

	if (!atomic_file_open(&out, path, 0666))
		return false;
	profiles = xcalloc(run->events->count, sizeof(void *));
	for (size_t i = 0; i < run->events->count; i++)
		profiles[i] = profile_of(run, i);
	format_pprof_several(out.file, profiles, run->events->count);
	free(profiles);
	return atomic_file_commit(&out);
}

/* Returns whether the files were written. They come first, in case the tables' reader has gone. */
static bool conclude(const struct run *run, char *const *files)
{
	bool done = true;

	for (size_t i = 0; i < run->events->count; i++) {
		recorder_resolve_late(run->recorder, profile_of(run, i));
		done &= recording_write(run->recordings[i]);
	}
	for (; *files; files++) {
		if (ends_with(*files, PPROF_ENDING))
			done &= write_pprof(run, *files);
	}
	for (size_t i = 0; i < run->events->count; i++) {
		if (i)
			putchar('\n');
		format_summary(stdout, profile_of(run, i));
		putchar('\n');
		format_table(stdout, profile_of(run, i));
	}
	fflush(stdout);
	return done;
}

int record_events(const struct events *events, const struct recorder_options *what,
		  char *const *files, char **command)
{
	struct run run = {
		.events = events,
		.paths = xcalloc(events->count, sizeof(void *)),
		.recordings = xcalloc(events->count, sizeof(void *)),
	};
	int status;

	for (size_t i = 0; i < events->count; i++)
		run.paths[i] = paths_of(&run, i, files);
	rlimits_set();
	/*
	 * A session shows up a stuck CPU that is not watched, so it comes first. But a bad event
	 * is no reason to load the module, which would wait for that CPU anyway.
	 */
	if (module_instance())
		run.recorder = recorder_open(what);
	run.sampler = event_sampler_open(events, &what->cpus, what->hz,
					 what->unwind == UNWIND_EH_FRAME);
	run.recorder = run.recorder ?: recorder_open(what);
	names_follow_comms(recorder_names(run.recorder));
	for (size_t i = 0; i < events->count; i++) {
		run.recordings[i] = recording_begin(run.recorder, run.paths[i]);
		profile_of(&run, i)->wants_lines = output_has_lines(files);
	}

	status = sample(&run, command, what->seconds, what->pid);
	if (!conclude(&run, files))
		status = EXIT_ERROR;

	event_sampler_close(run.sampler);
	recorder_close(run.recorder);
	for (size_t i = 0; i < events->count; i++) {
		recording_free(run.recordings[i]);
		for (char **path = run.paths[i]; *path; path++)
			free(*path);
		free(run.paths[i]);
	}
	free(run.recordings);
	free(run.paths);
	return status;
}
