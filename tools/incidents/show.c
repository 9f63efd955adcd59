// SPDX-License-Identifier: GPL-2.0
/* Chooses the incidents to print, and with --follow polls the module for new ones. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/message.h"
#include "module/advice.h"
#include "module/status.h"
#include "print.h"
#include "profile.h"
#include "profile/output.h"
#include "seen.h"
#include "show.h"

#define POLL_NS (200 * NSEC_PER_MSEC)

static bool is_wanted(const struct incidents_request *request, const struct incident *incident)
{
	return !incident->ended ||
	       (double)(incident->time_us + incident->length_us) / 1e6 >= request->since;
}

static void show_groups(struct incidents_request *request, const struct incidents *all)
{
	const struct incident **chosen = xcalloc(all->count, sizeof(void *));
	size_t count = 0;

	for (size_t i = 0; i < all->count; i++) {
		if (!is_wanted(request, &all->list[i]))
			continue;
		chosen[count++] = &all->list[i];
		incident_add_to_profile(&request->profile, &all->list[i]);
	}
	incidents_print_groups(all, chosen, count, request->json);
	free(chosen);
}

static const struct incident *find(const struct incidents *all, const struct incident *incident)
{
	for (size_t i = 0; i < all->count; i++) {
		if (all->list[i].id == incident->id && all->list[i].time_us == incident->time_us)
			return &all->list[i];
	}
	return NULL;
}

/* A lockup is shown when it is reported, when its verdict changes, and when it ends. */
size_t incidents_show_news(struct incidents_request *request, const struct incidents *before,
			   const struct incidents *now)
{
	bool shown = false;
	size_t count = 0;

	for (size_t i = 0; i < now->count; i++) {
		const struct incident *incident = &now->list[i], *old = find(before, incident);
		bool revised = old && old->verdict && strcmp(old->verdict, incident->verdict) != 0;
		bool moved_on = !old || old->ended != incident->ended;

		count += !old;
		if (!(moved_on || revised) || !is_wanted(request, incident))
			continue;
		incident_print(incident, revised, request->json);
		shown = true;
		if (moved_on && incident->ended && request->nr_outputs)
			incident_add_to_profile(&request->profile, incident);
	}
	if (shown && request->seen && !fflush(stdout))
		incidents_write_seen(now, request->seen);
	return count;
}

static uint64_t count_ever(const struct incidents *all)
{
	return all->dropped_lockups + all->dropped_stalls + all->dropped_nosched + all->count;
}

/* Leaves the last reading in @now. Returns false if the module goes away. */
static bool follow(struct incidents_request *request, struct incidents *now)
{
	static const struct timespec pause = { .tv_nsec = POLL_NS };
	struct incidents next = {};
	uint64_t known = count_ever(now);
	bool loaded = true, stop = false;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	if (request->seen)
		incidents_read_seen(&next, request->seen);
	incidents_show_news(request, &next, now);
	incidents_free(&next);
	while (!stop && !fflush(stdout)) {
		stop = sigtimedwait(&signals, NULL, &pause) > 0;
		loaded = incidents_read(&next);
		if (!loaded)
			break;
		known += incidents_show_news(request, now, &next);
		if (count_ever(&next) > known) {
			note("%" PRIu64 " incidents came and went between two looks",
			     count_ever(&next) - known);
			known = count_ever(&next);
		}
		incidents_free(now);
		*now = next;
	}
	for (size_t i = 0; i < now->count; i++) {
		if (!now->list[i].ended)
			incident_add_to_profile(&request->profile, &now->list[i]);
	}
	return loaded;
}

int incidents_show(struct incidents_request *request)
{
	int status = EXIT_FINE;
	struct incidents all;

	need_watchdog();
	if (!incidents_read(&all))
		die("the module is not loaded. %s", load_advice());
	if (!request->follow) {
		show_groups(request, &all);
	} else if (!follow(request, &all)) {
		note("the module has been unloaded");
		status = EXIT_ERROR;
	}

	profile_finish(&request->profile);
	for (size_t i = 0; i < request->nr_outputs; i++) {
		if (!output_write(request->outputs[i], &request->profile))
			status = EXIT_ERROR;
	}
	profile_free(&request->profile);
	incidents_free(&all);
	return status;
}
