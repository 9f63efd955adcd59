// SPDX-License-Identifier: GPL-2.0
/* Adds to a finding what the wait graph does not have: why a chain of tasks has no culprit. */
#include <linux/timekeeping.h>

#include "clock.h"
#include "verdict.h"
#include "watchdog/snapshot/conclude.h"

/* It is no node, since what it does now has nothing to do with the lock. */
static void add_leaker(struct nw_finding *finding, const struct nw_holder *owner)
{
	struct nw_hop *hop;

	finding->cut |= finding->length == NW_MAX_CHAIN;
	if (!finding->cut)
		finding->chain[finding->length++ - 1].evidence = NW_EVIDENCE_OWNER;
	hop = &finding->chain[finding->length - 1];
	*hop = (struct nw_hop) { .cpu = -1, .tid = owner->tid, .is_task = true };
	memcpy(hop->comm, owner->comm, owner->tid ? NW_COMM_LEN : 0);
	finding->culprit_tid = owner->tid;
	finding->doubt = owner->hold == NW_HOLD_EXITED ? NW_DOUBT_EXITED :
			 owner->hold == NW_HOLD_LEFT ? NW_DOUBT_LEFT : NW_DOUBT_MAY_HAVE_LEFT;
}

static enum nw_doubt doubt_of(const struct nw_survey *survey, const struct nw_task *last)
{
	const struct nw_node *node = &last->stuck.node;
	enum nw_resource resource = node->edge.resource;

	if (last->sleep.wait.at_rest && (!resource || nw_is_ownerless(resource)))
		return NW_DOUBT_AT_REST;
	if (!resource)
		return NW_DOUBT_BUSY;
	if (resource == NW_RESOURCE_FREEZE)
		return NW_DOUBT_FROZEN;
	if (nw_is_ownerless(resource))
		return node->awaited ? NW_DOUBT_NAMELESS : NW_DOUBT_OWNERLESS;
	if (nw_awaits_busy_lock(survey, last))
		return NW_DOUBT_HANDED_ON;
	return node->candidates.count ? NW_DOUBT_HOLDERS : NW_DOUBT_NO_HOLDER;
}

void nw_conclude_task(struct nw_finding *finding, const struct nw_survey *survey,
		      const struct nw_task *task)
{
	const struct nw_node *end = nw_follow(&task->stuck.node);
	const struct nw_holders *holders;
	const struct nw_task *last;

	nw_conclude(finding, &survey->analysis, &task->stuck.node);
	if (finding->confidence || !end->task)
		return;
	last = nw_task_of(end);
	holders = &last->sleep.holders;
	finding->doubt = doubt_of(survey, last);
	memcpy(finding->filesystem, last->sleep.wait.filesystem, NW_DEVICE_LEN);
	if (finding->doubt != NW_DOUBT_HOLDERS)
		memset(finding->suspects, 0, sizeof(finding->suspects));
	if (finding->doubt == NW_DOUBT_NO_HOLDER && holders->count &&
	    holders->list->evidence == NW_EVIDENCE_OWNER && holders->list->confirmed &&
	    holders->list->hold < NW_HOLD_LIKELY)
		add_leaker(finding, holders->list);
}

bool nw_is_unsettled(const struct nw_task *task)
{
	const struct nw_node *end = nw_follow(&task->stuck.node);
	const struct nw_holders *holders;

	if (end->edge.to || end->guilty)
		return false;
	if (!end->task)
		return true;
	if (!end->edge.resource)
		return !nw_task_of(end)->sleep.wait.at_rest;
	holders = &nw_task_of(end)->sleep.holders;
	if (!holders->count)
		return !nw_is_ownerless(end->edge.resource);
	return !holders->list->confirmed || holders->list->hold == NW_HOLD_UNSURE;
}

void nw_describe_hang(struct nw_incident *incident, const struct nw_survey *survey,
		      const struct nw_task *task)
{
	*incident = (struct nw_incident) {
		.kind = NW_KIND_HUNG,
		.tid = task->stuck.tid,
		.start_ns = task->sleep.start_ns,
		.real_ns = ktime_get_real_ns() - (nw_now() - task->sleep.start_ns),
		.lead_ns = task->sleep.lead_ns,
		.length = { nw_asleep_ns(survey, task), survey->clock.last_ns },
	};
	memcpy(incident->comm, task->stuck.comm, NW_COMM_LEN);
}
