// SPDX-License-Identifier: GPL-2.0
/* An incident's stacks, each weighted by its share of the incident's length. */
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "profile.h"

static const struct function *function_of(struct profile *profile, const char *line)
{
	const char *module = strstr(line, " [");
	const struct function *function;
	char *name, *image;

	if (*line == '(')
		return profile_function(profile, "[truncated]", "-", false);
	name = xasprintf("%.*s", (int)strcspn(line, "+ "), line);
	image = module ? xasprintf("%.*s", (int)strcspn(module + 2, " ]"), module + 2) :
			 xstrdup("vmlinux");
	function = profile_function(profile, name, image, true);
	free(name);
	free(image);
	return function;
}

static void unescape(char *to, size_t size, const char *from)
{
	for (; *from && size > 1; size--) {
		if (from[0] == '\\' && from[1] == 'x' && from[2] && from[3]) {
			*to++ = (char)strtoul((char[]) { from[2], from[3], '\0' }, NULL, 16);
			from += 4;
		} else {
			*to++ = *from++;
		}
	}
	*to = '\0';
}

static uint64_t share_ns(const struct incident *incident, uint64_t samples)
{
	return (uint64_t)((__uint128_t)incident->length_us * 1000 * samples / incident->samples);
}

void incident_add_to_profile(struct profile *profile, const struct incident *incident)
{
	const struct function *frames[MAX_DEPTH];
	uint64_t rest = incident->samples;
	char comm[16];

	unescape(comm, sizeof(comm), incident->comm);
	for (size_t i = 0; i < incident->nr_stacks; i++) {
		const struct incident_stack *stack = &incident->stacks[i];
		size_t depth = 0;

		for (size_t j = 0; j < stack->depth && depth < MAX_DEPTH; j++) {
			if (*stack->lines[j] != '<')
				frames[depth++] = function_of(profile, stack->lines[j]);
		}
		if (!depth || !stack->samples || stack->samples > rest)
			continue;
		profile_add(profile, comm, frames, depth, stack->samples,
			    share_ns(incident, stack->samples));
		rest -= stack->samples;
	}
	/* The module keeps only the commonest stacks. */
	if (rest) {
		frames[0] = profile_function(profile, "[other]", "-", true);
		profile_add(profile, comm, frames, 1, rest, share_ns(incident, rest));
	}
}
