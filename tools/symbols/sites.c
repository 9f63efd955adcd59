// SPDX-License-Identifier: GPL-2.0
/* Makes sites out of answers, and keeps the stand-ins for which they are still to come. */
#include "sites.h"

struct stand_in {
	const struct site *site;
	uint64_t profile_serial;
	struct debug_info *info;
	const struct answer *answer;
};

static struct stand_in *stand_ins;
static size_t nr_stand_ins;

/* The real function keeps its symbol's name. A full profile gets the outer part of the chain. */
static const struct site *site_from(struct profile *profile, const struct function *real,
				    const struct answer *answer)
{
	const struct site *site = NULL;

	for (size_t i = answer->count; i-- && !profile_is_full(profile);) {
		const struct answer_line *line = &answer->lines[i];
		struct function inlined = *real;

		inlined.name = line->function;
		site = profile_site(profile, &(struct site) {
			.function = site ? profile_intern(profile, &inlined) : real,
			.host = site,
			.file = *line->file ? line->file : NULL,
			.line = line->number,
		}) ?: site;
	}
	return site ?: site_of(real);
}

const struct site *sites_get(struct profile *profile, const struct function *function,
			     struct debug_info *info, uint64_t address)
{
	const struct answer *answer = debug_info_ask(info, address);
	size_t known = profile->nr_sites;
	const struct site *site;

	if (!answer)
		return site_of(function);
	if (answer->known)
		return site_from(profile, function, answer);
	/* A program that is run again and again gets the same one each time. */
	site = profile_site(profile, &(struct site) {
		.function = function, .question = debug_info_identity(info) ^ address
	});
	if (profile->nr_sites > known) {
		stand_ins = grow(stand_ins, nr_stand_ins, sizeof(*stand_ins));
		stand_ins[nr_stand_ins++] =
			(struct stand_in) { site, profile->serial, debug_info_share(info), answer };
	}
	return site ?: site_of(function);
}

void sites_settle(struct profile *profile)
{
	size_t count = nr_stand_ins;

	nr_stand_ins = 0;
	for (size_t i = 0; i < count; i++) {
		struct stand_in one = stand_ins[i];

		if (one.profile_serial != profile->serial || !one.answer->known) {
			stand_ins[nr_stand_ins++] = one;
			continue;
		}
		profile_replace(profile, one.site,
				site_from(profile, one.site->function, one.answer));
		debug_info_put(one.info);
	}
	profile_merge_if_due(profile);
}

bool sites_demand(struct profile *profile)
{
	bool done = true;

	sites_settle(profile);
	for (size_t i = 0; i < nr_stand_ins; i++) {
		if (stand_ins[i].profile_serial == profile->serial) {
			debug_info_hurry(stand_ins[i].info);
			done = false;
		}
	}
	return done;
}

void sites_forget(const struct profile *profile)
{
	size_t count = nr_stand_ins;

	nr_stand_ins = 0;
	for (size_t i = 0; i < count; i++) {
		if (stand_ins[i].profile_serial == profile->serial)
			debug_info_put(stand_ins[i].info);
		else
			stand_ins[nr_stand_ins++] = stand_ins[i];
	}
}
