// SPDX-License-Identifier: GPL-2.0
/* Tells the operator's knobs from takeover's, sets the latter, and prints each change. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "carry.h"
#include "coverage.h"
#include "explicit.h"
#include "lib/alloc.h"
#include "lib/line.h"
#include "lib/message.h"
#include "lib/text.h"
#include "module/load.h"
#include "module/status.h"

#define CPU_PATH	"/sys/devices/system/cpu"
#define KERNEL_THRESH	10

static const char *const defaults[NR_KNOBS] = {
	[KNOB_PANIC_THRESH] = "0",
	[KNOB_THRESH] = "10000",
	[KNOB_BACKTRACE] = "0",
	[KNOB_SYS_INFO] = "",
	[KNOB_HUNG_THRESH] = "60000",
	[KNOB_ON] = "1",
	[KNOB_PANIC] = "0",
};

static bool is_default_mask(const char *text)
{
	char *nohz_full = line_read(CPU_PATH, "nohz_full");
	struct cpulist mask, usual, left_alone;

	cpumask_parse(&mask, text);
	cpumask_parse(&left_alone, nohz_full);
	free(nohz_full);
	cpulist_of_machine(&usual, "possible");
	for (size_t i = 0; i < ARRAY_SIZE(usual.bits); i++)
		usual.bits[i] &= ~left_alone.bits[i];
	return !memcmp(&mask, &usual, sizeof(mask));
}

static bool is_off_for_profile(enum knob knob, const char *value)
{
	return (knob == KNOB_ON || knob == KNOB_HUNG_THRESH) && value && !strcmp(value, "0") &&
	       module_was_loaded_to_profile();
}

static bool is_set_by_hand(const struct state *state, enum knob knob, const char *value)
{
	if (state->knobs[knob].before)
		return state_is_overridden(state, knob, value);
	/* A trial is what a takeover ends. */
	if (knob == KNOB_SHADOW || is_off_for_profile(knob, value))
		return false;
	return knob == KNOB_CPUMASK ? !is_default_mask(value) : strcmp(value, defaults[knob]) != 0;
}

/* What a dry run would have taken from the files. */
static char *foretold[NR_KNOBS];

/* To free. NULL only in a dry run that has no module to ask. */
static char *value_of(const struct state *state, enum knob knob)
{
	char *value = foretold[knob] ? xstrdup(foretold[knob]) : knob_text(knob_names[knob]);

	if (!value && !state->dry)
		die("the module has no knob %s: it has been unloaded, or is older than this command",
		    knob_names[knob]);
	return value;
}

static const char *shown(const char *value)
{
	return *value ? value : "none";
}

static void replace_text(char **text, const char *with)
{
	char *copy = with ? xstrdup(with) : NULL;

	free(*text);
	*text = copy;
}

static void keep_as_set_by_hand(struct state *state, enum knob knob, const char *value)
{
	struct change *change = &state->knobs[knob];

	if (!change->kept)
		printf("nmiwatch.%s: stays %s, as set by hand\n", knob_names[knob], shown(value));
	replace_text(&change->before, NULL);
	replace_text(&change->after, NULL);
	change->kept = true;
}

static bool is_same(enum knob knob, const char *value, const char *other)
{
	struct cpulist mask, other_mask;

	if (knob == KNOB_CPUMASK && cpulist_parse(&mask, value) &&
	    cpulist_parse(&other_mask, other))
		return !memcmp(&mask, &other_mask, sizeof(mask));
	return !strcmp(value, other);
}

static void write_setting(enum knob knob, const struct explicit_setting *setting, const char *old)
{
	bool taken = explicit_apply(setting);
	char *value = knob_text(knob_names[knob]);

	/* Whatever was meant, a mistake neither panics the machine nor leaves it unwatched. */
	if (knob == KNOB_PANIC && !taken)
		knob_write(knob_names[knob], "0");
	if (knob == KNOB_CPUMASK && !setting->is_sysctl && !has_online_cpu(value))
		knob_write(knob_names[knob], old);
	free(value);
}

/* The system applies a file only at boot or at load, and takeover may have set the knob since. */
static void keep_as_configured(struct state *state, enum knob knob,
			       const struct explicit_setting *setting, const char *old)
{
	struct change *change = &state->knobs[knob];

	if (!old || !is_same(knob, old, setting->value)) {
		/* If the setting is not known to be new, the hand has had the last word. */
		if (old && !change->configured &&
		    (change->kept || is_set_by_hand(state, knob, old))) {
			keep_as_set_by_hand(state, knob, old);
			return;
		}
		if (!state->dry)
			write_setting(knob, setting, old);
		else if (knob != KNOB_CPUMASK || setting->is_sysctl || *setting->value)
			foretold[knob] = escape(setting->value, "");
	}
	free(change->after);
	change->after = value_of(state, knob) ?: xstrdup("its default");
	change->kept = true;
	if (old && strcmp(old, change->after) != 0)
		printf("nmiwatch.%s: %s -> ", knob_names[knob], shown(old));
	else
		printf("nmiwatch.%s: stays ", knob_names[knob]);
	printf("%s, as set %s\n", shown(change->after), setting->origin);
}

