// SPDX-License-Identifier: GPL-2.0
/* Resolves pmu/event/ and pmu/term=value/ from the PMUs' descriptions in sysfs. */
#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/line.h"
#include "lib/message.h"
#include "lib/text.h"
#include "pmu.h"

#ifndef PMU_DIR
#define PMU_DIR "/sys/bus/event_source/devices"
#endif

/* The line in a file of @pmu's, for the caller to free; or NULL. */
static char *read_attribute(const char *pmu, const char *directory, const char *name)
{
	char *path = xasprintf("%s/%s/%s", pmu, directory, name);
	char *line = line_try_read(PMU_DIR, path);

	free(path);
	return line;
}

/* Negative if there is no such PMU. */
static long type_of(const char *pmu)
{
	char *line = read_attribute(pmu, ".", "type");
	long type = line ? strtol(line, NULL, 10) : -1;

	free(line);
	return type;
}

/* The names in a directory below PMU_DIR. Free them with globfree(). */
static glob_t list(const char *pmu, const char *directory)
{
	char *pattern = xasprintf(PMU_DIR "/%s/%s/*", pmu, directory);
	glob_t found = {};

	glob(pattern, 0, NULL, &found);
	free(pattern);
	return found;
}

static void suggest_each(struct suggestions *similar, const char *pmu, const char *directory,
			 bool in_full)
{
	glob_t found = list(pmu, directory);

	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *name = basename(found.gl_pathv[i]);
		char *full = xasprintf("%s/%s/", pmu, name);

		/* Those with a dot give another's unit or scale. */
		if (!strchr(name, '.'))
			suggest_consider(similar, name, in_full ? full : name);
		free(full);
	}
	globfree(&found);
}

void pmu_suggest_events(struct suggestions *similar)
{
	glob_t pmus = list(".", ".");

	for (size_t i = 0; i < pmus.gl_pathc; i++)
		suggest_each(similar, basename(pmus.gl_pathv[i]), "events", true);
	globfree(&pmus);
}

static __u64 *config_called(struct perf_event_attr *attr, const char *name)
{
	if (!strcmp(name, "config"))
		return &attr->config;
	if (!strcmp(name, "config1"))
		return &attr->config1;
	return strcmp(name, "config2") ? NULL : &attr->config2;
}

/* @format is such as config:0-7,32-35. The value's bits go to those, lowest first. */
static void set_term(struct event *event, const char *term, char *format, uint64_t value)
{
	__u64 *config = config_called(&event->attr, strsep(&format, ":"));
	struct cpulist bits;

	if (!config || !format || !cpulist_parse(&bits, format))
		die("event '%s': its term '%s' is of a kind that nmiwatch cannot set", event->name,
		    term);
	for (unsigned int bit = 0; bit < 64; bit++) {
		if (!cpulist_has(&bits, bit))
			continue;
		*config = (*config & ~(1ULL << bit)) | (value & 1) << bit;
		value >>= 1;
	}
	if (value)
		die("event '%s': the value is too large for '%s', which is bits %s", event->name,
		    term, format);
}

static uint64_t parse_value(const struct event *event, const char *term, const char *text)
{
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!isdigit(*text) || *end || errno)
		die("event '%s': '%s' takes a number, not '%s'", event->name, term, text);
	return value;
}

/* @text is TERM=VALUE, or TERM for TERM=1. */
static void apply_term(struct event *event, const char *pmu, char *text)
{
	const char *term = strsep(&text, "=");
	struct suggestions similar = { .typed = term };
	char *format = config_called(&event->attr, term) ? xasprintf("%s:0-63", term) :
							   read_attribute(pmu, "format", term);

	if (!format) {
		suggest_each(&similar, pmu, "format", false);
		if (!text)
			suggest_each(&similar, pmu, "events", true);
		die("unknown event '%s': %s has no %s '%s'.%s", event->name, pmu,
		    text ? "term" : "event", term,
		    suggest_text(&similar, " Its own are listed under " PMU_DIR "."));
	}
	set_term(event, term, format, text ? parse_value(event, term, text) : 1);
	free(format);
}

/* An event's file can leave a term to the user, as TERM=? */
static void apply_event(struct event *event, const char *pmu, char *terms)
{
	while (terms) {
		char *term = strsep(&terms, ",");

		if (!ends_with(term, "=?")) {
			apply_term(event, pmu, term);
			continue;
		}
		term[strlen(term) - 1] = '\0';
		if (!strstr(event->name, term))
			die("event '%s' needs a value for %s", event->name, term);
	}
}

void pmu_resolve(struct event *event, const char *pmu, char *terms)
{
	struct suggestions similar = { .typed = pmu };
	long type = type_of(pmu);

	if (type < 0) {
		suggest_each(&similar, ".", ".", false);
		die("unknown event '%s': this machine has no PMU called '%s'.%s", event->name, pmu,
		    suggest_text(&similar, " Those that it has are in " PMU_DIR "."));
	}
	event->attr.type = type;
	while (terms) {
		char *term = strsep(&terms, ",");
		char *alias = strchr(term, '.') ? NULL : read_attribute(pmu, "events", term);

		if (alias)
			apply_event(event, pmu, alias);
		else
			apply_term(event, pmu, term);
		free(alias);
	}
}

enum pmu_kind pmu_kind(uint32_t type)
{
	enum pmu_kind kind = PMU_OTHER;
	glob_t pmus;

	if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW)
		return PMU_CORE;
	if (type == PERF_TYPE_SOFTWARE)
		return PMU_SOFTWARE;
	pmus = list(".", ".");
	for (size_t i = 0; i < pmus.gl_pathc; i++) {
		const char *pmu = basename(pmus.gl_pathv[i]);
		char *cpus;

		if (type_of(pmu) != type)
			continue;
		cpus = read_attribute(pmu, ".", "cpus");
		if (!strcmp(pmu, "msr") || !strncmp(pmu, "cstate_", strlen("cstate_")))
			kind = PMU_FREE;
		else if (cpus)
			kind = PMU_CORE;
		free(cpus);
	}
	globfree(&pmus);
	return kind;
}
