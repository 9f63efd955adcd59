// SPDX-License-Identifier: GPL-2.0
/* The report's verdict: what the CPU does, and whose fault that likely is. */
#include "cause.h"
#include "evidence.h"
#include "task_words.h"
#include "watchdog/incident/symbol.h"

void nw_add_symptom(struct nw_text *text, const struct nw_diagnosis *diagnosis, bool masked)
{
	static const char *const words[] = {
		[NW_SYMPTOM_SILENT] = "not responding",
		[NW_SYMPTOM_SPIN] = "spinning with interrupts ",
		[NW_SYMPTOM_HANDLER] = "stuck in interrupt handler ",
		[NW_SYMPTOM_STORM] = "interrupt storm",
		[NW_SYMPTOM_LOCK] = "waiting for a lock",
		[NW_SYMPTOM_CALL] = "waiting for a call to be answered",
		[NW_SYMPTOM_CALLBACK] = "waiting for a callback to end",
		[NW_SYMPTOM_POLL] = "waiting for another CPU to write",
		[NW_SYMPTOM_CONSOLE] = "draining the console",
	};

	nw_add(text, "%s", words[diagnosis->symptom]);
	if (diagnosis->symptom == NW_SYMPTOM_SPIN)
		nw_add(text, "%s", masked ? "off" : "on");
	if (diagnosis->symptom == NW_SYMPTOM_STORM && diagnosis->handler)
		nw_add(text, " from handler ");
	if (nw_is_at_fault(diagnosis->symptom) && diagnosis->handler) {
		nw_add_function(text, diagnosis->handler);
		if (nw_in_same_function(diagnosis->handler, diagnosis->place))
			return;
	}
	if (diagnosis->place) {
		nw_add(text, ", in ");
		nw_add_function(text, diagnosis->place);
	}
}

static void add_deadlock(struct nw_text *text, const struct nw_finding *finding)
{
	bool on_task = nw_is_on_task(finding);
	unsigned int said = 0;

	nw_add(text, "in a deadlock with");
	for (const struct nw_hop *hop = finding->chain + finding->cycle;
	     hop <= nw_last_hop(finding); hop++) {
		if (on_task ? hop->tid == finding->culprit_tid : hop->cpu == finding->culprit_cpu)
			continue;
		nw_add(text, "%s", said++ ? " and " : " ");
		nw_add_function(text, hop->function);
		if (hop->is_task)
			nw_add(text, " in pid %u", hop->tid);
		else
			nw_add(text, " on cpu %d", hop->cpu);
	}
	if (finding->cut)
		nw_add(text, "%s %s", said ? " and" : "", on_task ? "others" : "other CPUs");
}

static void add_self_deadlock(struct nw_text *text, const struct nw_hop *hop)
{
	bool lock = hop->resource == NW_RESOURCE_LOCK;

	nw_add(text, "in a self-deadlock: ");
	if (!hop->interrupted) {
		nw_add(text, "%s", lock ? "it takes a lock that it holds" :
					  "it waits for a callback that it is in");
		return;
	}
	nw_add(text, "it %s, and was interrupted by ", lock ? "holds the lock" : "is yet to write");
	nw_add_function(text, hop->function);
	nw_add(text, ", which %s", lock ? "takes it" : "waits for that");
}

static const char *own_guilt(const struct nw_finding *finding)
{
	if (finding->loop == NW_LOOP_READER)
		return "which does not leave its RCU read-side section";
	if (finding->loop == NW_LOOP_SOFTIRQ)
		return "whose softirq comes back as soon as it has run";
	if (finding->chain[0].symptom == NW_SYMPTOM_STORM)
		return "whose interrupt comes back as soon as it is handled";
	return finding->chain[0].masked ? "which keeps interrupts off" : "which does not schedule";
}

static const char *guilt_by_wait(const struct nw_finding *finding)
{
	const struct nw_hop *waiter = nw_last_hop(finding) - 1;

	if (finding->cut)
		return "which a long chain of CPUs waits for";
	switch (waiter->resource) {
	case NW_RESOURCE_LOCK:
		return finding->length == 2 ? "which holds the lock" : "which holds a lock";
	case NW_RESOURCE_CALLBACK:
		return "which runs the callback";
	case NW_RESOURCE_WRITE:
		return "which is yet to write it";
	case NW_RESOURCE_STOP:
		return "which holds up stop_machine()";
	default:
		return "which keeps interrupts off and so cannot answer";
	}
}

static void add_guilt(struct nw_text *text, const struct nw_finding *finding)
{
	bool on_task = nw_is_on_task(finding);

	if (on_task && nw_last_hop(finding)->is_task) {
		nw_add(text, " in ");
		nw_add_task(text, finding->culprit_tid, finding->culprit_comm);
	} else {
		nw_add(text, " on cpu %d", finding->culprit_cpu);
	}
	nw_add(text, ", ");
	if (finding->kind == NW_CAUSE_DEADLOCK)
		add_deadlock(text, finding);
	else if (on_task)
		nw_add_task_guilt(text, finding);
	else if (finding->kind == NW_CAUSE_SELF_DEADLOCK)
		add_self_deadlock(text, nw_last_hop(finding));
	else if (finding->kind == NW_CAUSE_OOPS)
		nw_add(text, "which oopsed and likely died holding the lock");
	else if (finding->kind == NW_CAUSE_SLEEP)
		nw_add(text, "which went to sleep holding the lock");
	else if (nw_last_hop(finding) == finding->chain)
		nw_add(text, "%s", own_guilt(finding));
	else
		nw_add(text, "%s", guilt_by_wait(finding));
	if (!on_task && finding->kind == NW_CAUSE_CODE && finding->length > 2)
		nw_add(text, "; cpu %d waits for it by way of cpu %d", finding->chain[0].cpu,
		       finding->chain[1].cpu);
}

void nw_add_cause(struct nw_text *text, const struct nw_finding *finding)
{
	if (finding->confidence) {
		nw_add(text, "likely cause: ");
		if (finding->culprit)
			nw_add_function(text, finding->culprit);
		else
			nw_add_suspects(text, finding, " or ");
		add_guilt(text, finding);
	} else {
		nw_add(text, "cause not found: ");
		nw_add_doubt(text, finding);
	}
}

void nw_say_cause(struct nw_text *text, const struct nw_finding *finding)
{
	nw_add(text, "nmiwatch: ");
	nw_add_cause(text, finding);
	nw_end_line(text);
	nw_add(text, "nmiwatch: evidence: %s; ", nw_confidence_name(finding->confidence));
	nw_add_evidence(text, finding);
	nw_end_line(text);
}
