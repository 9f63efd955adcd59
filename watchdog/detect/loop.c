// SPDX-License-Identifier: GPL-2.0
/* What all loops share: their clock, and the way from there to an incident. */
#include "loop.h"
#include "system.h"

/* Fewer cannot tell the function that has the loop from those that it calls. */
#define MIN_SAMPLES 32

void nw_loop_begin(struct nw_loop *loop, const struct nw_check *check, enum nw_loop_kind kind)
{
	*loop = (struct nw_loop) {
		.kind = kind,
		.start_ns = check->now,
		.lead_ns = check->gap_ns,
		.length.last_ns = check->now,
	};
}

void nw_loop_advance(struct nw_loop *loop, const struct nw_check *check)
{
	nw_length_advance(&loop->length, check->limits.period_ns, check->now);
	if (check->excused)
		loop->excused_ns = loop->length.ns;
}

bool nw_loop_is_lost(const struct nw_loop *loop, const struct nw_check *check)
{
	return check->now > loop->length.last_ns + nw_hog_thresh_ns(&check->limits);
}

/* A hog cannot post its report until a loop that has one is closed. */
bool nw_is_reported_otherwise(const struct nw_check *check)
{
	return nw_has_reached(check->stall, NW_REPORTED) ||
	       nw_has_reached(check->storm, NW_REPORTED) ||
	       nw_has_reached(check->hog, NW_REPORTED) ||
	       (nw_has_reached(check->hog, NW_CONFIRMED) &&
		check->hog->length.ns >= nw_hog_thresh_ns(&check->limits));
}

bool nw_loop_has_incident(const struct nw_loop *loop, const struct nw_check *check)
{
	const struct nw_incident *incident = nw_loop_incident(check->cpu);

	return nw_has_reached(incident, NW_OPEN) && incident->loop == loop->kind &&
	       incident->start_ns == loop->start_ns;
}

bool nw_loop_sample(const struct nw_loop *loop, const struct nw_check *check)
{
	const struct nw_incident *incident = nw_loop_incident(check->cpu);

	if (!nw_has_reached(incident, NW_OPEN)) {
		nw_incident_open(incident, loop->start_ns, loop->lead_ns);
		nw_incident_set_loop(incident, loop->kind, 0);
		nw_incident_track(incident, check->pulse);
		/* The history has other tasks' samples too. */
		nw_incident_clear_profile(incident);
		nw_incident_confirm(incident);
	} else if (!nw_loop_has_incident(loop, check)) {
		return false;
	}
	nw_incident_set_length(incident, &loop->length, loop->excused_ns);
	nw_incident_sample(incident, check->pulse, true);
	return true;
}

bool nw_loop_is_due(const struct nw_loop *loop, const struct nw_check *check)
{
	/* While the CPU does not schedule, this may yet become an ordinary hog, or a lockup. */
	if (nw_has_reached(check->hog, NW_CONFIRMED) ||
	    nw_has_reached(check->stall, NW_CONFIRMED) || nw_system_in_transition() ||
	    nw_loop_profile(check->cpu)->samples < MIN_SAMPLES)
		return false;
	return loop->length.ns - loop->excused_ns >= nw_hog_thresh_ns(&check->limits) ||
	       loop->length.ns >= nw_overlong_ns(&check->limits);
}
