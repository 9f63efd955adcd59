// SPDX-License-Identifier: GPL-2.0
/* Gives each sample to perf.data as it comes, and writes the other files at the end. */
#include <inttypes.h>
#include <stdlib.h>

#include "lib/alloc.h"
#include "lib/atomic_file.h"
#include "lib/message.h"
#include "lib/text.h"
#include "perf_data.h"
#include "profile/output.h"
#include "recording.h"

/**
 * struct target - one file
 * @path: its name
 * @streamed: it is perf.data, and not made from the profile
 * @data: if so; NULL if it could not be begun
 */
struct target {
	char *path;
	bool streamed;
	struct perf_data *data;
};

struct recording {
	struct profile profile;
	struct target *targets;
	size_t count;
	bool streams;
};

void recording_check(const char *path)
{
	if (!ends_with(path, PERF_DATA_ENDING) && !output_has_format(path))
		die("cannot tell the format of '%s': the name must end in %s, %s", path,
		    PERF_DATA_ENDING, OUTPUT_ENDINGS);
	atomic_file_check(path);
}

struct recording *recording_begin(const struct recorder *recorder, char *const *paths)
{
	struct recording *recording = xcalloc(1, sizeof(*recording));

	recording->profile.wants_lines = output_has_lines(paths);
	for (; *paths; paths++) {
		struct target target = { .path = xstrdup(*paths) };

		target.streamed = ends_with(target.path, PERF_DATA_ENDING);
		if (target.streamed)
			target.data = perf_data_open(target.path);
		recording->streams |= target.streamed;
		if (target.data)
			recorder_each_kernel_region(recorder, perf_data_add_kernel_region,
						    target.data);
		recording->targets = grow(recording->targets, recording->count, sizeof(target));
		recording->targets[recording->count++] = target;
	}
	return recording;
}

void recording_stream(void *arg, unsigned int cpu, const struct nmiwatch_sample *sample,
		      const struct frame *frames, size_t depth)
{
	const struct recording *recording = arg;

	for (size_t i = 0; i < recording->count; i++) {
		if (recording->targets[i].data)
			perf_data_add_sample(recording->targets[i].data, cpu, sample, frames,
					     depth);
	}
}

void recording_poll(struct recording *recording, struct recorder *recorder)
{
	recorder_poll_each(recorder, &recording->profile,
			   recording->streams ? recording_stream : NULL, recording);
}

struct profile *recording_profile(struct recording *recording)
{
	return &recording->profile;
}

bool recording_all_failed(const struct recording *recording)
{
	for (size_t i = 0; i < recording->count; i++) {
		const struct target *target = &recording->targets[i];

		if (!target->streamed || (target->data && !perf_data_failed(target->data)))
			return false;
	}
	return recording->count;
}

bool recording_write(struct recording *recording)
{
	struct profile *profile = &recording->profile;
	bool done = true;

	profile_finish(profile);
	if (profile->lost)
		note("%" PRIu64 " samples were lost, because this command was kept from reading them in time. %s, or give it more CPU time.",
		     profile->lost, profile_is_of_event(profile) ? "Sample less often" : "Lower -F");
	if (profile->overflowed)
		note("the profile reached its cap of %u MiB, so stacks that were new after that count as %s. Use --every, or a lower max_stack.",
		     PROFILE_MAX_BYTES >> 20, PROFILE_FULL);
	/* These go first: one that has filled the disk makes room for the others. */
	for (size_t i = 0; i < recording->count; i++) {
		struct target *target = &recording->targets[i];

		if (target->streamed)
			done &= target->data && perf_data_commit(target->data, profile);
	}
	for (size_t i = 0; i < recording->count; i++) {
		if (!recording->targets[i].streamed)
			done &= output_write(recording->targets[i].path, profile);
	}
	return done;
}

void recording_free(struct recording *recording)
{
	for (size_t i = 0; i < recording->count; i++)
		free(recording->targets[i].path);
	free(recording->targets);
	profile_free(&recording->profile);
	free(recording);
}
