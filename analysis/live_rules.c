// SPDX-License-Identifier: GPL-2.0
/*
 * Who keeps a CPU waiting, told from the running kernel. ties.c and callees.c find each waiter's
 * candidates, and this makes edges of them. A wrong accusation is worse than none, so where the
 * evidence leaves a choice, none is made.
 */
#include "live_rules.h"
#include "ties.h"

/* How many locks and pollers get a search of all nodes, besides those on the subject's path. */
#define MAX_SEARCHES 64

static struct nw_node **place_in_tree(struct nw_graph *graph, u64 address)
{
	struct nw_node **link = &graph->by_address;

	for (u64 hash = address * 0x9e3779b97f4a7c15ULL; *link && (*link)->live.lock != address;
	     hash <<= 1)
		link = &(*link)->below[hash >> 63];
	return link;
}

/* Without an address, a lock is known by where it is waited for. */
static struct nw_node **place_in_list(struct nw_graph *graph, const struct nw_node *waiter)
{
	struct nw_node **link, **same_site = NULL;
	unsigned int nr_same_site = 0;

	for (link = &graph->locks; *link; link = &(*link)->next_first) {
		if ((*link)->diagnosis.place != waiter->diagnosis.place)
			continue;
		if (!(*link)->live.lock)
			return link;
		same_site = link;
		nr_same_site++;
	}
	return nr_same_site == 1 ? same_site : link;
}

static void sort_waiters(struct nw_graph *graph, bool with_address)
{
	struct nw_node **end = &graph->locks;

	for (struct nw_node *node = graph->cpus.first; node; node = node->next) {
		struct nw_node **link, *first;

		if (node->diagnosis.symptom != NW_SYMPTOM_LOCK || !!node->live.lock != with_address)
			continue;
		link = with_address ? place_in_tree(graph, node->live.lock) :
				      place_in_list(graph, node);
		if (with_address && !*link) {
			*end = node;
			end = &node->next_first;
		}
		*link = *link ?: node;
		first = *link;
		node->edge.resource = NW_RESOURCE_LOCK;
		node->edge.first = first;
		if (node->live.waiting_ns < first->live.waiting_ns)
			first->live.waiting_ns = node->live.waiting_ns;
	}
}

static bool may_poll(const struct nw_node *node)
{
	return nw_is_running(node->diagnosis.symptom) && node->live.outlook &&
	       (node->live.outlook->polls[0].address || node->live.owner.polls_unseen);
}

static bool is_tied(const struct nw_candidates *candidates)
{
	return candidates->count && candidates->ties[0].strength >= NW_TIED;
}

/* A loop is a wait only once it is known for whom. */
static void search_for_writer(struct nw_graph *graph, struct nw_node *poller)
{
	poller->candidates.count = 0;
	for (struct nw_node *node = graph->cpus.first; node; node = node->next)
		nw_offer(&poller->candidates, nw_tie_to_poll(node, poller));
	if (!is_tied(&poller->candidates))
		return;
	poller->diagnosis.symptom = NW_SYMPTOM_POLL;
	poller->edge.resource = NW_RESOURCE_WRITE;
}

/* Returns whether there was anything to do. */
static bool search(struct nw_graph *graph, struct nw_node *waiter)
{
	struct nw_node *node;

	waiter = waiter->edge.first ?: waiter;
	if (waiter->searched || (!waiter->edge.first && !may_poll(waiter)))
		return false;
	waiter->searched = true;
	if (!waiter->edge.first) {
		search_for_writer(graph, waiter);
		return true;
	}
	for (node = graph->cpus.first; node; node = node->next)
		nw_offer(&waiter->candidates, nw_tie_to_lock(node, waiter));
	for (node = graph->tasks.first; node; node = node->next)
		nw_offer(&waiter->candidates, nw_tie_to_lock(node, waiter));
	return true;
}

static void search_path(struct nw_graph *graph, struct nw_node *node)
{
	for (unsigned int i = 0; i < graph->cpus.count; i++) {
		search(graph, node);
		if (!is_tied(nw_candidates_of(node)))
			return;
		node = nw_candidates_of(node)->ties[0].node;
	}
}

static bool has_place(const struct nw_node *node)
{
	return node->task ? node->live.place_start : nw_is_at_fault(node->diagnosis.symptom);
}

