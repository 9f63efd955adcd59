// SPDX-License-Identifier: GPL-2.0
/* The lines of nmiwatch's own reports. Saved logs outlive releases: only add to what this reads. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "episode.h"
#include "lib/text.h"
#include "lib/util.h"

/* A report's lines are no further apart than this, even on a slow console. */
#define REPORT_S 30

static const struct {
	const char *words;
	enum symptom symptom;
} kinds[] = {
	{ "spinning with interrupts o", SYMPTOM_SPIN },
	{ "stuck in interrupt handler ", SYMPTOM_HANDLER },
	{ "interrupt storm from handler ", SYMPTOM_STORM },
	{ "interrupt storm", SYMPTOM_STORM },
	{ "waiting for a lock", SYMPTOM_LOCK },
	{ "waiting for a call to be answered", SYMPTOM_CALL },
	{ "draining the console", SYMPTOM_CONSOLE },
	{ "not responding", SYMPTOM_SILENT },
};

void account_free(struct account *account)
{
	free(account->why);
	free(account->flood);
	for (size_t i = 0; i < account->nr_details; i++)
		free(account->details[i]);
}

/* "WORDS[, in F]" */
static bool parse_kind(struct account *account, const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		size_t len = strlen(kinds[i].words);
		const char *place;

		if (strncmp(text, kinds[i].words, len) != 0)
			continue;
		account->symptom = kinds[i].symptom;
		if (ends_with(kinds[i].words, "handler "))
			parse_function(text + len, &account->handler);
		place = strstr(text, ", in ");
		if (place)
			parse_function(place + strlen(", in "), &account->place);
		return true;
	}
	return false;
}

static struct incident *open_own(struct episode *episode, enum kind kind, const struct event *event)
{
	struct incident *incident = episode_open(episode, kind, event);

	incident->account.own = true;
	episode->seen_own = true;
	return incident;
}

/* An incident of one line, which no dump follows. It may fall within another's report. */
static struct incident *open_line(struct episode *episode, const struct event *event)
{
	struct incident *incident = open_own(episode, KIND_STALL, event);
	struct dump *dump = incident->dump;

	dump->cpu = UNKNOWN;
	dump->closed = true;
	dump->turn = 0;
	for (size_t i = 0; i < episode->nr_dumps; i++) {
		if (episode->dumps[i]->turn > episode->current->turn)
			episode->current = episode->dumps[i];
	}
	return incident;
}

/* The text is "comm), WORDS[, in F]", and a task's name can hold anything. */
static void add_stall(struct episode *episode, const struct event *event)
{
	struct incident *incident = open_line(episode, event);
	const char *end = NULL;

	for (const char *at = event->text; (at = strstr(at, "), ")); at++)
		end = at;
	incident->ended_before = episode->nr_incidents;
	incident->dump->pid = event->pid;
	if (!end)
		return;
	snprintf(incident->dump->comm, COMM_LEN, "%.*s", (int)(end - event->text), event->text);
	parse_kind(&incident->account, end + strlen("), "));
}

static struct incident *find_unended(struct episode *episode, enum kind kind, int cpu)
{
	for (size_t i = episode->nr_incidents; i--;) {
		struct incident *incident = episode->incidents[i];

		if (incident->kind == kind && incident->cpu == cpu)
			return incident->ended_before ? NULL : incident;
	}
	return NULL;
}

/* A report's second line. It stands in for a headline that is cut off. */
static void add_length(struct episode *episode, enum kind kind, const struct event *event)
{
	struct incident *incident = find_unended(episode, kind, event->cpu);

	if (!incident || incident->ms != UNKNOWN || !within(&incident->at, &event->at, REPORT_S))
		incident = open_own(episode, kind, event);
	episode->seen_own = true;
	incident->account.own = true;
	incident->ms = event->ms;
	/* A healthy CPU prints for the stuck one. */
	incident->dump->closed = false;
	if (event->type == EV_STORM_FOR)
		incident->account.symptom = SYMPTOM_STORM;
}

