// SPDX-License-Identifier: GPL-2.0
/* The counters knob: which events are counted during an incident. */
#include <linux/ctype.h>
#include <linux/module.h>
#include <linux/perf_event.h>

#include "analysis/names.h"
#include "counters.h"
#include "counters_knob.h"
#include "knob.h"
#include "log.h"

#define MAX_TEXT 256

static const struct {
	const char *names;
	u32 type;
	u32 config;
} generic[] = {
	{ "cycles cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES },
	{ "cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	{ "branches branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	{ "bus-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES },
	{ "stalled-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ "stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{ "ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES },
	{ "cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
	{ "page-faults faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	{ "context-switches cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
};

/* Under the knobs' lock. Pulses copy @chosen as it changes, and then find a gap in the counts. */
static char value[MAX_TEXT];
static struct nw_named_set chosen __read_mostly;

static bool is_plain(const char *name)
{
	for (const char *at = name; *at; at++) {
		if (!isascii(*at) || !isgraph(*at) || *at == '\\')
			return false;
	}
	return *name && strlen(name) < NMIWATCH_COUNTER_NAME_LEN;
}

static bool look_up(struct nmiwatch_counter *what, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(generic) && !strchr(name, '.'); i++) {
		if (nw_name_is(name, generic[i].names)) {
			what->type = generic[i].type;
			what->config = generic[i].config;
			return true;
		}
	}
	what->type = PERF_TYPE_RAW;
	return *name == 'r' && isxdigit(name[1]) && !kstrtou64(name + 1, 16, &what->config);
}

/* NAME[:u|:k][@TYPE:CONFIG] */
static bool parse_event(struct nmiwatch_counter *what, char *name, char *word)
{
	char *bare = strsep(&word, "@"), *level = strrchr(bare, ':'), *type;

	if (!is_plain(bare))
		return false;
	strscpy(name, bare, NMIWATCH_COUNTER_NAME_LEN);
	if (level && (!strcmp(level, ":u") || !strcmp(level, ":k"))) {
		what->flags = level[1] == 'u' ? NMIWATCH_COUNTER_NO_KERNEL :
						NMIWATCH_COUNTER_NO_USER;
		*level = '\0';
	}
	if (!word)
		return look_up(what, bare);
	type = strsep(&word, ":");
	return word && !kstrtou32(type, 0, &what->type) && !kstrtou64(word, 0, &what->config);
}

static int refuse(const char *name, int err)
{
	const char *why;

	switch (err) {
	case -EINVAL:
		why = "is no name that the module knows. \"nmiwatch counters\" knows more.";
		break;
	case -EEXIST:
		why = "is named twice.";
		break;
	case -ENOSPC:
		why = "is more than the 4 that this knob and all sessions share.";
		break;
	case -EOPNOTSUPP:
		why = "cannot be read in an NMI.";
		break;
	case -ENOENT:
		why = "is not on this machine.";
		break;
	case -EAGAIN:
		why = "would be this machine's first counter, and wait for a stuck CPU. Try later.";
		break;
	default:
		why = "cannot be tried out now.";
	}
	nw_log_ratelimited(KERN_WARNING, "counters: '%*pE' %s",
			   (int)strnlen(name, NMIWATCH_COUNTER_NAME_LEN), name, why);
	return -EINVAL;
}

static int set_counters(const struct nw_knob *knob, const char *text)
{
	struct nmiwatch_counter what[NMIWATCH_MAX_COUNTERS] = {};
	struct nw_named_set next = { chosen.set };
	char copy[MAX_TEXT], *rest, *word;
	unsigned int count = 0, refused;
	int err;

	if (strscpy(copy, text, sizeof(copy)) < 0)
		return -EINVAL;
	rest = strim(copy);
	for (rest = *rest ? rest : NULL; (word = strsep(&rest, ",")); count++) {
		if (count == NMIWATCH_MAX_COUNTERS)
			return refuse(word, -ENOSPC);
		if (!parse_event(&what[count], next.names[count], word))
			return refuse(word, -EINVAL);
	}
	err = nw_counters_choose(&next.set, what, count, &refused);
	if (err)
		return refuse(next.names[refused], err);
	/* A pulse may copy it meanwhile; see above. */
	data_race(chosen = next);
	strscpy(value, skip_spaces(text), sizeof(value));
	strim(value);
	return 0;
}

static int get_counters(const struct nw_knob *knob, char *buf)
{
	return scnprintf(buf, PAGE_SIZE, "%s\n", value);
}

NW_KNOB(counters, "up to 4 event names, comma-separated", "Events to count during incidents",
	.set = set_counters, .get = get_counters);

void nw_counters_knob_setup(void)
{
	nw_add_knob(&counters_knob);
}

void nw_copy_chosen_counters(struct nw_named_set *to)
{
	/* Every field stays in range, and every name ends, however it is torn. */
	data_race(*to = chosen);
}
