// SPDX-License-Identifier: GPL-2.0
/*
 * Only a writer with a cause of its own counts. One that waits for the poller is its victim, and
 * one that merely sleeps may be doing so by design.
 */
#include "code.h"
#include "cpus.h"
#include "writers.h"

/* In one pass. A task's code is looked at once in each sleep, so later passes get further. */
#define MAX_POLLERS	4
#define MAX_LOOKS	4

static bool link_if_writer(struct nw_node *poller, struct nw_node *writer)
{
	const struct nw_outlook *outlook = &nw_stuck_of(writer)->outlook;
	const struct nw_poll *polls = nw_stuck_of(poller)->outlook.polls;

	for (unsigned int i = 0; i < outlook->nr_writes; i++) {
		const struct nw_write *write = &outlook->writes[i];

		for (unsigned int j = 0; j < NW_MAX_POLLS && polls[j].address; j++) {
			if (!nw_hits(write, polls[j].address, polls[j].size))
				continue;
			nw_link(poller, writer, NW_RESOURCE_WRITE, NW_EVIDENCE_WRITE);
			poller->edge.address = polls[j].address;
			poller->edge.function = write->function;
			if (!poller->task)
				poller->diagnosis.symptom = NW_SYMPTOM_POLL;
			writer->awaited = true;
			return true;
		}
	}
	return false;
}

static void find_writer(struct nw_survey *survey, struct nw_node *poller, unsigned int *looks)
{
	struct nw_task *task;

	for (struct nw_node *cpu = nw_busy_cpus(survey); cpu; cpu = cpu->next) {
		if (nw_stays_stuck(survey, cpu) && nw_follow(cpu) != poller &&
		    link_if_writer(poller, cpu))
			return;
	}
	list_for_each_entry(task, &survey->tasks, list) {
		struct nw_node *node = &task->stuck.node;

		cond_resched();
		if (task->visited != survey->pass || !node->edge.to || nw_follow(node) == poller)
			continue;
		if (!task->sleep.has_code && (*looks)++ < MAX_LOOKS)
			nw_look_at_task(survey, task, NULL);
		if (task->sleep.has_code && link_if_writer(poller, node))
			return;
	}
}

void nw_find_writers(struct nw_survey *survey)
{
	const struct nw_node *last = NULL;
	unsigned int pollers = 0, looks = 0;
	struct nw_task *task;

	list_for_each_entry(task, &survey->tasks, list) {
		struct nw_node *end;

		cond_resched();
		if (task->visited != survey->pass || !task->stuck.node.edge.to)
			continue;
		/* All nodes are the survey's own. */
		end = (struct nw_node *)nw_follow(&task->stuck.node);
		if (end == last || end->edge.resource || !end->live.owner.polls_ram)
			continue;
		if (pollers++ == MAX_POLLERS)
			return;
		last = end;
		find_writer(survey, end, &looks);
	}
}
