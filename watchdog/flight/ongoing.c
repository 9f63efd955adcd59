// SPDX-License-Identifier: GPL-2.0
/*
 * A reset gives no warning. So while any CPU is stuck, all are analysed again and again, as for a
 * report, and the verdicts are recorded with their names.
 *
 * A stuck CPU does that in its own pulses, where its time is lost anyway. For one that gives no
 * pulse, its buddy does. Whoever gets the bit lock does it for all, and nobody waits for it.
 *
 * Nothing is written when an incident ends. The reader sees that from the CPU's later samples.
 */
#include "bank.h"
#include "draft.h"
#include "memory.h"
#include "ongoing.h"
#include "samples.h"
#include "system.h"
#include "watchdog/detect/grace.h"
#include "watchdog/detect/haste.h"
#include "watchdog/detect/knobs.h"
#include "watchdog/incident/life_cycle.h"
#include "watchdog/report/buffer.h"
#include "watchdog/snapshot/conclude.h"

#define MAX_INCIDENTS	8
#define INCIDENT_BYTES	5000
#define STACK_BYTES	1600

#define NEAR_NS		(100 * NSEC_PER_MSEC)

/* Between records: a part of the time so far, within these. */
#define GAPS_SO_FAR	4
#define LEAST_GAP_NS	(100 * NSEC_PER_MSEC)
#define MOST_GAP_NS	(500 * NSEC_PER_MSEC)
/* And this many times as long as the last took, unless it was paused. */
#define GAP_PER_RECORD	16
#define MOST_REST_NS	(2ULL * NSEC_PER_SEC)

/* The holder of @busy writes the rest. Anyone reads @next_ns. */
static unsigned long busy;
static u64 next_ns;
static unsigned int turn;
static struct nw_report_buffer *buf;
static struct nw_draft *draft;

static bool is_worth_recording(const struct nw_stuck *stuck)
{
	const struct nw_node *node = &stuck->node;

	if (nw_is_task(node) ||
	    (stuck->kind == NW_KIND_HOG && nw_recorded_state(node->cpu) < NW_CPU_HOG))
		return false;
	return node->live.stuck_ns >= NW_BRIEF_NS / 2 ||
	       nw_has_reached(nw_incident(node->cpu, stuck->kind), NW_LOCKUP);
}

static noinline_for_stack void say(const struct nw_analysis *analysis, const struct nw_stuck *stuck)
{
	struct nw_finding *finding = &buf->report.finding;
	struct nw_incident *incident = &buf->entry.incident;
	unsigned int cpu = stuck->node.cpu;

	/* If it has changed since it was collected, that is caught below. */
	data_race(*incident = *nw_incident(cpu, stuck->kind));
	if (incident->start_ns != stuck->start_ns)
		return;
	incident->length.ns = stuck->node.live.stuck_ns;
	nw_conclude(finding, analysis, &stuck->node);
	nw_draft_incident(draft, 0, incident, READ_ONCE(nw_profile(cpu, stuck->kind)->samples),
			  finding);
	if (!stuck->stack.nr_frames)
		return;
	nw_line(&draft->text, "stack samples=1");
	nw_say_stack(&draft->text, &stuck->stack, STACK_BYTES);
}

/* Those that wait for nobody come first. Returns the length of the shortest. */
static u64 say_all(const struct nw_analysis *analysis)
{
	u64 shortest_ns = U64_MAX;
	unsigned int count = 0;

	for (int waits = 0; waits < 2; waits++) {
		for (const struct nw_node *node = analysis->graph.cpus.first; node;
		     node = node->next) {
			if (!!node->edge.resource != waits ||
			    !is_worth_recording(nw_stuck_of(node)))
				continue;
			shortest_ns = min(shortest_ns, node->live.stuck_ns);
			if (count++ < MAX_INCIDENTS &&
			    draft->text.used + INCIDENT_BYTES <= draft->text.budget)
				say(analysis, nw_stuck_of(node));
		}
	}
	return shortest_ns;
}

static noinline void record(void)
{
	struct nw_analysis *analysis = &buf->report.analysis;
	struct nw_flight_bank *bank = nw_bank();
	u64 gap_ns, end_ns;

	nw_collect_early(analysis, buf->stuck, &buf->scratch);
	nw_draft_begin(draft, sizeof(bank->ongoing->text));
	gap_ns = say_all(analysis) / GAPS_SO_FAR;
	if (draft->len)
		nw_draft_store(draft, bank, &bank->ongoing[turn++ % 2].head, analysis->now);
	else
		gap_ns = 0;
	end_ns = nw_now();
	gap_ns = max(clamp_t(u64, gap_ns, LEAST_GAP_NS, MOST_GAP_NS),
		     min(GAP_PER_RECORD * (end_ns - analysis->now), MOST_REST_NS));
	WRITE_ONCE(next_ns, end_ns + gap_ns);
}

/* It must not hold up a report, nor make a lockup of a stall that is about to end. */
static bool is_due(u64 stuck_ns)
{
	u64 thresh_ns = (u64)nw_thresh_ms() * NSEC_PER_MSEC;

	return stuck_ns >= NW_BRIEF_NS && nw_now() >= READ_ONCE(next_ns) && !nw_haste() &&
	       (stuck_ns + NEAR_NS < thresh_ns || stuck_ns > thresh_ns + NEAR_NS);
}

bool nw_record_ongoing(u64 stuck_ns, bool at_once)
{
	lockdep_assert_irqs_disabled();
	if (!at_once && !is_due(stuck_ns))
		return false;
	/* Whoever prints an oops or a panic stalls, and is not to be blamed for the end. */
	if (nw_system_in_panic() || nw_in_oops() || test_and_set_bit_lock(0, &busy))
		return false;
	/* An interrupt can itself be sampled, with all the locks' addresses at hand. */
	if (!in_nmi())
		nw_grace_for_printing(true);
	record();
	if (!in_nmi())
		nw_grace_for_printing(false);
	clear_bit_unlock(0, &busy);
	return true;
}

int nw_ongoing_setup(void)
{
	buf = nw_alloc_buffer();
	draft = nw_alloc(sizeof(*draft));
	return buf && draft ? 0 : -ENOMEM;
}
