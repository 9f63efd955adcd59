// SPDX-License-Identifier: GPL-2.0
/*
 * A verdict that is not proven stays open while its incident lasts. If it has no culprit, the CPUs
 * are analysed again, after a search for a sleeping holder. And when a lock's waiter gets
 * through, whoever left its loop at that moment has handed the lock over.
 *
 * Only a printer runs this, with no lock. With a stand-in beside it, a verdict may be missed.
 */
#include "causes.h"
#include "clock.h"
#include "findings.h"
#include "health.h"
#include "history.h"
#include "later.h"
#include "thread.h"
#include "watchdog/detect/knobs.h"
#include "watchdog/incident/symbol.h"
#include "watchdog/snapshot/observe.h"
#include "watchdog/snapshot/sleeper.h"

#define MAX_OPEN	16

/* By then every stuck CPU has had several more looks at its code. */
#define RETRY_NS	(100 * NSEC_PER_MSEC)

/* A sleeping holder is missed while it is awake, so the first few locks get several tries. */
#define LOCK_TRIES	4
#define MAX_RETRIED	4

/* How much longer each waits for a search, whose worker may be stuck too. */
#define SEARCH_NS	(10ULL * NSEC_PER_SEC)

/**
 * struct open_verdict - one that may yet get better
 * @id: of its incident in the log; zero for a free slot
 * @pending: its report, until the incident ends
 * @due_ns: when to analyse again, or after the end to look for a hand-over; zero for never
 * @end_ns: when the incident ended, or zero
 * @lock: one to search the sleeping tasks for; zero once that has begun
 * @sleeper: the task that a search had found before
 * @tries: how often it has been analysed again
 * @has_cpu: it knows the culprit's CPU
 * @folded: it got no report of its own
 */
struct open_verdict {
	u64 id;
	const struct nw_pending *pending;
	u64 due_ns;
	u64 end_ns;
	u64 lock;
	u32 sleeper;
	u8 tries;
	bool has_cpu;
	bool folded;
};

static struct open_verdict open_verdicts[MAX_OPEN];

static struct open_verdict *with_id(u64 id)
{
	for (struct open_verdict *open = open_verdicts; open < open_verdicts + MAX_OPEN; open++) {
		if (open->id == id)
			return open;
	}
	return NULL;
}

static bool may_be_handed_over(const struct nw_finding *finding)
{
	if (finding->chain[0].resource != NW_RESOURCE_LOCK)
		return false;
	if (finding->confidence == NW_UNKNOWN)
		return finding->length == 1;
	return finding->confidence == NW_LIKELY && finding->kind == NW_CAUSE_CODE &&
	       finding->length == 2 && finding->culprit;
}

static u64 unheld_lock(const struct nw_finding *finding)
{
	const struct nw_hop *last = nw_last_hop(finding);

	return last->resource == NW_RESOURCE_LOCK ? last->address : 0;
}

void nw_reconsider_later(const struct nw_pending *pending, u64 id, const struct nw_finding *finding,
			 bool folded)
{
	bool retry = !finding->culprit && finding->doubt != NW_DOUBT_OVER &&
		     finding->doubt < NW_DOUBT_CONSOLE;
	struct open_verdict *open = with_id(0);

	if (!id || !open || (!retry && !may_be_handed_over(finding)))
		return;
	*open = (struct open_verdict) {
		.id = id,
		.pending = pending,
		.due_ns = retry ? nw_now() + (folded ? 0 : RETRY_NS) : 0,
		.lock = retry ? unheld_lock(finding) : 0,
		.sleeper = nw_found_sleeper(),
		.has_cpu = finding->confidence,
		.folded = folded,
	};
}

void nw_note_end(const struct nw_pending *pending, u64 id)
{
	struct open_verdict *open = id ? with_id(id) : NULL;

	if (!open)
		return;
	open->lock = 0;
	open->end_ns = pending->latest.last_ns;
	open->due_ns = open->end_ns + 2 * nw_limits(pending->cpu).period_ns;
}

/* The culprit's module may have gone meanwhile, and its names with it. */
static void revise(struct nw_report_buffer *buf, const struct open_verdict *open,
		   const struct nw_incident *incident)
{
	const struct nw_finding *finding = &buf->report.finding;
	u64 function = finding->culprit ?: finding->suspects[0].function;
	struct nw_symbol symbol;

	nw_lookup(&symbol, function);
	if (!symbol.size || !nw_incident_log_revise(open->id, finding))
		return;
	nw_count_verdict(nw_kind_name(incident->kind, nw_is_lockup(incident)),
			 nw_confidence_name(finding->confidence), finding->culprit);
	if (!open->folded)
		nw_say_later_verdict(&buf->text, &buf->report);
}