/* It is takeover's again, unless it was also set by hand. */
static void stop_keeping(struct state *state, enum knob knob, const char *value)
{
	struct change *change = &state->knobs[knob];

	if (!change->after || state_is_overridden(state, knob, value))
		return;
	printf("nmiwatch.%s: is no longer set in a file\n", knob_names[knob]);
	if (!change->before)
		change->before = xstrdup(defaults[knob] ?: value);
	change->kept = false;
}

/* Says so each time that it finds the operator to have set the knob, or to have let go of it. */
static bool is_kept(struct state *state, enum knob knob)
{
	const struct explicit_setting *setting = explicit_find(knob_names[knob]);
	char *configured = setting ? xasprintf("=%s", setting->value) : xstrdup("");
	struct change *change = &state->knobs[knob];
	bool news = strcmp(configured, change->configured ?: "") != 0;
	char *value = value_of(state, knob);

	if (news && setting) {
		keep_as_configured(state, knob, setting, value);
	} else if (news) {
		stop_keeping(state, knob, value);
	} else if (!change->kept && value && is_set_by_hand(state, knob, value)) {
		keep_as_set_by_hand(state, knob, value);
		news = true;
	}
	free(change->configured);
	change->configured = configured;
	if (news)
		state_save(state);
	free(value);
	return change->kept;
}

bool carry_over(struct state *state, enum knob knob, const char *value, const char *origin)
{
	char *old = value_of(state, knob), *now = NULL;
	bool changed;

	if (is_kept(state, knob) || !value) {
		now = value_of(state, knob);
		changed = old && strcmp(old, now) != 0;
	} else {
		changed = state_set_knob(state, knob, value);
		if (changed)
			printf("nmiwatch.%s: %s%s%s%s%s\n", knob_names[knob], old ? shown(old) : "",
			       old ? " -> " : "", shown(value), origin ? ", from " : "", origin ?: "");
	}
	free(now);
	free(old);
	return changed;
}

/* The kernel's hung-task detector keeps its settings, and ours gets none of them. */
static void resume_hung_detection(struct state *state)
{
	char *value = knob_text(knob_names[KNOB_HUNG_THRESH]);

	if (value && module_was_loaded_to_profile())
		carry_over(state, KNOB_HUNG_THRESH, defaults[KNOB_HUNG_THRESH], NULL);
	free(value);
}

bool carry_over_settings(struct state *state, const struct kernel_settings *kernel)
{
	const struct kernel_setting *thresh = &kernel->thresh;
	long seconds = thresh->value ? strtol(thresh->value, NULL, 10) : KERNEL_THRESH;
	const char *origin = thresh->origin ?: "the kernel's default threshold";
	char *once = xasprintf("%ld", seconds * 1000), *twice = xasprintf("%ld", seconds * 2000);
	char *doubled = xasprintf("twice %s", origin);
	char *has_sys_info = knob_text(knob_names[KNOB_SYS_INFO]);

	/* The kernel looks once a threshold, and it takes two looks to see no progress. */
	carry_over(state, KNOB_PANIC_THRESH, twice, doubled);
	carry_over(state, KNOB_THRESH, once, origin);
	carry_over(state, KNOB_BACKTRACE, kernel->backtrace.value, kernel->backtrace.origin);
	/* A module from before an upgrade may lack it, which losses.c tells. */
	if (kernel->sys_info.value && (has_sys_info || !state->instance))
		carry_over(state, KNOB_SYS_INFO, kernel->sys_info.value, kernel->sys_info.origin);
	resume_hung_detection(state);
	free(has_sys_info);
	free(doubled);
	free(twice);
	free(once);
	return carry_over(state, KNOB_CPUMASK, kernel->cpumask.value, kernel->cpumask.origin);
}

void turn_on_after_profile(enum knob knob)
{
	const struct explicit_setting *setting = explicit_find(knob_names[knob]);
	char *value = knob_text(knob_names[knob]);

	if (is_off_for_profile(knob, value) && !(setting && explicit_apply(setting)) &&
	    !knob_write(knob_names[knob], defaults[knob]))
		die("cannot set nmiwatch.%s: %m", knob_names[knob]);
	free(value);
}

char *would_be(struct state *state, enum knob knob, const char *value)
{
	return is_kept(state, knob) || !value ? value_of(state, knob) : xstrdup(value);
}

bool would_be_on(struct state *state, enum knob knob, const char *value)
{
	char *text = would_be(state, knob, value);
	bool on = text && strtol(text, NULL, 0);

	free(text);
	return on;
}

void restore_knob(struct state *state, enum knob knob)
{
	const struct change *change = &state->knobs[knob];
	char *value = change->before ? knob_text(knob_names[knob]) : NULL;

	if (value && !is_kept(state, knob) && state_set_knob(state, knob, change->before))
		printf("nmiwatch.%s: %s -> %s\n", knob_names[knob], shown(value),
		       shown(change->before));
	free(value);
}
