// SPDX-License-Identifier: GPL-2.0
/* The life cycle of a hang, and what the log and the incident log are told of it. */
#include "hangs.h"
#include "memory.h"
#include "report.h"
#include "verdict.h"
#include "watchdog/incident/incident_log.h"
#include "watchdog/report/cause.h"
#include "watchdog/report/causes.h"
#include "watchdog/report/printer.h"
#include "watchdog/report/report.h"

#define MAX_HANGS	64

/* While more than so many go on, a report has no stacks. */
#define MAX_FULL	16

#define MAX_INCIDENTS	8

/**
 * struct nw_hang - the tasks that are hung for one cause
 * @list: among those that go on
 * @tid: the one in its headline; zero for a free slot
 * @cause: as its tasks have it in the latest pass
 * @guilty: the function at the end of its chain, likewise; or zero
 * @since_ns: when the headline's sleep began, by the survey's clock
 * @seen_ns: when it last had a task, or a victim that is yet to reach the threshold
 * @witness: its task in this pass whose verdict stands for all; NULL if it has none left
 * @rank: how good its verdict is
 * @nr_incidents: how many it has had
 * @incidents: of its first tasks. The id is zero once one has ended.
 */
struct nw_hang {
	struct list_head list;
	u32 tid;
	u64 cause;
	u64 guilty;
	u64 since_ns;
	u64 seen_ns;
	const struct nw_task *witness;
	unsigned int rank;
	unsigned int nr_incidents;
	struct hung_incident {
		u64 id;
		u32 tid;
		struct nw_length length;
	} incidents[MAX_INCIDENTS];
};

/* The detector's thread has all of it. */
static struct {
	struct nw_hang hangs[MAX_HANGS];
	struct list_head open;
	unsigned int count;
	struct nw_finding finding;
	struct nw_incident incident;
	struct nw_profile profile;
	struct nw_text text;
	size_t len;
	char lines[NW_REPORT_BYTES];
} *room;

/* The budget has seen to it that it fits. */
static void keep_line(struct nw_text *text, const char *line)
{
	room->len += strscpy(room->lines + room->len, line, sizeof(room->lines) - room->len) + 1;
}

static void print(void)
{
	nw_print_lines(room->lines, room->len);
	room->len = 0;
	room->text.used = 0;
	room->text.dropped = 0;
}

static unsigned int rank_of(const struct nw_finding *finding)
{
	return !!finding->culprit + !!finding->confidence + !!finding->culprit_tid;
}

static void count_verdict(const struct nw_finding *finding)
{
	nw_count_verdict(nw_kind_name(NW_KIND_HUNG, false), nw_confidence_name(finding->confidence),
			 finding->culprit);
}

static void add_incident(struct nw_survey *survey, struct nw_hang *hang, const struct nw_task *task)
{
	struct hung_incident *incident = &hang->incidents[hang->nr_incidents++];

	nw_conclude_task(&room->finding, survey, task);
	nw_describe_hang(&room->incident, survey, task);
	room->profile.samples = 1;
	room->profile.nr_stacks = 1;
	room->profile.stacks[0].count = 1;
	room->profile.stacks[0].stack = task->stuck.stack;
	nw_count_hung_task();
	count_verdict(&room->finding);
	*incident = (struct hung_incident) {
		nw_incident_log_add_lockup(&room->incident, &room->profile, &room->finding),
		task->stuck.tid, room->incident.length,
	};
}

/* A disk that has been dead for days is not to hide the next one, if that has a culprit. */
static bool belongs_to(const struct nw_hang *hang, const struct nw_task *task, u64 thresh_ns)
{
	if (hang->cause != task->cause)
		return false;
	return !nw_is_vague(task->cause) || task->sleep.since_ns < hang->since_ns + thresh_ns ||
	       !nw_guilty_of(task) || nw_guilty_of(task) == hang->guilty;
}

bool nw_join_hang(struct nw_survey *survey, struct nw_task *task, u64 thresh_ns)
{
	struct nw_hang *hang;

	list_for_each_entry(hang, &room->open, list) {
		if (!belongs_to(hang, task, thresh_ns))
			continue;
		task->sleep.hang = hang;
		if (hang->nr_incidents < MAX_INCIDENTS)
			add_incident(survey, hang, task);
		return true;
	}
	return false;
}

/* They keep it open, or they would get a second report if its first task ran for a moment. */
static void list_victims(struct nw_survey *survey, struct nw_hang *hang)
{
	struct nw_task *task;

	list_for_each_entry(task, &survey->tasks, list) {
		if (task->visited == survey->pass && task->cause == hang->cause &&
		    task->stuck.node.edge.to && nw_may_be_hung(survey, task))
			task->sleep.listed = hang;
		cond_resched();
	}
}

