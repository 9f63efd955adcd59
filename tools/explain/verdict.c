// SPDX-License-Identifier: GPL-2.0
/*
 * Fills in a wait graph from a cluster, and reads the verdicts from it. The rules are in
 * analysis/log_rules.c. A verdict in one of nmiwatch's own reports stands as it is.
 */
#include <stdint.h>
#include <stdlib.h>

#include "analysis/log_rules.h"
#include "lib/alloc.h"
#include "repeat.h"
#include "trace.h"
#include "verdict.h"

/**
 * struct log_node - a node, and the part of the log that it stands for
 * @node: comes first, for log_node_of()
 * @dump: its stack
 * @at: when it was printed
 * @verdict: empty unless the node is an incident's
 */
struct log_node {
	struct nw_node node;
	const struct dump *dump;
	const struct origin *at;
	struct verdict verdict;
};

struct log_graph {
	struct nw_graph graph;
	size_t count;
	struct log_node nodes[];
};

static const struct log_node *log_node_of(const struct nw_node *node)
{
	return (const struct log_node *)node;
}

/* In the graph, a function is the address of a frame. */
static u64 function_of(const struct frame *frame)
{
	return (uintptr_t)frame;
}

static const struct frame *frame_of(u64 function)
{
	return (const struct frame *)(uintptr_t)function; /* NOLINT(performance-no-int-to-ptr) */
}

static int compare_functions(u64 a, u64 b)
{
	return nw_compare_names(frame_of(a)->name, frame_of(b)->name);
}

static bool is_related(const struct nw_node *node, u64 function)
{
	return stack_is_related(&log_node_of(node)->dump->stack, frame_of(function));
}

static bool is_within(const struct nw_node *a, const struct nw_node *b, unsigned int seconds)
{
	return within(log_node_of(a)->at, log_node_of(b)->at, seconds);
}

static const struct frame *named(const struct frame *frame)
{
	return *frame->name ? frame : NULL;
}

/* Settles which CPU an incident is about, and which dump shows that CPU. */
static void match_dump(struct incident *incident)
{
	struct dump *dump = incident->dump;

	/* The buddy detector prints the stack of the healthy CPU that noticed. */
	if (incident->kind == NW_LOG_HARD && dump->stack.by_timer) {
		dump_clear(dump);
		trace_find_stack(dump);
		dump->pid = UNKNOWN;
	} else if (incident->cpu == UNKNOWN) {
		incident->cpu = dump->cpu;
	}
}

/* A CPU in a hard lockup does not answer RCU's request for a backtrace, nor has it moved. */
static void borrow_dump(const struct cluster *cluster, struct incident *incident)
{
	if (incident->kind != NW_LOG_RCU || has_stack(incident))
		return;
	for (size_t i = incident->index; i--;) {
		const struct incident *other = cluster->incidents[i];

		if (other->cpu == incident->cpu && other->kind == NW_LOG_HARD && other->reports &&
		    !other->ended_before && has_stack(other)) {
			incident->dump = other->dump;
			incident->borrowed = true;
			return;
		}
	}
}

static void settle_incidents(struct cluster *cluster)
{
	for (size_t i = 0; i < cluster->nr_dumps; i++)
		trace_find_stack(cluster->dumps[i]);
	for (size_t i = 0; i < cluster->nr_incidents; i++)
		match_dump(cluster->incidents[i]);
	fold_repeats(cluster);
	for (size_t i = 0; i < cluster->nr_incidents; i++)
		borrow_dump(cluster, cluster->incidents[i]);
}

/* What the incident's own lines show. Where nmiwatch has said so, that goes before the stack. */
static void describe(struct verdict *verdict, const struct incident *incident)
{
	const struct own_report *report = &incident->report;
	const struct stack *stack = &incident->dump->stack;
	bool has_kind = report->symptom != NW_SYMPTOM_UNKNOWN;

	verdict->incident = incident;
	verdict->symptom = has_kind ? report->symptom : stack->symptom;
	verdict->place = named(&report->place);
	if (!verdict->place && !(report->verdict.decided && has_kind))
		verdict->place = stack->place;
	verdict->function = stack->function;
	if (!has_stack(incident) && verdict->symptom != NW_SYMPTOM_SILENT)
		verdict->function = verdict->place ?: named(&report->handler);
	if (verdict->symptom == NW_SYMPTOM_LOCK && !report->verdict.decided)
		stack_find_suspects(stack, &verdict->suspects);
}

static struct log_node *new_node(struct log_graph *log, const struct dump *dump)
{
	struct log_node *entry = &log->nodes[log->count++];

