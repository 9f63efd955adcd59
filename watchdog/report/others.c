// SPDX-License-Identifier: GPL-2.0
/* The report's lines on the other CPUs that matter, the most telling first. */
#include <linux/minmax.h>

#include "cause.h"
#include "others.h"
#include "watchdog/incident/symbol.h"

#define STACK_BYTES	480
#define MAX_POSSIBLE	4
#define MAX_PLACES	4

/* What has been said so far: a bit for each lock, and whose stacks. */
struct said {
	u32 locks;
	unsigned int nr_stacks;
	const struct nw_node *stacks[2 * NW_MAX_CHAIN];
};

static void add_task(struct nw_text *text, const struct nw_node *node)
{
	nw_add(text, "cpu %d, pid %u (", node->cpu, nw_stuck_of(node)->tid);
	nw_add_comm(text, nw_stuck_of(node)->comm);
	nw_add(text, ")");
}

static bool was_shown(const struct said *said, const struct nw_node *node)
{
	for (unsigned int i = 0; i < said->nr_stacks; i++) {
		if (said->stacks[i] == node)
			return true;
	}
	return false;
}

/* The interrupted code gets room of its own: in a self-deadlock it is the holder. */
static void say_stack(struct nw_text *text, struct said *said, const struct nw_node *node)
{
	const struct nw_stack *stack = &nw_stuck_of(node)->stack;
	unsigned int outer = nw_interrupted_frame(stack->frames, stack->nr_frames);

	if (was_shown(said, node)) {
		nw_line(text, " (its stack is above)");
		return;
	}
	if (said->nr_stacks < ARRAY_SIZE(said->stacks))
		said->stacks[said->nr_stacks++] = node;
	if (node->diagnosis.symptom == NW_SYMPTOM_SILENT)
		nw_line(text, " (no live stack: it is not responding)");
	nw_say_frames(text, stack->frames, outer,
		      outer < stack->nr_frames ? STACK_BYTES / 2 : STACK_BYTES);
	if (outer < stack->nr_frames) {
		nw_line(text, " </IRQ>");
		nw_say_frames(text, stack->frames + outer, stack->nr_frames - outer, STACK_BYTES);
	}
	if (node->live.from_memory)
		nw_line(text, NW_FROM_MEMORY);
}

static void say_cpu(struct nw_text *text, struct said *said, const char *role,
		    const struct nw_node *node)
{
	nw_add(text, "nmiwatch: %s: ", role);
	add_task(text, node);
	nw_line(text, ", no context switch for %llu ms, interrupts %s",
		nw_ms(nw_stuck_of(node)->unscheduled_ns), node->masked ? "off" : "on");
	say_stack(text, said, node);
}

static void say_oops(struct nw_text *text, const char *role, const struct nw_node *oops, u64 now)
{
	nw_add(text, "nmiwatch: %s, ", role);
	add_task(text, oops);
	nw_add(text, " oopsed in ");
	nw_add_function(text, oops->diagnosis.place);
	nw_line(text, " %llu ms ago", nw_ms(now - min(now, oops->live.free_ns)));
}

static void say_waiters(struct nw_text *text, const struct nw_graph *graph,
			const struct nw_lock *lock)
{
	struct nw_cpu_list list = {};
	struct nw_symbol symbol;

	nw_add(text, "nmiwatch: waiting for %s lock, in ", lock->address ? "one" : "a");
	nw_add_function(text, lock->first->diagnosis.place);
	nw_add(text, ": ");
	for (const struct nw_node *node = graph->cpus.first; node; node = node->next) {
		if (node->edge.lock == lock)
			nw_add_cpu(text, &list, node->cpu);
	}
	nw_end_cpus(text, &list);
	if (lock->address) {
		nw_lookup(&symbol, lock->address);
		nw_add(text, " (lock %016llx%s%s)", lock->address, symbol.size ? " in " : "",
		       symbol.size ? symbol.text : "");
	}
	nw_end_line(text);
}

static void say_possible_holders(struct nw_text *text, struct said *said,
				 const struct nw_graph *graph, const struct nw_lock *lock)
{
	const struct nw_node *node;
	unsigned int shown = 0;

	/* Those that wait for nothing come first. */
	for (int waits = 0; waits < 2; waits++) {
		for (node = graph->cpus.first; node && shown < MAX_POSSIBLE; node = node->next) {
			if (node->may_hold & nw_lock_bit(graph, lock) &&
			    nw_is_at_fault(node->diagnosis.symptom) != waits) {
				say_cpu(text, said, "possible holder", node);
				shown++;
			}
		}
	}
	if (shown < lock->nr_possible)
		nw_line(text, "nmiwatch: %u more CPUs could hold it", lock->nr_possible - shown);
}