static bool end_alike(const struct nw_node *a, const struct nw_node *b)
{
	if (a == b || (a->edge.first && a->edge.first == b->edge.first))
		return true;
	/* Both are in a cycle. */
	if (a->edge.to && b->edge.to) {
		for (const struct nw_node *node = a->edge.to; node != a; node = node->edge.to) {
			if (node == b)
				return true;
		}
	}
	return has_place(a) && has_place(b) && a->live.place_start == b->live.place_start;
}

/* Several count as one if they lead to one cause. It is then the one that is nearest to that. */
static const struct nw_tie *choose(const struct nw_node *waiter, bool among_several)
{
	const struct nw_candidates *candidates = nw_candidates_of(waiter);
	const struct nw_tie *chosen = candidates->ties;
	const struct nw_node *end;

	if (!is_tied(candidates) || (candidates->count > 1 && !among_several))
		return NULL;
	end = nw_follow(chosen->node);
	for (unsigned int i = 1; i < nw_nr_kept(candidates); i++) {
		const struct nw_tie *tie = &candidates->ties[i];

		if (!end_alike(end, nw_follow(tie->node)))
			return NULL;
		if (chosen->node->edge.to && !tie->node->edge.to)
			chosen = tie;
	}
	return chosen;
}

void nw_draw_edge(struct nw_node *node, bool among_several)
{
	const struct nw_tie *tie = node->edge.to ? NULL : choose(node, among_several);

	if (!tie)
		return;
	nw_link(node, tie->node, node->edge.resource, tie->evidence);
	node->edge.address = tie->address;
	node->edge.function = tie->function;
	node->edge.interrupted = tie->interrupted;
	tie->node->awaited = true;
	tie->node->holds |= !!node->edge.first;
}

static void draw_edges(struct nw_graph *graph, bool among_several)
{
	for (struct nw_node *node = graph->cpus.first; node; node = node->next)
		nw_draw_edge(node, among_several);
}

static bool is_sure(const struct nw_node *node)
{
	const struct nw_owner *owner = &node->live.owner;

	if (node->live.from_memory || owner->looks < 2 || owner->evidence == NW_OWNER_NONE ||
	    owner->evidence == NW_OWNER_INNERMOST || owner->evidence == NW_OWNER_OPEN)
		return false;
	/* One that holds up nobody may be polling for a task that sleeps. */
	return node->awaited || owner->evidence == NW_OWNER_ENDLESS ||
	       (!owner->polls_ram && !owner->polls_unseen);
}

/*
 * A CPU that polls is a culprit only if no other could be the one that it waits for. One that was
 * seen to be may since have been preempted.
 */
static void find_guilty(struct nw_graph *graph)
{
	unsigned int searches = 0;

	for (struct nw_node *node = graph->cpus.first; node; node = node->next) {
		if (!nw_is_at_fault(node->diagnosis.symptom))
			continue;
		/* Those that wait for it have been found since, and are no longer candidates. */
		if (node->candidates.count && (node->awaited || searches++ < MAX_SEARCHES))
			search_for_writer(graph, node);
		if (node->candidates.count || node->live.owner.is_victim)
			continue;
		/* The innermost calls on a stack that is read from memory may be long over. */
		if (node->live.from_memory && !node->live.owner.evidence)
			continue;
		node->guilty = node->diagnosis.place;
		node->sure = is_sure(node);
	}
}

void nw_apply_live_rules(struct nw_graph *graph, const struct nw_live_ops *ops,
			 struct nw_node *subject)
{
	unsigned int searches = 0;

	sort_waiters(graph, true);
	sort_waiters(graph, false);
	nw_find_callees(graph, ops);
	if (subject)
		search_path(graph, subject);
	for (struct nw_node *node = graph->cpus.first; node && searches < MAX_SEARCHES;
	     node = node->next)
		searches += search(graph, node);
	draw_edges(graph, false);
	draw_edges(graph, true);
	find_guilty(graph);
}

bool nw_consider_task(struct nw_graph *graph, struct nw_node *task)
{
	bool tied = false;

	for (struct nw_node *first = graph->locks; first; first = first->next_first) {
		struct nw_tie tie = nw_tie_to_lock(task, first);

		if (tie.strength < NW_TIED || is_tied(&first->candidates))
			continue;
		nw_offer(&first->candidates, tie);
		tied = true;
	}
	if (tied) {
		nw_graph_add(graph, task);
		draw_edges(graph, false);
	}
	return tied;
}
