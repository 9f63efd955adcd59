// SPDX-License-Identifier: GPL-2.0
/* Holds an episode's incidents and dumps, within bounds, and knows whose turn it is. */
#include <stdlib.h>

#include "episode.h"
#include "lib/util.h"

/* Dumps that begin this close to each other may be printed at once. */
#define OVERLAP_S	1
#define MAX_RIVALS	4

#define MAX_FRAMES	16384
#define KEPT_OOPSES	4

struct episode *episode_new(incident_fn *take, void *context)
{
	struct episode *episode = xcalloc(1, sizeof(*episode));

	episode->take = take;
	episode->context = context;
	return episode;
}

/* Where one dump is seen to hold another's lines, those printed along with it may, unseen. */
static void spread_doubt(struct episode *episode, bool forwards)
{
	const struct dump *mixed = NULL;

	for (size_t i = 0; i < episode->nr_dumps; i++) {
		struct dump *dump = episode->dumps[forwards ? i : episode->nr_dumps - 1 - i];

		if (dump->mixed)
			mixed = dump;
		else if (mixed && dump->contested && within(&mixed->at, &dump->at, OVERLAP_S))
			dump->mixed = true;
	}
}

static void end_episode(struct episode *episode, size_t keep_oopses)
{
	size_t kept = 0, oopses = 0;

	spread_doubt(episode, true);
	spread_doubt(episode, false);
	judge(episode);
	for (size_t i = 0; i < episode->nr_incidents; i++) {
		if (episode->incidents[i]->reports)
			episode->take(episode->context, episode->incidents[i]);
	}
	for (size_t i = 0; i < episode->nr_incidents; i++) {
		account_free(&episode->incidents[i]->account);
		free(episode->incidents[i]);
	}
	for (size_t i = 0; i < episode->nr_dumps; i++)
		oopses += episode->dumps[i]->kind == DUMP_OOPS;
	for (size_t i = 0; i < episode->nr_dumps; i++) {
		struct dump *dump = episode->dumps[i];

		if (dump->kind == DUMP_OOPS && oopses-- <= keep_oopses)
			episode->dumps[kept++] = dump;
		else
			dump_free(dump);
	}
	episode->nr_incidents = 0;
	episode->nr_dumps = kept;
	episode->frames = 0;
	episode->current = NULL;
}

void episode_finish(struct episode *episode)
{
	end_episode(episode, 0);
	free(episode);
}

struct dump *episode_current_dump(struct episode *episode, const struct origin *at)
{
	struct dump *found = episode->current;

	if (found && at->caller && found->at.caller != at->caller) {
		found = NULL;
		for (size_t i = 0; i < episode->nr_dumps; i++) {
			struct dump *dump = episode->dumps[i];

			if (dump->at.caller == at->caller && (!found || dump->turn > found->turn))
				found = dump;
		}
	}
	return found && !found->closed && within(&found->at, at, LINE_GAP_S) ? found : NULL;
}

void episode_close_dump(struct episode *episode, const struct origin *at)
{
	struct dump *dump = episode_current_dump(episode, at);

	if (dump)
		dump->closed = true;
}

/* Whether another CPU may still be printing. Any that is has begun lately. */
static bool has_rival(const struct episode *episode, const struct dump *dump,
		      const struct origin *at)
{
	for (size_t i = episode->nr_dumps, left = MAX_RIVALS; i-- && left--;) {
		const struct dump *other = episode->dumps[i];

		if (other->cpu != dump->cpu && other->has_task && !other->ended && !other->closed &&
		    within(&other->at, at, OVERLAP_S))
			return true;
	}
	return false;
}

void episode_turn_to(struct episode *episode, struct dump *dump, const struct origin *at)
{
	dump->contested |= !at->caller && has_rival(episode, dump, at);
	dump->at = *at;
	dump->turn = ++episode->turn;
	dump->closed = false;
	episode->current = dump;
}

struct dump *episode_open_dump(struct episode *episode, enum dump_kind kind,
			       const struct event *event)
{
	struct dump *dump = xcalloc(1, sizeof(*dump));

	if (episode->nr_dumps == MAX_DUMPS || episode->frames >= MAX_FRAMES)
		end_episode(episode, KEPT_OOPSES);
	dump->kind = kind;
	dump->cpu = event->cpu;
	dump->pid = UNKNOWN;
	episode->dumps[episode->nr_dumps++] = dump;
	episode_turn_to(episode, dump, &event->at);
	return dump;
}

struct incident *episode_open(struct episode *episode, enum kind kind, const struct event *event)
{
	struct incident *incident = xcalloc(1, sizeof(*incident));

	if (episode->nr_incidents == MAX_INCIDENTS ||
	    (episode->nr_incidents && !within(&episode->latest, &event->at, EPISODE_GAP_S)))
		end_episode(episode, KEPT_OOPSES);
	incident->kind = kind;
	incident->at = event->at;
	incident->cpu = event->cpu;
	incident->ms = event->ms;
	incident->reports = 1;
	incident->dump = episode_open_dump(episode, DUMP_LIVE, event);
	incident->dump->reported = true;
	/* What another CPU prints next is its own stack. */
	incident->dump->closed = event->cpu >= 0 && event->at.caller < 0 &&
				 event->at.caller != CPU_CALLER(event->cpu);
	incident->index = episode->nr_incidents;
	episode->incidents[episode->nr_incidents++] = incident;
	episode->latest = event->at;
	return incident;
}

void episode_add_to_dump(struct episode *episode, const struct event *event)
{
	struct dump *dump = episode_current_dump(episode, &event->at);

	/* The room that is left when a dump opens may go to several at once. */
	if (!dump || episode->frames >= 2 * (size_t)MAX_FRAMES)
		return;
	episode->frames -= dump->count < episode->frames ? dump->count : episode->frames;
	dump_add(dump, event);
	episode->frames += dump->count;
	episode->current = dump;
}

void episode_add(void *context, const struct event *event)
{
	struct episode *episode = context;

	if (event->type == EV_BOOT) {
		end_episode(episode, 0);
		episode->seen_own = false;
	} else if (is_own(event)) {
		account_add(episode, event);
	} else {
		report_add(episode, event);
	}
}