	entry->dump = dump;
	entry->at = &dump->at;
	entry->node = (struct nw_node) {
		.cpu = dump->cpu,
		.dead = dump->kind == DUMP_OOPS,
		.diagnosis.symptom = dump->stack.symptom,
		.diagnosis.place = function_of(dump->stack.place),
		.log.kind = NW_LOG_BACKTRACE,
		.log.stack_index = dump->index,
		.log.died_atomic = dump->died_atomic,
	};
	return entry;
}

/* The function to blame in the holder that our report shows, or NULL if that is of no use. */
static const struct frame *holders_function(const struct verdict *verdict)
{
	const struct own_report *report = &verdict->incident->report;
	const struct dump *holder = report->holder;

	if (!holder)
		return NULL;
	if (report->verdict.decided)
		return holder->cpu == report->verdict.cpu && holder->stack.count ?
		       named(&report->verdict.cause) : NULL;
	if (verdict->symptom != NW_SYMPTOM_LOCK || verdict->incident->kind == NW_LOG_STALL)
		return NULL;
	return nw_is_victim(holder->stack.symptom) ? NULL : holder->stack.place;
}

static bool blames_itself(const struct incident *incident)
{
	const struct own_verdict *own = &incident->report.verdict;

	return own->decided && own->cpu == incident->cpu && !own->off_cpu;
}

/* The holder's node is not added to the graph, since it is no candidate for other edges. */
static void add_what_we_reported(struct log_graph *log, struct log_node *entry)
{
	const struct own_report *report = &entry->verdict.incident->report;
	const struct frame *function = holders_function(&entry->verdict);

	if (blames_itself(entry->verdict.incident))
		entry->node.guilty = function_of(named(&report->verdict.cause));
	if (function) {
		struct nw_node *holder = &new_node(log, report->holder)->node;

		holder->guilty = function_of(function);
		nw_link(&entry->node, holder, NW_RESOURCE_LOCK, NW_EVIDENCE_REPORT);
	}
}

static void add_incident(struct log_graph *log, const struct incident *incident)
{
	struct log_node *entry = new_node(log, incident->dump);
	const struct suspects *suspects = &entry->verdict.suspects;
	struct nw_node *node = &entry->node;

	describe(&entry->verdict, incident);
	entry->at = &incident->at;
	node->cpu = incident->cpu;
	node->masked = incident->kind == NW_LOG_HARD;
	node->diagnosis.symptom = entry->verdict.symptom;
	node->diagnosis.place = function_of(entry->verdict.place);
	node->diagnosis.handler = function_of(named(&incident->report.handler));
	node->interrupted_may_hold = suspects->count > 0;
	/* A trace that is cut short may have lost the other suspects. */
	if (suspects->count == 1 && incident->dump->ended)
		node->interrupted_holder = function_of(suspects->frames[0]);
	node->log.kind = incident->kind;
	node->log.index = incident->index;
	node->log.ended_before = incident->ended_before;
	node->log.repeated = incident->reports > 1;
	node->log.ours = incident->report.present;
	node->log.decided = incident->report.verdict.decided;
	nw_graph_add(&log->graph, node);
	add_what_we_reported(log, entry);
}

static struct log_graph *build_graph(const struct cluster *cluster)
{
	static const struct nw_log_ops ops = { .is_related = is_related, .is_within = is_within };
	size_t room = cluster->nr_dumps + cluster->nr_incidents;
	struct log_graph *log = xcalloc(1, sizeof(*log) + room * sizeof(*log->nodes));

	nw_graph_init(&log->graph, compare_functions);
	for (size_t i = 0; i < cluster->nr_incidents; i++) {
		const struct incident *incident = cluster->incidents[i];

		if (incident->reports && is_hang(incident))
			new_node(log, incident->dump)->verdict.incident = incident;
		else if (incident->reports)
			add_incident(log, incident);
	}
	for (size_t i = 0; i < cluster->nr_dumps; i++) {
		const struct dump *dump = cluster->dumps[i];

		if (dump->kind == DUMP_OOPS || (dump->kind == DUMP_LIVE && !dump->reported))
			nw_graph_add(&log->graph, &new_node(log, dump)->node);
	}
	nw_apply_log_rules(&log->graph, &ops);
	return log;
}

/* The stack of whoever holds the first lock on the path, or else of the CPU that was called. */
static const struct dump *culprit_dump(const struct nw_node *node)
{
	const struct nw_node *to = node->edge.to;

	if (to && to->edge.to && node->edge.resource == NW_RESOURCE_CALL)
		to = to->edge.to;
	return to && to != node ? log_node_of(to)->dump : NULL;
}

