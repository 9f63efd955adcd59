// SPDX-License-Identifier: GPL-2.0
/* A CPU that waits is a victim, and no function in its stack is blamed for that. */
#include "cluster.h"
#include "traits.h"

/* This many CPUs do not get stuck in unrelated code at once by their own fault. */
#define PAUSE_CPUS	3
#define PAUSE_S		2

static const struct frame *named(const struct frame *frame)
{
	return *frame->name ? frame : NULL;
}

static void trust_report(struct incident *incident)
{
	const struct own_report *report = &incident->report;
	struct verdict *verdict = &incident->verdict;

	verdict->culprit = named(&report->cause);
	if (!verdict->culprit)
		return;
	verdict->ground = GROUND_REPORT;
	verdict->culprit_cpu = report->cause_cpu;
	verdict->role = report->cause_cpu == incident->cpu ? ROLE_CULPRIT : ROLE_VICTIM;
	if (report->holder && report->holder->cpu == report->cause_cpu &&
	    report->holder->stack.count)
		verdict->evidence = report->holder;
}

/* What the incident's own lines show. */
static void judge_alone(struct incident *incident)
{
	const struct own_report *report = &incident->report;
	const struct stack *stack = &incident->dump->stack;
	struct verdict *verdict = &incident->verdict;
	const struct frame *culprit;

	verdict->symptom = report->symptom ?: stack->symptom;
	verdict->place = named(&report->place) ?: report->decided && report->symptom ?
			 NULL : stack->place;
	verdict->function = stack->function;
	if (!stack->symptom && verdict->symptom != SYMPTOM_SILENT)
		verdict->function = verdict->place ?: named(&report->handler);
	verdict->role = waits(verdict->symptom) ? ROLE_VICTIM : ROLE_UNKNOWN;
	verdict->culprit_cpu = UNKNOWN;
	if (report->decided) {
		trust_report(incident);
		return;
	}

	culprit = verdict->place ?: named(&report->handler);
	if (runs(verdict->symptom) && culprit) {
		verdict->role = ROLE_CULPRIT;
		verdict->ground = GROUND_RUNS;
		verdict->culprit = culprit;
		verdict->culprit_cpu = incident->cpu;
	} else if (verdict->symptom == SYMPTOM_LOCK) {
		find_suspects(verdict, stack);
	}
}

/* When a host pauses a guest, its CPUs all report at once, from wherever they were. */
static bool is_pause(const struct cluster *cluster, const struct incident *incident)
{
	const struct incident *seen[PAUSE_CPUS] = { incident };
	size_t count = 1;

	for (size_t i = 0; i < cluster->nr_incidents && count < PAUSE_CPUS; i++) {
		const struct incident *other = cluster->incidents[i];
		const struct stack *stack = &other->dump->stack;
		bool unrelated = other->reports && other->kind == KIND_SOFT &&
				 !other->report.present && stack->symptom &&
				 !waits(stack->symptom) &&
				 within(&other->at, &incident->at, PAUSE_S);

		for (size_t j = 0; unrelated && j < count; j++)
			unrelated = seen[j]->cpu != other->cpu &&
				    !is_related(stack, seen[j]->dump->stack.place);
		if (unrelated)
			seen[count++] = other;
	}
	return count == PAUSE_CPUS;
}

static void acquit_paused(const struct cluster *cluster, struct incident *incident)
{
	struct verdict *verdict = &incident->verdict;

	if (verdict->ground != GROUND_RUNS || incident->kind != KIND_SOFT ||
	    incident->report.present || incident->reports > 1 || !is_pause(cluster, incident))
		return;
	verdict->role = ROLE_UNKNOWN;
	verdict->ground = GROUND_PAUSE;
	verdict->culprit = NULL;
	verdict->culprit_cpu = UNKNOWN;
}

/* Settles which CPU an incident is about, and which dump shows that CPU. */
static void match_dump(struct incident *incident)
{
	struct dump *dump = incident->dump;

	/* The buddy detector prints the stack of the healthy CPU that noticed. */
	if (incident->kind == KIND_HARD && dump->stack.by_timer) {
		dump_clear(dump);
		dump_read(dump);
		dump->pid = UNKNOWN;
	} else if (incident->cpu == UNKNOWN) {
		incident->cpu = dump->cpu;
	}
}

/* A CPU in a hard lockup does not answer RCU's request for a backtrace, nor has it moved. */
static void borrow_dump(const struct cluster *cluster, struct incident *incident)
{
	if (incident->kind != KIND_RCU || incident->dump->stack.symptom)
		return;
	for (size_t i = incident->index; i--;) {
		const struct incident *other = cluster->incidents[i];

		if (other->cpu == incident->cpu && other->kind == KIND_HARD && other->reports &&
		    !other->ended_before && other->dump->stack.symptom) {
			incident->dump = other->dump;
			incident->borrowed = true;
			return;
		}
	}
}

static void list_waiters(struct cluster *cluster)
{
	cluster->waiters = (struct cpulist) {};
	for (size_t i = 0; i < cluster->nr_dumps; i++) {
		const struct dump *dump = cluster->dumps[i];

		if (dump->kind != DUMP_OOPS && dump->cpu >= 0 && waits(dump->stack.symptom))
			cpulist_add(&cluster->waiters, dump->cpu);
	}
}

/* Skips those that are folded into another. */
static struct incident *next_incident(const struct cluster *cluster, size_t *index)
{
	while (*index < cluster->nr_incidents) {
		struct incident *incident = cluster->incidents[(*index)++];

		if (incident->reports)
			return incident;
	}
	return NULL;
}

void judge(struct cluster *cluster)
{
	struct incident *incident;

	if (!cluster->nr_incidents)
		return;
	for (size_t i = 0; i < cluster->nr_dumps; i++)
		dump_read(cluster->dumps[i]);
	for (size_t i = 0; (incident = next_incident(cluster, &i));)
		match_dump(incident);
	fold_repeats(cluster);
	list_waiters(cluster);

	for (size_t i = 0; (incident = next_incident(cluster, &i));) {
		borrow_dump(cluster, incident);
		judge_alone(incident);
		acquit_paused(cluster, incident);
		incident->verdict.victims = incident->report.present ? &incident->report.waiters :
								    &cluster->waiters;
	}
	for (size_t i = 0; (incident = next_incident(cluster, &i));) {
		if (incident->verdict.symptom == SYMPTOM_LOCK && !incident->report.decided &&
		    incident->kind != KIND_STALL)
			find_holder(cluster, incident);
	}
	for (size_t i = 0; (incident = next_incident(cluster, &i));) {
		if (incident->verdict.symptom == SYMPTOM_CALL && !incident->report.decided &&
		    incident->kind != KIND_STALL)
			find_callee(cluster, incident);
	}
}
