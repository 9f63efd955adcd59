// SPDX-License-Identifier: GPL-2.0
/* From an event's name to its attributes. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/message.h"
#include "lib/text.h"
#include "parse.h"
#include "pmu.h"
#include "watchpoint.h"

#define HARDWARE(name, config)	{ name, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config }
#define SOFTWARE(name, config)	{ name, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config }

static const struct generic {
	const char *name;
	uint32_t type;
	uint64_t config;
} generics[] = {
	HARDWARE("cycles", CPU_CYCLES),
	HARDWARE("cpu-cycles", CPU_CYCLES),
	HARDWARE("instructions", INSTRUCTIONS),
	HARDWARE("cache-references", CACHE_REFERENCES),
	HARDWARE("cache-misses", CACHE_MISSES),
	HARDWARE("branches", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-instructions", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-misses", BRANCH_MISSES),
	HARDWARE("bus-cycles", BUS_CYCLES),
	HARDWARE("stalled-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("idle-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("stalled-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("idle-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("ref-cycles", REF_CPU_CYCLES),
	SOFTWARE("cpu-clock", CPU_CLOCK),
	SOFTWARE("task-clock", TASK_CLOCK),
	SOFTWARE("page-faults", PAGE_FAULTS),
	SOFTWARE("faults", PAGE_FAULTS),
	SOFTWARE("minor-faults", PAGE_FAULTS_MIN),
	SOFTWARE("major-faults", PAGE_FAULTS_MAJ),
	SOFTWARE("context-switches", CONTEXT_SWITCHES),
	SOFTWARE("cs", CONTEXT_SWITCHES),
	SOFTWARE("cpu-migrations", CPU_MIGRATIONS),
	SOFTWARE("migrations", CPU_MIGRATIONS),
	SOFTWARE("alignment-faults", ALIGNMENT_FAULTS),
	SOFTWARE("emulation-faults", EMULATION_FAULTS),
	SOFTWARE("cgroup-switches", CGROUP_SWITCHES),
};

/* In the order of enum perf_hw_cache_id; and of its operations, each with its two results. */
static const char *const caches[] = {
	"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
};

static const char *const accesses[] = {
	"loads", "load-misses", "stores", "store-misses", "prefetches", "prefetch-misses",
};

/* Returns false past the last. The name lasts until the next call. */
static bool generic_at(size_t index, struct generic *generic)
{
	size_t cache, access;
	static char name[32];

	if (index < ARRAY_SIZE(generics)) {
		*generic = generics[index];
		return true;
	}
	cache = (index - ARRAY_SIZE(generics)) / ARRAY_SIZE(accesses);
	access = (index - ARRAY_SIZE(generics)) % ARRAY_SIZE(accesses);
	if (cache >= ARRAY_SIZE(caches))
		return false;
	snprintf(name, sizeof(name), "%s-%s", caches[cache], accesses[access]);
	*generic = (struct generic) { name, PERF_TYPE_HW_CACHE,
				      cache | access / 2 << 8 | access % 2 << 16 };
	return true;
}

static bool find_plain(const char *name, struct perf_event_attr *attr)
{
	size_t digits = *name == 'r' ? strspn(name + 1, "0123456789abcdefABCDEF") : 0;
	struct generic generic;

	if (digits && digits <= 16 && !name[1 + digits]) {
		attr->type = PERF_TYPE_RAW;
		attr->config = strtoull(name + 1, NULL, 16);
		return true;
	}
	for (size_t i = 0; generic_at(i, &generic); i++) {
		if (!strcmp(name, generic.name)) {
			attr->type = generic.type;
			attr->config = generic.config;
			return true;
		}
	}
	return false;
}

static __noreturn void refuse_unknown(const char *name)
{
	struct suggestions similar = { .typed = name };
	struct generic generic;

	for (size_t i = 0; generic_at(i, &generic); i++)
		suggest_consider(&similar, generic.name, generic.name);
	pmu_suggest_events(&similar);
	die("unknown event '%s'.%s", name,
	    suggest_text(&similar,
			 " Events are named as cycles, page-faults, rNNN or pmu/event/."));
}

