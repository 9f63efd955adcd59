/* SPDX-License-Identifier: GPL-2.0 */
/* What the module has kept, grouped or as it comes. */
#ifndef INCIDENTS_SHOW_H
#define INCIDENTS_SHOW_H

#include "incidents.h"
#include "profile/profile.h"

/**
 * struct incidents_request - what to show; all may be zero
 * @json: and not text
 * @follow: one by one, until a signal
 * @since: only those that lasted until then, in seconds since 1970
 * @seen: with @follow, the file that lists those shown before
 * @outputs: files for their profile
 * @nr_outputs: how many
 * @profile: starts empty; incidents_show() fills and frees it
 */
struct incidents_request {
	bool json, follow;
	double since;
	const char *seen;
	const char **outputs;
	size_t nr_outputs;
	struct profile profile;
};

/* One turn of @follow: prints what @now has and @before had not. Returns how many are new. */
size_t incidents_show_news(struct incidents_request *request, const struct incidents *before,
			   const struct incidents *now);

/* Returns the exit status. */
int incidents_show(struct incidents_request *request);

#endif