static void analyse_again(struct nw_report_buffer *buf, struct open_verdict *open)
{
	struct nw_report *report = &buf->report;

	open->due_ns = 0;
	open->lock = 0;
	nw_analyse_pending(buf, open->pending);
	if (report->analysis.late)
		return;
	if (report->finding.culprit || (report->finding.confidence && !open->has_cpu)) {
		revise(buf, open, report->incident);
	} else if (unheld_lock(&report->finding) && open < open_verdicts + MAX_RETRIED &&
		   ++open->tries < LOCK_TRIES) {
		open->due_ns = nw_now() + (RETRY_NS << open->tries);
		open->lock = unheld_lock(&report->finding);
		open->sleeper = nw_found_sleeper();
	}
}

/* A CPU that has had no pulse since may only have been paused. */
static bool left_loop_at(unsigned int cpu, u64 function, u64 end_ns)
{
	u64 seen_ns = nw_last_seen_in(cpu, function), period_ns = nw_limits(cpu).period_ns;

	return seen_ns && seen_ns + period_ns >= end_ns && seen_ns <= end_ns + period_ns / 2 &&
	       (nw_last_pulse_ns(cpu) > seen_ns ||
		READ_ONCE(nw_last_check(cpu)->free_ns) > seen_ns || !nw_is_overdue(cpu, nw_now()));
}

/* Makes the suspect that alone left its loop the holder. */
static bool find_giver(struct nw_finding *finding, u64 end_ns)
{
	const struct nw_suspect *giver = NULL;
	const struct nw_finding *own;

	for (unsigned int i = 0; i < NW_MAX_SUSPECTS; i++) {
		const struct nw_suspect *suspect = &finding->suspects[i];

		if (!suspect->function || !left_loop_at(suspect->cpu, suspect->function, end_ns))
			continue;
		if (giver)
			return false;
		giver = suspect;
	}
	if (!giver || !giver->may_hand_over)
		return false;
	own = nw_finding_against(giver->cpu, giver->function);
	if (!own)
		return false;
	finding->length = 2;
	finding->chain[1] = own->chain[0];
	finding->kind = own->kind;
	finding->doubt = NW_DOUBT_NONE;
	finding->culprit = own->culprit;
	finding->culprit_cpu = own->culprit_cpu;
	finding->culprit_tid = own->culprit_tid;
	finding->stack = own->stack;
	finding->owner = own->owner;
	memcpy(finding->suspects, own->suspects, sizeof(own->suspects));
	return true;
}

static void look_for_handover(struct nw_report_buffer *buf, const struct open_verdict *open)
{
	struct nw_finding *finding = &buf->report.finding;

	if (!nw_incident_log_find(open->id, &buf->entry) ||
	    !may_be_handed_over(&buf->entry.finding))
		return;
	*finding = buf->entry.finding;
	finding->complaint = NW_COMPLAINT_NONE;
	if (finding->confidence ? !left_loop_at(finding->culprit_cpu,
						nw_function_start(finding->culprit), open->end_ns) :
				  !find_giver(finding, open->end_ns))
		return;
	finding->chain[0].evidence = NW_EVIDENCE_HANDOVER;
	finding->chain[0].next_function = 0;
	finding->confidence = finding->culprit ? NW_PROVEN : NW_LIKELY;
	revise(buf, open, &buf->entry.incident);
}

static void on_search_done(void)
{
	unsigned long flags;

	nw_set_attention(true);
	local_irq_save(flags);
	nw_queue_work();
	local_irq_restore(flags);
}

static void search_for(u64 lock)
{
	nw_search_sleepers(lock, on_search_done);
	for (struct open_verdict *open = open_verdicts; open < open_verdicts + MAX_OPEN; open++) {
		if (open->lock == lock)
			open->lock = 0;
	}
}

static bool is_time_to_retry(const struct open_verdict *open, u64 now)
{
	if (open->sleeper != nw_found_sleeper() || now >= open->due_ns + SEARCH_NS)
		return true;
	return now >= open->due_ns && !open->lock && !nw_is_searching_sleepers();
}

/* Returns whether it has made an analysis. */
static bool reconsider(struct nw_report_buffer *buf, struct open_verdict *open, u64 now)
{
	if (open->lock && !nw_is_searching_sleepers())
		search_for(open->lock);
	if (open->end_ns && now >= open->due_ns) {
		look_for_handover(buf, open);
		open->id = 0;
	} else if (!open->end_ns && open->due_ns && is_time_to_retry(open, now)) {
		analyse_again(buf, open);
		return true;
	}
	return false;
}

/* None of it is urgent enough for an interrupt, or to hold up the next report for long. */
void nw_reconsider(struct nw_report_buffer *buf)
{
	bool may_work = in_task() && nw_in_thread();

	for (struct open_verdict *open = open_verdicts; open < open_verdicts + MAX_OPEN; open++) {
		if (open->id && may_work)
			may_work = !reconsider(buf, open, nw_now());
		if (open->id && open->due_ns)
			nw_set_attention(true);
	}
}
