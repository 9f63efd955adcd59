// SPDX-License-Identifier: GPL-2.0
/* replay SECONDS [FILE]...: has the recorder read that much of a large machine, and times it. */
#include <err.h>
#include <stdio.h>
#include <sys/resource.h>

#include "lib/clock.h"
#include "machine.h"
#include "record/recording.h"

#define HZ 997

static double cpu_seconds(void)
{
	return (double)clock_ns(CLOCK_PROCESS_CPUTIME_ID) / NSEC_PER_SEC;
}

static double readers_seconds(void)
{
	struct rusage usage;

	getrusage(RUSAGE_CHILDREN, &usage);
	return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

/* A figure counts only for whole stacks. */
static void describe(const struct profile *profile)
{
	double real = 0, all = 0, whole = 0;

	for (size_t i = 0; i < profile->nr_stacks; i++) {
		const struct stack *stack = profile->stacks[i];

		real += stack->count * stack->nr_sites;
		all += stack->count * stack->depth;
		whole += strcmp(stack->frames[stack->depth - 1]->name, "_start") ? 0 : stack->count;
	}
	printf("%lu samples of %d CPUs at %d Hz, in %zu stacks and %zu functions\n",
	       profile->samples, MACHINE_CPUS, HZ, profile->nr_stacks, profile->nr_functions);
	printf("%.1f frames each, %.1f with inlined ones; %.2f%% reach the first\n",
	       real / profile->samples, all / profile->samples, 100 * whole / profile->samples);
	if (whole < 0.99 * profile->samples ||
	    profile->samples < 0.99 * MACHINE_CPUS * HZ * profile->duration_ns / NSEC_PER_SEC)
		errx(1, "samples are missing, or not whole");
}

int main(int argc, char **argv)
{
	struct recorder_options options = { .hz = HZ, .unwind = UNWIND_AUTO };
	double polling = 0, longest = 0, ending, rate;
	struct recording *recording;
	struct recorder *recorder;
	struct profile *profile;
	uint64_t bytes = 0;

	if (argc < 2 || atof(argv[1]) <= 0)
		errx(2, "usage: replay SECONDS [FILE]...");
	machine_boot(take_snapshots());
	memset(options.cpus.bits, 0xff, MACHINE_CPUS / 8);
	recorder = recorder_open(&options);
	recording = recording_begin(recorder, argv + 2);
	profile = recording_profile(recording);
	recorder_start(recorder);
	while (profile->duration_ns < atof(argv[1]) * NSEC_PER_SEC) {
		double took;

		bytes += machine_run(recorder_poll_ns(recorder));
		took = -cpu_seconds();
		recording_poll(recording, recorder);
		took += cpu_seconds();
		polling += took;
		longest = took > longest ? took : longest;
	}
	recorder_stop(recorder);
	ending = -cpu_seconds();
	recorder_resolve_late(recorder, profile);
	if (!recording_write(recording))
		return 2;
	ending += cpu_seconds();

	describe(profile);
	rate = profile->samples / (polling + ending + readers_seconds());
	printf("%lu ring bytes each\n", bytes / profile->samples);
	printf("CPU seconds: %.2f to poll, %.2f at most at once; %.2f in debug files; %.2f to write\n",
	       polling, longest, readers_seconds(), ending);
	printf("%.0f samples a second on one core, as of %.0f CPUs\n", rate, rate / HZ);
	recording_free(recording);
	recorder_close(recorder);
	return rate < MACHINE_CPUS * HZ;
}
