// SPDX-License-Identifier: GPL-2.0
/* Hunts until the workload ends, and then says what was found and what could not have been. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "hunt.h"
#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/workload.h"
#include "module/stuck_cpus.h"
#include "print.h"
#include "run.h"
#include "trial.h"

/* With that, a gap between NMIs that is too short to tell from none is too short to be listed. */
#define PULSES_PER_MIN	GAP_PERIODS
#define MIN_HZ		300

static void add_note(struct findings *findings, char *text)
{
	findings->notes[findings->nr_notes++] = text;
}

/* NULL if it is empty. */
static char *cpus_text(const struct cpulist *cpus)
{
	static const struct cpulist none;
	char *text = NULL;
	size_t bytes;
	FILE *to;

	if (!memcmp(cpus, &none, sizeof(none)))
		return NULL;
	to = open_memstream(&text, &bytes);
	if (!to)
		die("out of memory");
	cpulist_print(to, cpus);
	fclose(to);
	return text;
}

static void note_unseen(struct findings *findings, const struct cpulist *unseen)
{
	char *cpus = cpus_text(unseen);

	if (cpus)
		add_note(findings, xasprintf("no regular NMI reaches cpu %s. There a section is seen only as it ends, and goes by the function that turns interrupts on. An interrupt's handler cannot be named, and a hypervisor's time may be counted. nmiwatch status says why.",
					     cpus));
	free(cpus);
}

/* Those that are stuck, and in no section that was seen. */
static void note_stuck(struct findings *findings, const struct cpulist *listed,
		       const struct cpulist *seen)
{
	struct cpulist stuck = stuck_cpus_after_wait();
	char *cpus;

	for (size_t i = 0; i < ARRAY_SIZE(stuck.bits); i++)
		stuck.bits[i] &= listed->bits[i] & ~seen->bits[i];
	cpus = cpus_text(&stuck);
	if (cpus)
		add_note(findings, xasprintf("cpu %s does not answer, and may be in a section with interrupts off that no NMI has seen. Try nmiwatch why.",
					     cpus));
	free(cpus);
}

static void note_losses(struct findings *findings, const struct hunt *hunt,
			const struct profile *profile)
{
	uint64_t slowest_ns = MAX(NSEC_PER_SEC / profile->hz, hunt->timer_ns * 5 / 3);
	uint64_t found_ns = slowest_ns * PULSES_PER_MIN * 3 / 2;
	const struct ranking *ranking = &hunt->ranking;

	if (slowest_ns > hunt->min_ns / 2)
		add_note(findings, xasprintf("this machine cannot bear the rate, which was lowered. Sections under %s may have been missed, and lengths are less certain. Raise --min.",
					     length_text(found_ns).text));
	if (profile->lost)
		add_note(findings, xasprintf("%" PRIu64 " records were lost, because this command was kept from reading them in time. Sections may be missing or cut short.",
					     profile->lost));
	if (ranking->delays)
		add_note(findings, xasprintf("%s of delays are charged to no function (count %zu, longest %s). They were a hypervisor's or firmware's, or no NMI saw the code.",
					     length_text(ranking->delayed_ns).text, ranking->delays,
					     length_text(ranking->longest_delay_ns).text));
}

static void catch_up(struct hunt *hunt, struct recorder *recorder)
{
	uint64_t now = monotonic_ns();

	recorder_poll(recorder, recording_profile(hunt->recording));
	hunt_advance(hunt, now);
}

/* Returns COMMAND's status. */
static int watch(const struct latency_request *request, struct hunt *hunt,
		 struct recorder *recorder)
{
	struct workload workload;
	int status;

	recorder_on_section(recorder, hunt_add_record, hunt);
	recorder_start(recorder);
	workload_start(&workload, request->command, request->seconds);
	if (!*request->command && !(request->seconds > 0))
		note("watching until Ctrl-C");
	while (workload_wait(&workload, recorder_poll_ns(recorder)))
		catch_up(hunt, recorder);
	recorder_stop(recorder);
	status = workload_finish(&workload);
	catch_up(hunt, recorder);
	return status;
}

static void print(const struct latency_request *request, struct findings *findings)
{
	if (request->json)
		findings_print_json(stdout, findings);
	else
		findings_print(stdout, findings);
	fflush(stdout);
	for (size_t i = 0; i < findings->nr_notes; i++) {
		if (request->json)
			note("%s", findings->notes[i]);
		free(findings->notes[i]);
	}
}

int latency_run(const struct latency_request *request)
{
	struct recorder_options options = {
		.hz = MAX(howmany(PULSES_PER_MIN * NSEC_PER_SEC, request->min_ns), MIN_HZ),
		.unwind = UNWIND_FP,
		.setup_flags = NMIWATCH_SETUP_LATENCY,
	};
	struct hunt *hunt = xcalloc(1, sizeof(*hunt));
	struct findings findings = { &hunt->ranking, request->min_ns, .hz = options.hz };
	struct recorder *recorder;
	struct profile *profile;
	struct cpulist seen;
	struct trial trial;
	int status;

	for (char **file = request->files; *file; file++)
		recording_check(*file);
	trial_run(&trial, &request->cpus, options.hz);
	options.cpus = trial.needed;
	recorder = recorder_open(&options);
	hunt->min_ns = request->min_ns;
	hunt->listed = request->cpus;
	hunt->names = recorder_names(recorder);
	hunt->recording = recording_begin(recorder, request->files);
	profile = recording_profile(hunt->recording);

	status = watch(request, hunt, recorder);
	seen = hunt_finish(hunt, monotonic_ns());
	findings.duration_ns = profile->duration_ns;
	findings.cost_percent = trial.cost_percent;
	note_unseen(&findings, &trial.unseen);
	note_stuck(&findings, &request->cpus, &seen);
	note_losses(&findings, hunt, profile);

	/* The files come first, in case whoever reads the table has gone. */
	profile->taken -= profile->lost;
	profile->lost = 0;
	if (*request->files)
		recorder_resolve_late(recorder, profile);
	if (!recording_write(hunt->recording))
		status = EXIT_ERROR;
	print(request, &findings);
	ranking_free(&hunt->ranking);
	recording_free(hunt->recording);
	recorder_close(recorder);
	free(hunt);
	return status;
}