static const char *awaited(enum nw_symptom symptom)
{
	static const char *const words[NW_SYMPTOMS] = {
		[NW_SYMPTOM_LOCK] = "lock", [NW_SYMPTOM_CALL] = "call",
		[NW_SYMPTOM_CALLBACK] = "callback", [NW_SYMPTOM_POLL] = "write",
	};

	return words[symptom];
}

static const char *evidence_name(enum nw_evidence evidence)
{
	static const char *const words[] = {
		[NW_EVIDENCE_SUBSYSTEM] = "subsystem", [NW_EVIDENCE_INTERRUPTED] = "interrupted",
		[NW_EVIDENCE_OOPS] = "oops", [NW_EVIDENCE_ELIMINATION] = "elimination",
		[NW_EVIDENCE_MASKED] = "masked", [NW_EVIDENCE_REPORT] = "report",
	};

	return evidence < ARRAY_SIZE(words) ? words[evidence] : NULL;
}

static struct step *add_step(struct verdict *verdict, int cpu, int pid,
			     const struct frame *function)
{
	struct step *step = &verdict->chain[verdict->nr_steps++];

	*step = (struct step) { .cpu = cpu, .pid = pid, .function = function };
	return step;
}

static void follow_edges(struct verdict *verdict, const struct nw_node *node,
			 const struct nw_node *culprit)
{
	for (; culprit && node && verdict->nr_steps < MAX_STEPS; node = node->edge.to) {
		struct step *step = add_step(verdict, node->cpu, log_node_of(node)->dump->pid,
					     frame_of(node->diagnosis.place));

		if (node->edge.to) {
			step->waits_for = awaited(node->diagnosis.symptom);
			step->evidence = evidence_name(node->edge.evidence);
		} else if (verdict->culprit) {
			step->function = verdict->culprit;
		}
		if (node == culprit)
			break;
	}
}

/* A report tells of the path's two ends, and of the second CPU on it. */
static void follow_report(struct verdict *verdict)
{
	const struct incident *incident = verdict->incident;
	const struct own_verdict *own = &incident->report.verdict;
	struct step *step = add_step(verdict, incident->cpu, incident->dump->pid, verdict->place);

	step->waits_for = awaited(verdict->symptom);
	if (step->waits_for || verdict->role == ROLE_VICTIM)
		step->evidence = evidence_name(NW_EVIDENCE_REPORT);
	else
		step->function = verdict->culprit ?: verdict->place;
	if (verdict->role == ROLE_CULPRIT)
		return;
	if (own->via_cpu != UNKNOWN)
		add_step(verdict, own->via_cpu, UNKNOWN, NULL)->evidence = step->evidence;
	add_step(verdict, own->off_cpu ? UNKNOWN : own->cpu, verdict->culprit_pid,
		 verdict->culprit);
}

/* Our report's verdict needs no stack of the culprit in the log. */
static void take_own_verdict(struct verdict *verdict)
{
	const struct incident *incident = verdict->incident;
	const struct own_verdict *own = &incident->report.verdict;
	const struct dump *holder = incident->report.holder;

	verdict->role = blames_itself(incident) ? ROLE_CULPRIT : ROLE_VICTIM;
	verdict->cause = NW_CAUSE_CODE;
	verdict->confidence = own->confidence;
	verdict->culprit = named(&own->cause);
	verdict->culprit_cpu = own->cpu;
	verdict->culprit_pid = verdict->role == ROLE_CULPRIT ? incident->dump->pid : UNKNOWN;
	if (holder && holder->cpu == own->cpu) {
		if (verdict->role == ROLE_VICTIM)
			verdict->culprit_pid = holder->pid;
		if (holder->stack.count)
			verdict->culprit_dump = holder;
	}
	follow_report(verdict);
}

static void read_verdict(const struct nw_graph *graph, const struct nw_node *node,
			 struct verdict *verdict)
{
	const struct own_verdict *own = &verdict->incident->report.verdict;
	struct nw_cause cause;

	nw_find_cause(graph, node, &cause);
	verdict->role = nw_is_victim(verdict->symptom) ? ROLE_VICTIM : ROLE_UNKNOWN;
	if (cause.culprit == node)
		verdict->role = ROLE_CULPRIT;
	verdict->cause = cause.kind;
	verdict->evidence = node->edge.evidence;
	verdict->culprit = frame_of(cause.function);
	verdict->culprit_cpu = cause.culprit ? cause.culprit->cpu : UNKNOWN;
	verdict->culprit_pid = cause.culprit ? log_node_of(cause.culprit)->dump->pid : UNKNOWN;
	verdict->confidence = verdict->culprit ? CONFIDENCE_LIKELY : CONFIDENCE_UNKNOWN;
	verdict->culprit_dump = culprit_dump(node);
	verdict->lead = node->lead ? log_node_of(node->lead)->dump : NULL;