static void add_progress(struct episode *episode, enum kind kind, const struct event *event)
{
	struct incident *incident = find_unended(episode, kind, event->cpu);

	if (!incident && event->type == EV_RECOVERED)
		incident = find_unended(episode, KIND_STALL, event->cpu);
	if (!incident) {
		if (episode->seen_own)
			return;
		/* The log begins after the report. */
		incident = open_own(episode, kind, event);
		incident->dump->closed = true;
	}
	incident->ms = event->ms;
	if (event->type == EV_STILL_STUCK)
		episode->latest = event->at;
	else
		incident->ended_before = episode->nr_incidents;
}

/* The report that a line without a CPU's number belongs to. */
static struct account *find_account(struct episode *episode, const struct origin *at)
{
	for (size_t i = episode->nr_incidents; i--;) {
		struct incident *incident = episode->incidents[i];

		if (!incident->account.own || !incident->dump->turn ||
		    (at->caller && incident->at.caller && incident->at.caller != at->caller))
			continue;
		return within(&incident->at, at, REPORT_S) ? &incident->account : NULL;
	}
	return NULL;
}

static void add_waiters(struct account *account, const char *text)
{
	const char *list = strstr(text, ": cpus ");
	struct cpulist cpus;
	char *copy;

	if (!list)
		return;
	copy = xstrdup(list + strlen(": cpus "));
	copy[strspn(copy, "0123456789,-")] = '\0';
	if (cpulist_parse(&cpus, copy)) {
		for (size_t i = 0; i < ARRAY_SIZE(cpus.bits); i++)
			account->waiters.bits[i] |= cpus.bits[i];
	}
	free(copy);
}

static void add_line(struct episode *episode, const struct event *event)
{
	struct account *account = find_account(episode, &event->at);
	struct dump *dump = episode_current_dump(episode, &event->at);

	/* The frames after any such line are not the reported CPU's. */
	if (dump && (dump->traced || dump->count || dump->kind == DUMP_HOLDER))
		dump->closed = true;
	if (!account || event->type == EV_OWN_OTHER)
		return;

	if (event->type == EV_KIND) {
		parse_kind(account, event->text);
	} else if (event->type == EV_CAUSE || event->type == EV_NO_CAUSE) {
		if (account->decided)
			return;
		account->decided = true;
		account->cause_cpu = event->cpu;
		account->why = xstrdup(event->text);
		if (event->type == EV_CAUSE)
			account->cause = event->frame;
	} else if (event->type == EV_FLOOD) {
		account->flood = account->flood ?: xstrdup(event->text);
	} else if (account->nr_details < MAX_DETAILS) {
		account->details[account->nr_details++] = xstrdup(event->text);
	}

	if (event->type == EV_WAITERS)
		add_waiters(account, event->text);
	/* The first is whom the reported CPU waits for. A chain may lead on to the culprit. */
	if (event->type == EV_HOLDER &&
	    (!account->holder || (account->decided && event->cpu == account->cause_cpu &&
				  event->cpu != account->holder->cpu))) {
		dump = episode_open_dump(episode, DUMP_HOLDER, event);
		dump->contested = false;
		account = find_account(episode, &event->at);
		if (account)
			account->holder = dump;
	}
}

void account_add(struct episode *episode, const struct event *event)
{
	switch (event->type) {
	case EV_HOG:
		open_own(episode, KIND_SOFT, event);
		break;
	case EV_STORM:
		open_own(episode, KIND_STALL, event)->account.symptom = SYMPTOM_STORM;
		break;
	case EV_EXCUSED:
		open_own(episode, KIND_STALL, event);
		break;
	case EV_STUCK_FOR:
		add_length(episode, KIND_HARD, event);
		break;
	case EV_HOG_FOR:
		add_length(episode, KIND_SOFT, event);
		break;
	case EV_STORM_FOR:
	case EV_EXCUSED_FOR:
		add_length(episode, KIND_STALL, event);
		break;
	case EV_STALL:
		add_stall(episode, event);
		break;
	case EV_SILENT:
		open_line(episode, event)->account.symptom = SYMPTOM_SILENT;
		break;
	case EV_STILL_STUCK:
	case EV_RECOVERED:
		add_progress(episode, KIND_HARD, event);
		break;
	case EV_HOG_ENDED:
		add_progress(episode, KIND_SOFT, event);
		break;
	case EV_STALL_ENDED:
		add_progress(episode, KIND_STALL, event);
		break;
	default:
		add_line(episode, event);
	}
}
