// SPDX-License-Identifier: GPL-2.0
/* What a recording came to, in a few lines. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "counts.h"
#include "lib/alloc.h"
#include "lib/clock.h"
#include "summary.h"

static double masked_percent(const struct profile *profile)
{
	uint64_t masked = 0;

	for (size_t i = 0; i < profile->nr_stacks; i++)
		masked += profile->stacks[i]->masked ? profile->stacks[i]->count : 0;
	if (!masked)
		return 0;
	return 100.0 * (double)masked / (double)profile->samples * (double)profile->weight_ns /
	       (double)(profile->weight_ns + profile->unmasked_ns);
}

static char *event_summary(const struct profile *profile, const char *left_out)
{
	const struct sampling *sampling = &profile->sampling;
	char count[32] = "not";

	if (sampling->running_ns || sampling->count)
		snprintf(count, sizeof(count), "%" PRIu64, sampling->count);
	return xasprintf("%.1f s of %s %s %llu%s: %" PRIu64 " samples taken, %" PRIu64 " lost%s; %s counted",
			 (double)profile->duration_ns / NSEC_PER_SEC, profile->counters.list->name,
			 sampling->attr.freq ? "at" : "with period", sampling->attr.sample_period,
			 sampling->attr.freq ? " Hz" : "", profile->taken, profile->lost, left_out,
			 count);
}

static char *event_caveat(const struct sampling *sampling)
{
	uint64_t absent_ns = sampling->enabled_ns - sampling->running_ns;
	char multiplexed[96] = "", throttled[96] = "";

	if (absent_ns > sampling->enabled_ns / 1000)
		snprintf(multiplexed, sizeof(multiplexed),
			 " Multiplexed: it had a counter for %.1f%% of the time.",
			 100.0 * (double)sampling->running_ns / (double)sampling->enabled_ns);
	if (sampling->throttled)
		snprintf(throttled, sizeof(throttled),
			 " Throttled %" PRIu64 " times by kernel.perf_event_max_sample_rate.",
			 sampling->throttled);
	if (!*multiplexed && !*throttled && !sampling->late)
		return NULL;
	return xasprintf("Events went unseen.%s%s%s", multiplexed, throttled,
			 sampling->late ? " A CPU was stuck, or came online." : "");
}

char *profile_summary(const struct profile *profile)
{
	char left_out[48] = "", masked[48] = "";

	if (profile->left_out)
		snprintf(left_out, sizeof(left_out), ", %" PRIu64 " left out", profile->left_out);
	if (profile_is_of_event(profile))
		return event_summary(profile, left_out);
	/* No recorder made it. */
	if (!profile->hz)
		return xasprintf("%" PRIu64 " samples", profile->samples);
	if ((profile->samples || profile->unmasked_ns) &&
	    profile->not_by_nmi < profile->taken - profile->lost)
		snprintf(masked, sizeof(masked), "; %.1f%% with interrupts off",
			 masked_percent(profile));
	return xasprintf("%.1f s at %u Hz, source %s: %" PRIu64 " samples taken, %" PRIu64 " lost%s%s",
			 (double)profile->duration_ns / NSEC_PER_SEC, profile->hz,
			 profile_source(profile), profile->taken, profile->lost, left_out, masked);
}

char *profile_caveat(const struct profile *profile)
{
	if (profile_is_of_event(profile))
		return event_caveat(&profile->sampling);
	if (!profile->not_by_nmi)
		return NULL;
	return xasprintf("Masked code is unseen in %" PRIu64 " samples that no NMI could take: its time goes to the code that unmasks.",
			 profile->not_by_nmi);
}

static void put_contexts(FILE *to, const struct profile *profile)
{
	uint64_t weights_ns[NR_CONTEXTS] = {};
	const char *separator = "Time in ";

	for (size_t i = 0; i < profile->nr_stacks; i++)
		weights_ns[profile->stacks[i]->context] += profile->stacks[i]->weight_ns;
	for (int context = 0; context < NR_CONTEXTS; context++) {
		if (!weights_ns[context])
			continue;
		fprintf(to, "%s%s %.1f%%", separator, context_name(context),
			100.0 * (double)weights_ns[context] / (double)profile->weight_ns);
		separator = ", ";
	}
	fputc('\n', to);
}

void format_summary(FILE *to, const struct profile *profile)
{
	char *summary = profile_summary(profile), *caveat = profile_caveat(profile);

	fprintf(to, "%s\n", summary);
	if (profile->weight_ns && !profile_is_of_event(profile)) {
		put_contexts(to, profile);
		counts_put_summary(to, profile);
	}
	if (caveat)
		fprintf(to, "%s\n", caveat);
	free(summary);
	free(caveat);
}