	if (verdict->role != ROLE_CULPRIT)
		verdict->suspects.count = 0;
	for (size_t i = 0; i < own->nr_suspects; i++)
		verdict->suspects.frames[verdict->suspects.count++] = &own->suspects[i];
	if (names_a_cpu(own))
		take_own_verdict(verdict);
	else
		follow_edges(verdict, node, cause.culprit);
}

static struct step *add_next_step(struct verdict *verdict, int cpu, int pid,
				  const struct frame *function)
{
	verdict->chain[verdict->nr_steps - 1].evidence = evidence_name(NW_EVIDENCE_REPORT);
	return add_step(verdict, cpu, pid, function);
}

/*
 * The blocks lead from the cause to the headline's task. They do not show where in a cycle
 * @culprit stands, nor the way to one that a later verdict names.
 */
static void follow_blocks(struct verdict *verdict, const struct block *culprit)
{
	const struct own_report *report = &verdict->incident->report;
	const struct block *blocks = report->hang->blocks;
	int pid = verdict->incident->dump->pid;

	add_step(verdict, UNKNOWN, pid, verdict->place)->waits_for = report->hang->waits_for;
	if (verdict->role == ROLE_VICTIM &&
	    (verdict->culprit_cpu != UNKNOWN || verdict->culprit_pid != UNKNOWN) &&
	    (culprit != blocks || own_verdict_says(&report->verdict, "in a deadlock"))) {
		add_next_step(verdict, verdict->culprit_cpu, verdict->culprit_pid,
			      verdict->culprit)->waits_for = culprit ? culprit->waits_for : NULL;
		return;
	}
	for (size_t i = report->hang->nr_blocks; i-- && verdict->nr_steps < MAX_STEPS;) {
		if (blocks[i].on_chain && blocks[i].pid != pid)
			add_next_step(verdict, blocks[i].cpu, blocks[i].pid,
				      named(&blocks[i].function))->waits_for = blocks[i].waits_for;
	}
}

/* A hang is in no graph: only its own report speaks of it. */
static void read_hang(struct verdict *verdict)
{
	const struct incident *incident = verdict->incident;
	const struct own_verdict *own = &incident->report.verdict;
	const struct block *block = NULL;
	bool blames = own->confidence != CONFIDENCE_UNKNOWN;

	verdict->symptom = NW_SYMPTOM_SLEEP;
	verdict->place = named(&incident->report.place);
	verdict->function = verdict->place;
	verdict->cause = blames ? NW_CAUSE_CODE : NW_CAUSE_UNKNOWN;
	verdict->confidence = own->confidence;
	verdict->culprit = named(&own->cause);
	verdict->culprit_cpu = own->decided ? own->cpu : UNKNOWN;
	verdict->culprit_pid = own->decided ? own->pid : UNKNOWN;
	if (own->decided)
		block = hang_find_block(incident->report.hang, own->cpu, own->pid);
	if (block)
		verdict->culprit_pid = block->pid;
	if (blames && block && block->dump && block->dump->stack.count)
		verdict->culprit_dump = block->dump;
	verdict->role = blames && verdict->culprit_pid == incident->dump->pid ? ROLE_CULPRIT :
			ROLE_VICTIM;
	for (size_t i = 0; i < own->nr_suspects; i++)
		verdict->suspects.frames[verdict->suspects.count++] = &own->suspects[i];
	follow_blocks(verdict, block);
}

static void list_victims(const struct cluster *cluster, struct cpulist *victims)
{
	for (size_t i = 0; i < cluster->nr_dumps; i++) {
		const struct dump *dump = cluster->dumps[i];

		if (dump->kind != DUMP_OOPS && dump->cpu >= 0 && nw_is_victim(dump->stack.symptom))
			cpulist_add(victims, dump->cpu);
	}
}

void find_verdicts(struct cluster *cluster, verdict_fn *take, void *context)
{
	struct cpulist victims = {};
	struct log_graph *log;

	settle_incidents(cluster);
	list_victims(cluster, &victims);
	log = build_graph(cluster);
	for (size_t i = 0; i < log->count; i++) {
		struct verdict *verdict = &log->nodes[i].verdict;
		const struct incident *incident = verdict->incident;

		if (!incident)
			continue;
		if (is_hang(incident))
			read_hang(verdict);
		else
			read_verdict(&log->graph, &log->nodes[i].node, verdict);
		verdict->victims = incident->report.present ? &incident->report.waiters : &victims;
		take(context, verdict);
	}
	free(log);
}