void nw_open_hang(struct nw_survey *survey, struct nw_task *task, u64 thresh_ns)
{
	struct nw_hang *hang = room->hangs;

	if (room->count == MAX_HANGS)
		return;
	while (hang->tid)
		hang++;
	nw_conclude_task(&room->finding, survey, task);
	*hang = (struct nw_hang) {
		.tid = task->stuck.tid,
		.cause = task->cause,
		.guilty = nw_guilty_of(task),
		.since_ns = task->sleep.since_ns,
		.seen_ns = survey->clock.ns,
		.rank = rank_of(&room->finding),
	};
	list_add_tail(&hang->list, &room->open);
	nw_say_hang(&room->text, survey, task, &room->finding, thresh_ns);
	if (room->count++ < MAX_FULL)
		nw_say_hung_stacks(&room->text, survey, task, &room->finding);
	nw_join_hang(survey, task, thresh_ns);
	list_victims(survey, hang);
	print();
}

/* NULL unless it is still in the sleep with which it joined. */
static struct nw_task *member(struct nw_survey *survey, const struct nw_hang *hang, u32 tid)
{
	struct nw_task *task = xa_load(&survey->by_tid, tid);

	return task && task->sleep.hang == hang ? task : NULL;
}

static void follow_incidents(struct nw_survey *survey, struct nw_hang *hang, bool revised)
{
	for (unsigned int i = 0; i < hang->nr_incidents; i++) {
		struct hung_incident *incident = &hang->incidents[i];
		const struct nw_task *task = member(survey, hang, incident->tid);

		if (task)
			incident->length = (struct nw_length) {
				nw_asleep_ns(survey, task), survey->clock.last_ns,
			};
		nw_incident_log_update(incident->id, &incident->length, !task);
		if (!task)
			incident->id = 0;
		if (!incident->id || !revised)
			continue;
		nw_conclude_task(&room->finding, survey, task);
		if (nw_incident_log_revise(incident->id, &room->finding))
			count_verdict(&room->finding);
	}
}

/* Returns whether it has got a better verdict. */
static bool reconsider(struct nw_survey *survey, struct nw_hang *hang)
{
	if (!hang->witness)
		return false;
	nw_conclude_task(&room->finding, survey, hang->witness);
	if (rank_of(&room->finding) <= hang->rank)
		return false;
	hang->rank = rank_of(&room->finding);
	nw_line(&room->text, "nmiwatch: later verdict on pid %u", hang->tid);
	nw_say_cause(&room->text, &room->finding);
	print();
	return true;
}

/* The one in the headline, unless only another has a culprit. */
static bool is_better_witness(const struct nw_hang *hang, const struct nw_task *task)
{
	if (!nw_guilty_of(task) != !hang->guilty)
		return nw_guilty_of(task);
	return task->stuck.tid == hang->tid;
}

bool nw_any_hang(void)
{
	return room->count;
}

void nw_follow_hangs(struct nw_survey *survey)
{
	struct nw_hang *hang, *next;
	const struct nw_task *task;

	if (!room->count)
		return;
	list_for_each_entry(hang, &room->open, list)
		hang->witness = NULL;
	list_for_each_entry(task, &survey->tasks, list) {
		hang = task->sleep.hang;
		cond_resched();
		if (!hang && task->sleep.listed)
			task->sleep.listed->seen_ns = survey->clock.ns;
		if (!hang || (hang->witness && !is_better_witness(hang, task)))
			continue;
		hang->witness = task;
		hang->cause = task->cause;
		hang->guilty = nw_guilty_of(task);
		hang->seen_ns = survey->clock.ns;
	}
	list_for_each_entry_safe(hang, next, &room->open, list) {
		follow_incidents(survey, hang, reconsider(survey, hang));
		cond_resched();
		if (hang->seen_ns == survey->clock.ns)
			continue;
		nw_line(&room->text, "nmiwatch: hang of pid %u ended after %llu ms", hang->tid,
			nw_ms(hang->seen_ns - hang->since_ns));
		print();
		list_del(&hang->list);
		hang->tid = 0;
		room->count--;
	}
}

int nw_hangs_setup(void)
{
	room = nw_alloc(sizeof(*room));
	if (!room)
		return -ENOMEM;
	INIT_LIST_HEAD(&room->open);
	room->text.emit = keep_line;
	room->text.budget = NW_REPORT_BYTES;
	return 0;
}
