// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's reports. Every incident has a dump from the start, which waits for its CPU's
 * lines. So a stack goes to the CPU that it names, not to the headline that it follows.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel_report.h"

/* The latest incident of @kind, if it is recent. */
static struct incident *find_recent(struct cluster *cluster, enum nw_log_kind kind,
				    const struct origin *at)
{
	for (size_t i = cluster->nr_incidents; i--;) {
		struct incident *incident = cluster->incidents[i];

		if (incident->kind == kind)
			return within(&incident->at, at, CLUSTER_GAP_S) ? incident : NULL;
	}
	return NULL;
}

/* The latest dump of the event's CPU, if that still lacks what the event brings. */
static struct dump *find_waiting(struct cluster *cluster, const struct event *event)
{
	for (size_t i = cluster->nr_dumps; i--;) {
		struct dump *dump = cluster->dumps[i];

		if (dump->cpu != event->cpu || dump->kind == DUMP_OOPS || dump->kind == DUMP_HOLDER)
			continue;
		if (!within(&dump->at, &event->at, BACKTRACE_GAP_S))
			return NULL;
		if (event->type == EV_TASK)
			return dump->has_task || dump->idle ? NULL : dump;
		return dump_is_empty(dump) || dump->kind == DUMP_TASK ? dump : NULL;
	}
	return NULL;
}

static void add_task(struct cluster *cluster, const struct event *event)
{
	struct dump *dump = cluster_current_dump(cluster, &event->at);

	if (!dump || dump->cpu != UNKNOWN || dump->kind == DUMP_HOLDER)
		dump = find_waiting(cluster, event);
	if (!dump) {
		/* Without its "CPU:" line, a dump may have taken the start of this one. */
		cluster_close_dump(cluster, &event->at);
		return;
	}
	if (!event->at.caller && (dump->count || dump->has_pc)) {
		dump_clear(dump);
		dump->contested = true;
	}
	cluster_turn_to(cluster, dump, &event->at);
	dump_add(dump, event);
}

static void add_backtrace(struct cluster *cluster, const struct event *event)
{
	enum dump_kind kind = event->type == EV_TASK_DUMP ? DUMP_TASK : DUMP_LIVE;
	struct dump *dump = find_waiting(cluster, event);

	if (dump) {
		dump_clear(dump);
		dump->kind = kind;
		dump->has_task = false;
		dump->contested = false;
		cluster_turn_to(cluster, dump, &event->at);
	} else if (cluster->nr_incidents && within(&cluster->latest, &event->at, BACKTRACE_GAP_S)) {
		dump = cluster_open_dump(cluster, kind, event);
	} else {
		cluster_close_dump(cluster, &event->at);
		return;
	}
	/* A task's dump has no "CPU:" line to settle whose it is. */
	dump->contested &= kind != DUMP_TASK;
	dump_add(dump, event);
	dump->closed = event->type == EV_IDLING;
}

/* The headline ends with "comm:pid]". */
static void add_soft(struct cluster *cluster, const struct event *event)
{
	struct dump *dump = cluster_open(cluster, NW_LOG_SOFT, event)->dump;
	const char *end = strrchr(event->text, ']');
	const char *colon = end ? memrchr(event->text, ':', end - event->text) : NULL;

	if (!colon)
		return;
	snprintf(dump->comm, sizeof(dump->comm), "%.*s", (int)(colon - event->text), event->text);
	dump->pid = (int)strtol(colon + 1, NULL, 10);
}

/* An RCU stall has one headline, and is an incident for each CPU that it lists. */
static void add_rcu_cpu(struct cluster *cluster, const struct event *event)
{
	struct incident *last = find_recent(cluster, NW_LOG_RCU, &event->at);

	if (last && last->cpu == UNKNOWN && dump_is_empty(last->dump)) {
		last->cpu = event->cpu;
		last->dump->cpu = event->cpu;
	} else {
		cluster_open(cluster, NW_LOG_RCU, event)->dump->closed = true;
	}
}

/* Old kernels and expedited stalls list them in braces, among tasks: "{ 1 3-... P812 }". */
static void add_rcu(struct cluster *cluster, const struct event *event)
{
	struct event listed = *event;

	cluster_open(cluster, NW_LOG_RCU, event)->dump->closed = event->type == EV_RCU;
	for (const char *at = event->text; *at && *at != '}'; at += strcspn(at, " }")) {
		char *end;
		long cpu;

		at += strspn(at, " ");
		cpu = strtol(at, &end, 10);
		if (end == at || cpu < 0 || cpu >= MAX_CPUS)
			continue;
		listed.cpu = (int)cpu;
		add_rcu_cpu(cluster, &listed);
	}
}

static void add_reader(struct cluster *cluster, const struct event *event)
{
	struct incident *last = find_recent(cluster, NW_LOG_RCU, &event->at);

	if (last && !last->reader)
		last->reader = event->pid;
}

static void mark_starved(struct cluster *cluster, const struct event *event)
{
	for (size_t i = cluster->nr_incidents; i--;) {
		struct incident *incident = cluster->incidents[i];

		if (incident->kind != NW_LOG_RCU ||
		    !within(&incident->at, &event->at, BACKTRACE_GAP_S))
			break;
		incident->starved = true;
	}
	cluster_close_dump(cluster, &event->at);
}

static void mark_died_atomic(struct cluster *cluster, const struct event *event)
{
	for (size_t i = cluster->nr_dumps; i--;) {
		struct dump *dump = cluster->dumps[i];

		if (dump->kind == DUMP_OOPS) {
			dump->died_atomic |= within(&dump->at, &event->at, LINE_GAP_S);
			return;
		}
	}
}

/* A log that is cut short may have the panic and not the report before it. */
static void add_panic(struct cluster *cluster, enum nw_log_kind kind, const struct event *event)
{
	if (find_recent(cluster, kind, &event->at))
		cluster_close_dump(cluster, &event->at);
	else
		cluster_open(cluster, kind, event);
}

void kernel_report_add(struct cluster *cluster, const struct event *event)
{
	switch (event->type) {
	case EV_HARD:
		cluster_open(cluster, NW_LOG_HARD, event);
		break;
	case EV_SOFT:
		add_soft(cluster, event);
		break;
	case EV_HARD_PANIC:
	case EV_SOFT_PANIC:
		add_panic(cluster, event->type == EV_HARD_PANIC ? NW_LOG_HARD : NW_LOG_SOFT, event);
		break;
	case EV_RCU:
	case EV_RCU_SELF:
		add_rcu(cluster, event);
		break;
	case EV_RCU_CPU:
		add_rcu_cpu(cluster, event);
		break;
	case EV_RCU_READER:
		add_reader(cluster, event);
		break;
	case EV_RCU_STARVED:
		mark_starved(cluster, event);
		break;
	case EV_BACKTRACE:
	case EV_IDLING:
	case EV_TASK_DUMP:
		add_backtrace(cluster, event);
		break;
	case EV_OOPS:
		cluster_open_dump(cluster, DUMP_OOPS, event);
		break;
	case EV_DIED_ATOMIC:
		mark_died_atomic(cluster, event);
		break;
	case EV_UNRELATED:
		cluster_close_dump(cluster, &event->at);
		break;
	case EV_TASK:
		add_task(cluster, event);
		break;
	default:
		cluster_add_to_dump(cluster, event);
	}
}
