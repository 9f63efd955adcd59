// SPDX-License-Identifier: GPL-2.0
/* A chain of tasks goes on in the graph of the stuck CPUs, which is made as for a lockup. */
#include "clock.h"
#include "cpus.h"
#include "watchdog/detect/hog.h"

/* A CPU stays stuck if it has been for two passes, or this long. */
#define STEADY_NS	(200 * NSEC_PER_MSEC)
#define STEADY_LOOKS	3

static void collect(struct nw_survey *survey)
{
	nw_hurry_hogs(nw_now() + 2 * survey->period_ns + STEADY_NS);
	nw_collect_cpus(&survey->analysis, survey->cpus, &survey->scratch);
	/* A CPU that stands still in its idle code is rather one that its host does not run. */
	for (struct nw_node *cpu = survey->analysis.graph.cpus.first; cpu; cpu = cpu->next) {
		if (!cpu->guilty || cpu->live.owner.evidence ||
		    nw_stuck_of(cpu)->stack.context != NMIWATCH_CONTEXT_IDLE)
			continue;
		cpu->guilty = 0;
		cpu->diagnosis = (struct nw_diagnosis) { NW_SYMPTOM_SILENT };
	}
}

struct nw_node *nw_busy_cpus(struct nw_survey *survey)
{
	if (!survey->has_cpus)
		collect(survey);
	survey->has_cpus = true;
	return survey->analysis.graph.cpus.first;
}

/* A hog gets looks at its code only once it has failed to give way. */
bool nw_stays_stuck(const struct nw_survey *survey, const struct nw_node *cpu)
{
	const struct nw_stuck *stuck = nw_stuck_of(cpu);

	if (cpu->live.stuck_ns < min_t(u64, 2 * survey->period_ns, STEADY_NS))
		return false;
	return stuck->kind != NW_KIND_HOG ||
	       (stuck->tid != current->pid && cpu->live.owner.looks >= STEADY_LOOKS);
}

bool nw_has_busy_cpu(const struct nw_survey *survey)
{
	const struct nw_node *cpu = survey->has_cpus ? survey->analysis.graph.cpus.first : NULL;

	while (cpu && nw_stuck_of(cpu)->tid == current->pid)
		cpu = cpu->next;
	return cpu;
}

bool nw_has_undecided_cpu(struct nw_survey *survey)
{
	const struct nw_node *cpu = nw_busy_cpus(survey);

	while (cpu && (nw_stays_stuck(survey, cpu) || nw_stuck_of(cpu)->tid == current->pid))
		cpu = cpu->next;
	return cpu;
}

struct nw_node *nw_stuck_cpu(struct nw_survey *survey, int cpu)
{
	struct nw_node *node = nw_busy_cpus(survey);

	while (node && node->cpu != cpu)
		node = node->next;
	return node && nw_stays_stuck(survey, node) ? node : NULL;
}

struct nw_node *nw_node_for(struct nw_survey *survey, struct nw_task *task)
{
	struct nw_node *cpu = task->on_cpu ? nw_stuck_cpu(survey, task->cpu) : NULL;

	return cpu ?: &task->stuck.node;
}