static void say_lock(struct nw_text *text, struct said *said, const struct nw_analysis *analysis,
		     const struct nw_lock *lock)
{
	const struct nw_graph *graph = &analysis->graph;

	if (said->locks & nw_lock_bit(graph, lock))
		return;
	said->locks |= nw_lock_bit(graph, lock);
	say_waiters(text, graph, lock);
	if (lock->holder && lock->holder->dead) {
		say_oops(text, "likely holder: dead", lock->holder, analysis->now);
		say_stack(text, said, lock->holder);
	} else if (lock->holder) {
		say_cpu(text, said, "likely holder", lock->holder);
	} else if (lock->nr_possible) {
		say_possible_holders(text, said, graph, lock);
	} else if (!was_shown(said, lock->first)) {
		say_cpu(text, said, "first waiter", lock->first);
	}
}

/* A CPU that has only just got stuck may be about to go on, or to earn a report of its own. */
static bool is_bystander(const struct nw_analysis *analysis, const struct nw_node *node,
			 u64 thresh_ns)
{
	return node != analysis->subject && !node->edge.lock && !node->holds &&
	       (node->diagnosis.symptom == NW_SYMPTOM_CALL || node->live.stuck_ns >= thresh_ns / 2);
}

bool nw_is_in_report(const struct nw_analysis *analysis, const struct nw_node *node, u64 thresh_ns)
{
	return node == analysis->subject || node->edge.lock || node->holds ||
	       is_bystander(analysis, node, thresh_ns);
}

static bool do_the_same(const struct nw_node *a, const struct nw_node *b)
{
	return a->diagnosis.symptom == b->diagnosis.symptom && a->masked == b->masked &&
	       a->live.place_start == b->live.place_start;
}

/* The index of the one of @examples that does the same as @node, or @count. */
static unsigned int find_example(const struct nw_node **examples, unsigned int count,
				 const struct nw_node *node)
{
	unsigned int i = 0;

	while (i < count && !do_the_same(node, examples[i]))
		i++;
	return i;
}

/* A line and a stack for each of the first few things that they do, and a line for the rest. */
static void say_bystanders(struct nw_text *text, struct said *said,
			   const struct nw_analysis *analysis, u64 thresh_ns)
{
	const struct nw_node *examples[MAX_PLACES], *node;
	unsigned int count = 0;

	for (node = analysis->graph.cpus.first; node && count < MAX_PLACES; node = node->next) {
		if (is_bystander(analysis, node, thresh_ns) &&
		    find_example(examples, count, node) == count)
			examples[count++] = node;
	}
	for (unsigned int i = 0; i <= count; i++) {
		const struct nw_node *example = i < count ? examples[i] : NULL;
		struct nw_cpu_list list = {};

		if (example) {
			nw_add(text, "nmiwatch: %s",
			       example->diagnosis.symptom == NW_SYMPTOM_CALL ? "" : "also ");
			nw_add_symptom(text, &example->diagnosis, example->masked);
		} else {
			nw_add(text, "nmiwatch: also stuck, elsewhere");
		}
		nw_add(text, ": ");
		for (node = analysis->graph.cpus.first; node; node = node->next) {
			if (is_bystander(analysis, node, thresh_ns) &&
			    find_example(examples, count, node) == i)
				nw_add_cpu(text, &list, node->cpu);
		}
		nw_end_cpus(text, &list);
		if (list.count)
			nw_end_line(text);
		text->len = 0;
		if (example && !do_the_same(analysis->subject, example) &&
		    !was_shown(said, example))
			say_stack(text, said, example);
	}
}

void nw_say_others(struct nw_text *text, const struct nw_analysis *analysis, u64 thresh_ns)
{
	struct said said = { .nr_stacks = 1, .stacks = { analysis->subject } };
	const struct nw_graph *graph = &analysis->graph;
	const struct nw_node *oops = graph->oopses.last;

	for (unsigned int i = 0; i < analysis->cause.length; i++) {
		const struct nw_node *node = analysis->cause.chain[i];

		if (!was_shown(&said, node))
			say_cpu(text, &said, "not answering", node);
		if (node->edge.lock)
			say_lock(text, &said, analysis, node->edge.lock);
	}
	if (oops && !was_shown(&said, oops))
		say_oops(text, "earlier", oops, analysis->now);
	for (unsigned int i = 0; i < min_t(unsigned int, graph->nr_locks, MAX_PLACES); i++)
		say_lock(text, &said, analysis, &graph->locks[i]);
	say_bystanders(text, &said, analysis, thresh_ns);
	for (unsigned int i = 0; i < graph->nr_locks; i++)
		say_lock(text, &said, analysis, &graph->locks[i]);
}
