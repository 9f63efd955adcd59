// SPDX-License-Identifier: GPL-2.0
/* The report's lines on the other CPUs that matter, the most telling first. */
#include <linux/minmax.h>

#include "cause.h"
#include "compat/slab.h"
#include "others.h"
#include "watchdog/incident/symbol.h"

#define STACK_BYTES	480
#define MAX_PLACES	4
#define MAX_SAID	(3 * NW_MAX_CHAIN)

/* Some of the nodes: those whose stacks, or whose locks, the report has shown. */
struct shown {
	unsigned int count;
	const struct nw_node *nodes[MAX_SAID];
};

struct said {
	struct shown stacks;
	struct shown locks;
};

static void add_task(struct nw_text *text, const struct nw_node *node)
{
	nw_add(text, "cpu %d, pid %u (", node->cpu, nw_stuck_of(node)->tid);
	nw_add_comm(text, nw_stuck_of(node)->comm);
	nw_add(text, ")");
}

static bool was_shown(const struct shown *shown, const struct nw_node *node)
{
	for (unsigned int i = 0; i < shown->count; i++) {
		if (shown->nodes[i] == node)
			return true;
	}
	return false;
}

/* Returns whether it is new. */
static bool show(struct shown *shown, const struct nw_node *node)
{
	if (was_shown(shown, node))
		return false;
	if (shown->count < MAX_SAID)
		shown->nodes[shown->count++] = node;
	return true;
}

/* The interrupted code gets room of its own: in a self-deadlock it is the holder. */
static void say_stack(struct nw_text *text, struct said *said, const struct nw_node *node)
{
	const struct nw_stack *stack = &nw_stuck_of(node)->stack;
	unsigned int outer = nw_interrupted_frame(stack->frames, stack->nr_frames);

	if (!show(&said->stacks, node)) {
		nw_line(text, " (its stack is above)");
		return;
	}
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

static void add_oops(struct nw_text *text, const struct nw_node *oops, u64 now)
{
	add_task(text, oops);
	nw_add(text, " oopsed in ");
	nw_add_function(text, oops->diagnosis.place);
	nw_add(text, " %llu ms ago", nw_ms(now - min(now, oops->live.free_ns)));
}

/* @role is for a CPU, or for a task by what became of it. */
static void say_node(struct nw_text *text, struct said *said, const char *role,
		     const struct nw_node *node, u64 now)
{
	if (!nw_is_task(node)) {
		say_cpu(text, said, role, node);
		return;
	}
	nw_add(text, "nmiwatch: %s: %s, ", role, node->dead ? "dead" : "asleep");
	if (node->dead) {
		add_oops(text, node, now);
	} else {
		add_task(text, node);
		nw_add(text, ", last ran there");
	}
	nw_end_line(text);
	say_stack(text, said, node);
}

noinline_for_stack void nw_add_lock(struct nw_text *text, u64 address)
{
	struct nw_symbol symbol;
	unsigned int offset;

	nw_lookup(&symbol, address);
	nw_add(text, " (lock %016llx", address);
	if (symbol.size) {
		nw_add(text, " in %s", symbol.text);
	} else if (nw_find_slab_object(address, symbol.text, NW_CACHE_LEN, &offset)) {
		nw_add(text, " at offset %u in an object of slab ", offset);
		nw_add_escaped(text, symbol.text, NW_CACHE_LEN, "");
	}
	nw_add(text, ")");
}

static void say_waiters(struct nw_text *text, const struct nw_graph *graph,
			const struct nw_node *first)
{
	struct nw_cpu_list list = {};

	nw_add(text, "nmiwatch: waiting for %s lock, in ", first->live.lock ? "one" : "a");
	nw_add_function(text, first->diagnosis.place);
	nw_add(text, ": ");
	for (const struct nw_node *node = graph->cpus.first; node; node = node->next) {
		if (node->edge.first == first)
			nw_add_cpu(text, &list, node->cpu);
	}
	nw_end_cpus(text, &list);
	if (first->live.lock)
		nw_add_lock(text, first->live.lock);
	nw_end_line(text);
}

static void say_candidates(struct nw_text *text, struct said *said, const char *role,
			   const struct nw_candidates *candidates, u64 now)
{
	/* Those that wait for nothing come first. */
	for (int waits = 0; waits < 2; waits++) {
		for (unsigned int i = 0; i < nw_nr_kept(candidates); i++) {
			const struct nw_node *node = candidates->ties[i].node;

			if (nw_is_at_fault(node->diagnosis.symptom) != waits)
				say_node(text, said, role, node, now);
		}
	}
	if (nw_nr_kept(candidates) < candidates->count)
		nw_line(text, "nmiwatch: %u more CPUs could be it",
			candidates->count - nw_nr_kept(candidates));
}

static void say_lock(struct nw_text *text, struct said *said, const struct nw_analysis *analysis,
		     const struct nw_node *first)
{
	if (!show(&said->locks, first))
		return;
	/* The rest would be left out anyway, and listing each one's waiters is slow. */
	if (text->dropped) {
		text->dropped++;
		return;
	}
	say_waiters(text, &analysis->graph, first);
	if (first->edge.to)
		say_node(text, said, "likely holder", first->edge.to, analysis->now);
	else if (first->candidates.count)
		say_candidates(text, said, "possible holder", &first->candidates, analysis->now);
	else if (!was_shown(&said->stacks, first))
		say_cpu(text, said, "first waiter", first);
}

/* A holder is shown with its lock. */
static bool is_in_chain(const struct nw_analysis *analysis, const struct nw_node *node)
{
	for (unsigned int i = 0; i < analysis->cause.length; i++) {
		if (analysis->cause.chain[i] == node)
			return true;
	}
	return node->holds;
}

/* A CPU that has only just got stuck may be about to go on, or to earn a report of its own. */
static bool is_bystander(const struct nw_analysis *analysis, const struct nw_node *node,
			 u64 thresh_ns)
{
	return node != analysis->subject && !node->edge.first && !is_in_chain(analysis, node) &&
	       (node->diagnosis.symptom == NW_SYMPTOM_CALL || node->edge.to ||
		node->live.stuck_ns >= thresh_ns / 2);
}

bool nw_is_in_report(const struct nw_analysis *analysis, const struct nw_node *node, u64 thresh_ns)
{
	return node == analysis->subject || node->edge.first || is_in_chain(analysis, node) ||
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
			       nw_waits_for_cpu(example->diagnosis.symptom) ? "" : "also ");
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
		    !was_shown(&said->stacks, example))
			say_stack(text, said, example);
	}
}

