// SPDX-License-Identifier: GPL-2.0
/* What a recording came to, in a few lines. */
#include <stdlib.h>

#include "counts.h"
#include "format.h"
#include "summary.h"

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
