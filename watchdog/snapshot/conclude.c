// SPDX-License-Identifier: GPL-2.0
/* Copies a path of the wait graph into a finding, with its suspects if it has no culprit. */
#include <linux/string.h>

#include "compat/slab.h"
#include "conclude.h"
#include "diagnose.h"
#include "watchdog/incident/symbol.h"

static struct nw_hop hop_of(const struct nw_node *node)
{
	struct nw_hop hop = {
		.cpu = node->cpu,
		.tid = nw_stuck_of(node)->tid,
		.function = node->diagnosis.place,
		.address = node->edge.address ?: node->live.lock,
		.next_function = node->edge.function,
		.symptom = node->diagnosis.symptom,
		.resource = node->edge.resource,
		.evidence = node->edge.evidence,
		.is_task = nw_is_task(node),
		.from_memory = node->live.from_memory,
		.masked = node->masked,
		.interrupted = node->edge.interrupted,
	};

	memcpy(hop.comm, nw_stuck_of(node)->comm, NW_COMM_LEN);
	return hop;
}

static void add_suspect(struct nw_finding *finding, u64 function, int cpu, bool may_hand_over)
{
	for (unsigned int i = 0; function && i < NW_MAX_SUSPECTS; i++) {
		struct nw_suspect *suspect = &finding->suspects[i];

		if (suspect->function == function)
			return;
		if (!suspect->function) {
			*suspect = (struct nw_suspect) { function, cpu, may_hand_over };
			return;
		}
	}
}

static void name_owner(struct nw_finding *finding, const struct nw_owner *owner)
{
	finding->owner = *owner;
	if (owner->evidence != NW_OWNER_OPEN)
		return;
	finding->culprit = 0;
	for (unsigned int i = 0; i < NW_MAX_SUSPECTS; i++)
		add_suspect(finding, owner->functions[i], finding->culprit_cpu, false);
}

static enum nw_doubt doubt_by_symptom(enum nw_symptom symptom)
{
	if (symptom == NW_SYMPTOM_CONSOLE)
		return NW_DOUBT_CONSOLE;
	if (symptom == NW_SYMPTOM_STORM)
		return NW_DOUBT_STORM;
	return symptom == NW_SYMPTOM_SILENT ? NW_DOUBT_SILENT : NW_DOUBT_NONE;
}

static enum nw_doubt doubt_of(const struct nw_graph *graph, const struct nw_node *last)
{
	const struct nw_candidates *candidates = nw_candidates_of(last);

	if (nw_is_running(last->diagnosis.symptom))
		return candidates->count || last->live.owner.is_victim ? NW_DOUBT_POLLS :
									 NW_DOUBT_STALE;
	if (!nw_waits_for_cpu(last->diagnosis.symptom))
		return doubt_by_symptom(last->diagnosis.symptom);
	if (!(last->edge.first ?: last)->searched)
		return NW_DOUBT_TOO_MANY;
	if (candidates->count)
		return candidates->ties[0].strength >= NW_TIED ? NW_DOUBT_SEVERAL : NW_DOUBT_UNTIED;
	return graph->incomplete ? NW_DOUBT_UNWATCHED : NW_DOUBT_NOBODY;
}

static void list_suspects(struct nw_finding *finding, const struct nw_node *last)
{
	const struct nw_candidates *candidates = nw_candidates_of(last);

	if (nw_is_running(last->diagnosis.symptom)) {
		add_suspect(finding, last->live.place_start, last->cpu, false);
		add_suspect(finding, last->live.owner.functions[1], last->cpu, false);
	}
	for (unsigned int i = 0; i < nw_nr_kept(candidates); i++) {
		const struct nw_tie *tie = &candidates->ties[i];
		const struct nw_node *node = nw_follow(tie->node);

		add_suspect(finding, node->live.place_start, node->cpu,
			    node == tie->node && node->guilty && tie->strength >= NW_POSSIBLE &&
			    tie->address);
	}
}

void nw_conclude(struct nw_finding *finding, const struct nw_analysis *analysis,
		 const struct nw_node *node)
{
	const struct nw_node *last;
	struct nw_cause cause;

	nw_find_cause(&analysis->graph, node, &cause);
	last = nw_last_in_chain(&cause);
	*finding = (struct nw_finding) {
		.length = cause.length,
		.cut = cause.cut,
		.cycle = cause.cycle,
		.kind = cause.kind,
		.confidence = cause.confidence,
		.loop = nw_stuck_of(node)->loop,
		.culprit = cause.function,
	};
	for (unsigned int i = 0; i < cause.length; i++)
		finding->chain[i] = hop_of(cause.chain[i]);
	if (!finding->chain[0].address ||
	    !nw_find_slab_object(finding->chain[0].address, finding->cache, sizeof(finding->cache),
				 &finding->offset))
		*finding->cache = '\0';
	if (cause.kind == NW_CAUSE_SLEEP)
		finding->chain[cause.length - 1].function = cause.function;
	if (last->edge.first || nw_is_task(last)) {
		finding->complaint = analysis->complaint.kind;
		finding->complaint_tid = analysis->complaint.pid;
		finding->exited = analysis->exited;
	}
	if (!cause.culprit) {
		finding->doubt = doubt_of(&analysis->graph, last);
		list_suspects(finding, last);
		return;
	}
	finding->culprit_cpu = cause.culprit->cpu;
	finding->culprit_tid = nw_stuck_of(cause.culprit)->tid;
	memcpy(finding->culprit_comm, nw_stuck_of(cause.culprit)->comm, NW_COMM_LEN);
	finding->stack = nw_stuck_of(cause.culprit)->stack;
	if (cause.kind == NW_CAUSE_CODE)
		name_owner(finding, &cause.culprit->live.owner);
}

void nw_conclude_alone(struct nw_finding *finding, const struct nw_incident *incident,
		       const struct nw_profile *profile)
{
	struct nw_diagnosis diagnosis = nw_diagnose_incident(incident, profile);
	const struct nw_owner *owner = &profile->owner;
	bool running = nw_is_running(diagnosis.symptom);

	if (running && owner->is_victim)
		diagnosis.symptom = NW_SYMPTOM_POLL;
	*finding = (struct nw_finding) { .length = 1, .loop = incident->loop };
	finding->chain[0] = (struct nw_hop) {
		.cpu = incident->cpu,
		.tid = incident->tid,
		.function = diagnosis.place,
		.symptom = diagnosis.symptom,
		.resource = nw_resource_of(&diagnosis),
		.from_memory = incident->kind == NW_KIND_SILENCE,
		.masked = nw_is_masked(incident),
	};
	if (nw_waits_for_cpu(diagnosis.symptom))
		finding->doubt = NW_DOUBT_OVER;
	else if (running && incident->kind == NW_KIND_SILENCE &&
		 (!owner->evidence || owner->polls_unseen))
		finding->doubt = NW_DOUBT_STALE;
	else if (!nw_is_at_fault(diagnosis.symptom) || !diagnosis.place)
		finding->doubt = doubt_by_symptom(diagnosis.symptom);
	if (finding->doubt)
		return;

	finding->kind = NW_CAUSE_CODE;
	finding->confidence = NW_LIKELY;
	finding->culprit = diagnosis.place;
	finding->culprit_cpu = incident->cpu;
	finding->culprit_tid = incident->tid;
	if (profile->nr_stacks)
		finding->stack = profile->stacks[0].stack;
	if (running)
		name_owner(finding, owner);
}
