// SPDX-License-Identifier: GPL-2.0
/* The report's verdict: what the CPU does, and whose fault that likely is. */
#include "cause.h"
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

static void add_deadlock(struct nw_text *text, const struct nw_cause *cause)
{
	nw_add(text, "in a deadlock with");
	for (unsigned int i = cause->cycle, said = 0; i < cause->length; i++) {
		if (cause->chain[i] == cause->culprit)
			continue;
		nw_add(text, "%s", said++ ? " and " : " ");
		nw_add_function(text, cause->chain[i]->diagnosis.place);
		nw_add(text, " on cpu %d", cause->chain[i]->cpu);
	}
	if (cause->unproven)
		nw_add(text, "; or else one of the locks was left locked, or taken twice");
}

static void add_guilt(struct nw_text *text, const struct nw_cause *cause)
{
	const struct nw_node *culprit = cause->culprit;

	if (cause->kind == NW_CAUSE_DEADLOCK) {
		add_deadlock(text, cause);
	} else if (cause->kind == NW_CAUSE_SELF_DEADLOCK) {
		nw_add(text, "in a self-deadlock: it holds the lock, and was interrupted by ");
		nw_add_function(text, culprit->diagnosis.place);
		nw_add(text, ", which takes it");
	} else if (cause->kind == NW_CAUSE_OOPS) {
		nw_add(text, "which oopsed and likely died holding the lock");
	} else if (cause->length == 1) {
		nw_add(text, "%s", culprit->diagnosis.symptom == NW_SYMPTOM_STORM ?
		       "whose interrupt comes back as soon as it is handled" :
		       culprit->masked ? "which keeps interrupts off" : "which does not schedule");
	} else if (cause->chain[cause->length - 2]->edge.resource == NW_RESOURCE_LOCK) {
		nw_add(text, "which holds %s", cause->length == 2 ? "the lock" : "a lock");
	} else {
		nw_add(text, "which keeps interrupts off and so cannot answer");
	}
	if (cause->kind == NW_CAUSE_CODE && cause->length > 2)
		nw_add(text, "; cpu %d waits for it by way of cpu %d", cause->chain[0]->cpu,
		       cause->chain[1]->cpu);
}

static void add_no_holder(struct nw_text *text, const struct nw_analysis *analysis,
			  const struct nw_node *waiter)
{
	const struct nw_lock *lock = waiter->edge.lock;

	if (analysis->late) {
		nw_add(text, "the wait ended before the other CPUs could be looked at");
	} else if (!lock) {
		nw_add(text, "too many locks are waited for to look for this one's holder");
	} else if (lock->nr_possible) {
		nw_add(text, "nothing proves who holds the lock; see the possible holders below");
	} else if (analysis->graph.incomplete) {
		nw_add(text, "the lock may be held by a CPU that is not watched");
	} else {
		nw_add(text, "no other CPU can be holding the lock, so it was left locked, or ");
		nw_add_function(text, lock->first->diagnosis.place);
		nw_add(text, " on cpu %d takes it a second time, a self-deadlock",
		       lock->first->cpu);
	}
}

static void add_why_not(struct nw_text *text, const struct nw_analysis *analysis)
{
	const struct nw_node *last = nw_last_in_chain(&analysis->cause);

	if (last != analysis->subject)
		nw_add(text, "it waits for cpu %d, and ", last->cpu);
	switch (last->diagnosis.symptom) {
	case NW_SYMPTOM_LOCK:
		add_no_holder(text, analysis, last);
		break;
	case NW_SYMPTOM_CALL:
		nw_add(text, "nothing shows which CPU does not answer the call");
		break;
	case NW_SYMPTOM_CONSOLE:
		nw_add(text, "cpu %d is printing other code's messages; look for what floods the log",
		       last->cpu);
		break;
	case NW_SYMPTOM_STORM:
		nw_add(text, "no sample is in a handler; compare /proc/interrupts over time");
		break;
	default:
		nw_add(text, "cpu %d gives no stack", last->cpu);
	}
}

void nw_say_cause(struct nw_text *text, const struct nw_analysis *analysis)
{
	const struct nw_cause *cause = &analysis->cause;

	if (cause->culprit) {
		nw_add(text, "nmiwatch: likely cause: ");
		nw_add_function(text, cause->function);
		nw_add(text, " on cpu %d, ", cause->culprit->cpu);
		add_guilt(text, cause);
	} else {
		nw_add(text, "nmiwatch: cause not found: ");
		add_why_not(text, analysis);
	}
	nw_end_line(text);
}
