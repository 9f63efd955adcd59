// SPDX-License-Identifier: GPL-2.0
/* What the analyses have found of each CPU, and whether a report has dealt with it. */
#include "findings.h"
#include "memory.h"
#include "others.h"
#include "watchdog/detect/silence.h"
#include "watchdog/incident/life_cycle.h"
#include "watchdog/incident/symbol.h"
#include "watchdog/snapshot/conclude.h"

static struct nw_kept_finding (*kept)[NW_KINDS];

static const struct nw_kept_finding *kept_for(unsigned int cpu, enum nw_kind kind, u64 start_ns)
{
	const struct nw_kept_finding *one = &kept[cpu][kind];

	return READ_ONCE(one->start_ns) == start_ns ? one : NULL;
}

const struct nw_kept_finding *nw_finding_on(const struct nw_incident *incident)
{
	return kept_for(incident->cpu, incident->kind, incident->start_ns);
}

static bool is_dealt_with(unsigned int cpu, enum nw_kind kind, u64 start_ns)
{
	const struct nw_kept_finding *one = kept_for(cpu, kind, start_ns);

	return one && READ_ONCE(one->dealt_with);
}

const struct nw_finding *nw_finding_against(unsigned int cpu, u64 function)
{
	const struct nw_kept_finding *one, *latest = NULL;

	for (one = kept[cpu]; one < kept[cpu] + NW_KINDS; one++) {
		if (one->finding.length == 1 && one->finding.kind == NW_CAUSE_CODE &&
		    (!latest || one->start_ns > latest->start_ns) &&
		    nw_function_start(one->finding.chain[0].function) == function)
			latest = one;
	}
	return latest ? &latest->finding : NULL;
}

static void keep(const struct nw_analysis *analysis, const struct nw_node *node, enum nw_kind kind,
		 u64 start_ns, bool dealt_with)
{
	struct nw_kept_finding *one = &kept[node->cpu][kind];

	if (!dealt_with && is_dealt_with(node->cpu, kind, start_ns))
		return;
	nw_conclude(&one->finding, analysis, node);
	WRITE_ONCE(one->dealt_with, dealt_with);
	WRITE_ONCE(one->start_ns, start_ns);
}

static bool waits_alike(const struct nw_node *subject, const struct nw_node *node)
{
	if (subject->edge.first)
		return node->edge.first == subject->edge.first;
	if (subject->edge.resource != node->edge.resource)
		return false;
	return subject->diagnosis.symptom == NW_SYMPTOM_CALL ||
	       (subject->edge.to && subject->edge.to == node->edge.to);
}

/* Monitors wait for a hard lockup's headline, which a hog's report cannot stand in for. */
static bool can_stand_in(const struct nw_node *node, const struct nw_node *other)
{
	return node->masked || !other->masked;
}

bool nw_has_reported_peer(const struct nw_analysis *analysis)
{
	const struct nw_node *subject = analysis->subject, *node;

	for (node = analysis->graph.cpus.first; node; node = node->next) {
		const struct nw_stuck *stuck = nw_stuck_of(node);

		if (waits_alike(subject, node) && can_stand_in(node, subject) &&
		    is_dealt_with(node->cpu, stuck->kind, stuck->start_ns))
			return true;
	}
	return false;
}

void nw_keep_findings(const struct nw_report *report, bool folded)
{
	const struct nw_analysis *analysis = &report->analysis;
	const struct nw_node *subject = analysis->subject, *node;
	bool limited = nw_is_rate_limited(report->incident);

	for (node = analysis->graph.cpus.first; node; node = node->next) {
		const struct nw_incident *silence = nw_incident(node->cpu, NW_KIND_SILENCE);
		bool in_report = nw_is_in_report(analysis, node, report->thresh_ns);
		const struct nw_stuck *stuck = nw_stuck_of(node);
		bool dealt_with;

		/* One that is not in it may yet hand a lock over. */
		if (!in_report && !node->guilty)
			continue;
		dealt_with = in_report && !limited && can_stand_in(subject, node) &&
			     (!folded || node == subject || waits_alike(subject, node));
		keep(analysis, node, stuck->kind, stuck->start_ns, dealt_with);
		/* Where its NMIs have stopped, it is the silence that becomes the lockup. */
		if (stuck->kind == NW_KIND_STALL && !analysis->late && nw_is_silent(node->cpu))
			keep(analysis, node, NW_KIND_SILENCE, READ_ONCE(silence->start_ns),
			     dealt_with);
	}
}

int nw_findings_setup(void)
{
	kept = nw_alloc(array_size(nr_cpu_ids, sizeof(*kept)));
	return kept ? 0 : -ENOMEM;
}