static void say_chain(struct nw_text *text, struct said *said, const struct nw_analysis *analysis)
{
	const struct nw_cause *cause = &analysis->cause;

	for (unsigned int i = 0; i < cause->length; i++) {
		const struct nw_node *node = cause->chain[i];
		bool called = i && cause->chain[i - 1]->edge.resource == NW_RESOURCE_CALL;

		if (!was_shown(&said->stacks, node))
			say_node(text, said, called ? "not answering" : "awaited", node,
				 analysis->now);
		if (node->edge.first)
			say_lock(text, said, analysis, node->edge.first);
		else if (!node->edge.to)
			say_candidates(text, said, "suspect", &node->candidates, analysis->now);
	}
}

void nw_say_others(struct nw_text *text, const struct nw_analysis *analysis, u64 thresh_ns)
{
	struct said said = { .stacks = { 1, { analysis->subject } } };
	const struct nw_graph *graph = &analysis->graph;
	const struct nw_node *oops = graph->tasks.first, *first = graph->locks;

	say_chain(text, &said, analysis);
	if (oops && oops->dead && !was_shown(&said.stacks, oops)) {
		nw_add(text, "nmiwatch: earlier, ");
		add_oops(text, oops, analysis->now);
		nw_end_line(text);
	}
	for (unsigned int i = 0; first && i < MAX_PLACES; i++, first = first->next_first)
		say_lock(text, &said, analysis, first);
	say_bystanders(text, &said, analysis, thresh_ns);
	for (; first; first = first->next_first)
		say_lock(text, &said, analysis, first);
}