/* @text is what follows the event itself: modifiers, and then a period. */
static void parse_ending(struct event *event, const char *text)
{
	const char *modifiers = text + (*text == ':');
	const char *period = modifiers + strspn(modifiers, "uk");
	bool user = memchr(modifiers, 'u', period - modifiers);
	bool kernel = memchr(modifiers, 'k', period - modifiers);
	size_t cut = strlen(period);
	char *end;

	/* The slash that closes pmu/event/ can serve for the period too. */
	if ((*text == ':' && !user && !kernel) || (*period && *period != '/' && !isdigit(*text)))
		die("event '%s': the modifiers are :u and :k", event->name);
	event->attr.exclude_user = kernel && !user;
	event->attr.exclude_kernel = user && !kernel;
	event->attr.exclude_hv = user != kernel;
	if (!cut)
		return;
	period += *period == '/';
	errno = 0;
	event->attr.sample_period = strtoll(period, &end, 10);
	if (!isdigit(*period) || *end || errno || !event->attr.sample_period)
		die("event '%s': its period must be a whole number above 0, and come last",
		    event->name);
	event->name[strlen(event->name) - cut] = '\0';
}

/* Returns how much of @text, a list, is the event's. */
static size_t parse_event(struct event *event, const char *text)
{
	size_t head = strcspn(text, ",:/"), body = head, len;
	char *name = xasprintf("%.*s", (int)head, text), *terms, *ending;
	bool plain = find_plain(name, &event->attr);

	if (!plain) {
		if (text[head] != '/' || isdigit(text[head + 1]))
			refuse_unknown(name);
		body += strcspn(text + head + 1, "/") + 2;
		if (!text[body - 1])
			die("event '%s' lacks the slash that ends pmu/event/", text);
	}
	len = body + strcspn(text + body, ",");
	event->name = xasprintf("%.*s", (int)len, text);
	if (!plain) {
		terms = xasprintf("%.*s", (int)(body - head - 2), text + head + 1);
		pmu_resolve(event, name, terms);
		free(terms);
	}
	ending = xstrdup(event->name + body);
	parse_ending(event, ending);
	free(ending);
	free(name);
	return len;
}

static void refuse_duplicate(const struct events *events, const struct event *event)
{
	for (size_t i = 0; i < events->count; i++) {
		const struct event *other = &events->list[i];
		struct perf_event_attr attr = other->attr;

		attr.sample_period = event->attr.sample_period;
		if (memcmp(&attr, &event->attr, sizeof(attr)) != 0)
			continue;
		if (!strcmp(other->name, event->name))
			die("event '%s' is named twice", event->name);
		die("event '%s' is named twice: it is the same as '%s'", event->name, other->name);
	}
}

void events_add(struct events *events, const char *text)
{
	const char *at;

	for (at = text; *at; at++) {
		if (*at <= ' ' || *at > '~' || *at == '\\')
			die("unknown event in '%s': names have no spaces or special characters",
			    escape(text, ""));
	}
	at = text;
	do {
		struct event event = { .attr.size = sizeof(event.attr) };

		if (!*at || *at == ',')
			die("an event's name is missing in '%s'", text);
		if (strncmp(at, WATCHPOINT_PREFIX, strlen(WATCHPOINT_PREFIX)) != 0) {
			at += parse_event(&event, at);
		} else {
			event.name = xasprintf("%.*s", (int)strcspn(at, ","), at);
			at += strlen(event.name);
			watchpoint_resolve(&event);
		}
		refuse_duplicate(events, &event);
		events->list = grow(events->list, events->count, sizeof(event));
		events->list[events->count++] = event;
	} while (*at++);
}

void events_free(struct events *events)
{
	while (events->count)
		free(events->list[--events->count].name);
	free(events->list);
	events->list = NULL;
}
