// SPDX-License-Identifier: GPL-2.0
/* Reads the places where a knob can be configured, in the order in which they apply. */
#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "explicit.h"
#include "lib/alloc.h"
#include "lib/cmdline.h"
#include "lib/line.h"
#include "lib/message.h"
#include "lib/text.h"
#include "module/load.h"
#include "module/status.h"

/* Of two files with one name, the first of these hides the other. */
#define CONFIG_ROOTS "{/etc,/run,/usr/local/lib,/usr/lib,/lib}"

static struct reading {
	struct explicit_setting *settings;
	size_t count;
	bool done;
} latest, previous;

static void append(const char *knob, const char *value, const char *origin, bool is_sysctl)
{
	latest.settings = grow(latest.settings, latest.count, sizeof(*latest.settings));
	latest.settings[latest.count++] = (struct explicit_setting) {
		xstrdup(knob), xstrdup(value), xstrdup(origin), is_sysctl
	};
}

static void add(const char *knob, const char *value, const char *origin, bool is_sysctl)
{
	char *end, *ms;
	long seconds = strtol(value, &end, 0);

	append(knob, value, origin, is_sysctl);
	if (strcmp(knob, "watchdog_thresh") != 0)
		return;
	/* It is also a setting of the knob that takeover uses. */
	ms = end == value || *end ? xstrdup(value) : xasprintf("%ld%s", seconds, seconds ? "000" : "");
	append("watchdog_thresh_ms", ms, origin, false);
	free(ms);
}

static void add_parameter(const char *name, char *value, const char *origin)
{
	struct nmi_words words = {};

	if (strcmp(name, "nmi_watchdog") != 0) {
		add(name, value, origin, false);
		return;
	}
	read_nmi_words(&words, value);
	if (words.on)
		add(name, words.on, origin, false);
	if (words.panic)
		add("hardlockup_panic", words.panic, origin, false);
}

/* What follows @word and a dot or a slash at the start of @name, or NULL. */
static const char *skip_prefix(const char *word, const char *name)
{
	size_t len = strlen(word);

	if (!name || strncmp(name, word, len) != 0 || (name[len] != '.' && name[len] != '/'))
		return NULL;
	return name + len + 1;
}

static void add_sysctl(const char *name, const char *value, const char *origin)
{
	const char *knob = skip_prefix("nmiwatch", name);

	if (knob && *knob && !strpbrk(knob, "./"))
		add(knob, value, origin, true);
}

static void read_cmdline(void)
{
	static const char origin[] = "on the kernel's command line";
	char *line = line_read("/proc", "cmdline"), *rest = line, *name, *value;

	while (rest && next_parameter(&rest, &name, &value)) {
		const char *knob = skip_prefix("nmiwatch", name);

		if (knob)
			add_parameter(knob, value, origin);
		add_sysctl(skip_prefix("sysctl", name), value, origin);
	}
	free(line);
}

static void parse_modprobe_line(char *line, const char *origin)
{
	char *name, *value;

	if (!next_parameter(&line, &name, &value) || strcmp(name, "options") != 0 ||
	    !next_parameter(&line, &name, &value) || strcmp(name, "nmiwatch") != 0)
		return;
	while (next_parameter(&line, &name, &value))
		add_parameter(name, value, origin);
}

static char *trim(char *text)
{
	size_t len = strlen(text);

	while (len && isspace((unsigned char)text[len - 1]))
		text[--len] = '\0';
	return text + strspn(text, " \t");
}

static void parse_sysctl_line(char *line, const char *origin)
{
	char *name = trim(strsep(&line, "="));

	if (line)
		add_sysctl(name + strspn(name, "-/"), trim(line), origin);
}

/* With @joins_lines, a line that ends with a backslash goes on in the next. */
static void read_file(const char *path, bool joins_lines, void (*parse)(char *, const char *))
{
	char *shown = escape(path, ""), *origin = xasprintf("in %s", shown);
	char *line = NULL, *text = xstrdup("");
	FILE *file = fopen(path, "re");
	size_t size;

	if (!file && errno != ENOENT && !previous.done)
		note("cannot read %s, and so ignore what it sets: %m", shown);
	while (file && getline(&line, &size, file) > 0) {
		bool goes_on = joins_lines && ends_with(line, "\\\n");
		char *before = text;

		text = xasprintf("%s%.*s", before, (int)strcspn(line, "\n") - goes_on, line);
		free(before);
		if (!goes_on) {
			parse(text, origin);
			*text = '\0';
		}
	}
	/* The last line may have had a backslash too. */
	parse(text, origin);
	if (file)
		fclose(file);
	free(line);
	free(text);
	free(origin);
	free(shown);
}

/* In the order of their names, whichever directories they are in. */
static void read_files(const char *pattern, bool joins_lines, void (*parse)(char *, const char *))
{
	const char *last = "", *next;
	glob_t found = {};

	glob(pattern, GLOB_BRACE, NULL, &found);
	do {
		next = NULL;
		for (size_t i = 0; i < found.gl_pathc; i++) {
			const char *name = basename(found.gl_pathv[i]);

			if (strcmp(name, last) > 0 && (!next || strcmp(name, basename(next)) < 0))
				next = found.gl_pathv[i];
		}
		if (next) {
			read_file(next, joins_lines, parse);
			last = basename(next);
		}
	} while (next);
	globfree(&found);
}

static void read_once(void)
{
	if (latest.done)
		return;
	latest.done = true;
	read_files(CONFIG_ROOTS "/modprobe.d/*.conf", true, parse_modprobe_line);
	read_cmdline();
	read_files(CONFIG_ROOTS "/sysctl.d/*.conf", false, parse_sysctl_line);
	read_file("/etc/sysctl.conf", false, parse_sysctl_line);
}

void explicit_reread(void)
{
	for (size_t i = 0; i < previous.count; i++) {
		free(previous.settings[i].knob);
		free(previous.settings[i].value);
		free(previous.settings[i].origin);
	}
	free(previous.settings);
	previous = latest;
	latest = (struct reading) {};
	read_once();
}

static const struct explicit_setting *find_in(const struct reading *reading, const char *knob)
{
	for (size_t i = reading->count; i--;) {
		if (!strcmp(reading->settings[i].knob, knob))
			return &reading->settings[i];
	}
	return NULL;
}

const struct explicit_setting *explicit_find(const char *knob)
{
	read_once();
	return find_in(&latest, knob) ?: find_in(&previous, knob);
}

bool explicit_apply(const struct explicit_setting *setting)
{
	const char *why;
	char *knob, *value;

	if (knob_write(setting->knob, setting->value))
		return true;
	why = errno == ENOENT ? "there is no such knob" : "the module refuses that value";
	knob = escape(setting->knob, "");
	value = escape(setting->value, "");
	note("ignoring nmiwatch.%s=%s %s: %s", knob, value, setting->origin, why);
	free(knob);
	free(value);
	return false;
}

void apply_sysctl_d(void)
{
	read_once();
	for (size_t i = 0; i < latest.count; i++) {
		if (latest.settings[i].is_sysctl)
			explicit_apply(&latest.settings[i]);
	}
}

void load_in_shadow(void)
{
	bool passed_on = false;

	read_once();
	for (size_t i = 0; i < latest.count; i++) {
		const struct explicit_setting *setting = &latest.settings[i];

		passed_on |= !strcmp(setting->knob, "shadow") && !setting->is_sysctl;
	}
	module_load(passed_on ? NULL : "shadow=1");
	need_watchdog();
	apply_sysctl_d();
}
