// SPDX-License-Identifier: GPL-2.0
/* An account's lists. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "account.h"
#include "lib/alloc.h"
#include "lib/json_put.h"
#include "lib/message.h"

#define MAX_FINDINGS 32

/* The year 9999. */
#define MAX_TIME 253402214400.0

void strings_add(struct strings *strings, char *line)
{
	strings->list = grow(strings->list, strings->count, sizeof(*strings->list));
	strings->list[strings->count++] = line;
}

void strings_add_once(struct strings *strings, const char *fmt, ...)
{
	va_list args;
	char *line;
	int len;

	va_start(args, fmt);
	len = vasprintf(&line, fmt, args);
	va_end(args);
	if (len < 0)
		die("out of memory");
	for (size_t i = 0; i < strings->count; i++) {
		if (!strcmp(strings->list[i], line)) {
			free(line);
			return;
		}
	}
	strings_add(strings, line);
}

static void strings_free(struct strings *strings)
{
	for (size_t i = 0; i < strings->count; i++)
		free(strings->list[i]);
	free(strings->list);
}

const char *finding_text(const struct finding *finding, const char *key)
{
	return json_object_get_string(json_object_object_get(finding->json, key));
}

int64_t finding_number(const struct finding *finding, const char *key)
{
	json_object *number = json_object_object_get(finding->json, key);

	return number ? json_object_get_int64(number) : -1;
}

static void finding_free(struct finding *finding)
{
	json_object_put(finding->json);
	free(finding->cause);
	strings_free(&finding->stack);
	strings_free(&finding->culprit_stack);
}

static int knowledge_of(const struct finding *finding)
{
	return !!finding_text(finding, "culprit") +
	       (strcmp(finding_text(finding, "confidence"), "unknown") != 0);
}

/* A task can hang for days on a machine that works. A stuck CPU soon stops it. */
static int rank_of(const struct finding *finding)
{
	if (!finding->at_end)
		return 0;
	return 1 + 3 * (finding_number(finding, "cpu") >= 0) + knowledge_of(finding);
}

/* What is over has only its signature to go by, and each source counts its own. */
static bool is_same_incident(const struct finding *a, const struct finding *b)
{
	if (a->at_end != b->at_end || finding_number(a, "cpu") != finding_number(b, "cpu"))
		return false;
	if (finding_number(a, "cpu") < 0 && finding_number(a, "pid") != finding_number(b, "pid"))
		return false;
	return a->at_end || (!strcmp(finding_text(a, "signature"), finding_text(b, "signature")) &&
			     strcmp(finding_text(a, "source"), finding_text(b, "source")) != 0);
}

static void remove_finding(struct account *account, struct finding *finding)
{
	finding_free(finding);
	account->nr_findings--;
	memmove(finding, finding + 1,
		(account->findings + account->nr_findings - finding) * sizeof(*finding));
}

/* Of those that were at the end, the longest comes first. Of the others, the last to be added. */
static bool comes_before(const struct finding *finding, const struct finding *other)
{
	if (rank_of(finding) != rank_of(other))
		return rank_of(finding) > rank_of(other);
	return !finding->at_end || finding->ms > other->ms;
}

void account_add_finding(struct account *account, struct finding *finding, const char *source)
{
	size_t at = 0;

	put_text(finding->json, "source", source);
	put_flag(finding->json, "at_end", finding->at_end);
	while (at < account->nr_findings && !is_same_incident(&account->findings[at], finding))
		at++;
	if (at < account->nr_findings) {
		if (knowledge_of(finding) <= knowledge_of(&account->findings[at])) {
			finding_free(finding);
			return;
		}
		remove_finding(account, &account->findings[at]);
	}
	if (!account->findings)
		account->findings = xcalloc(MAX_FINDINGS + 1, sizeof(*finding));
	at = account->nr_findings++;
	for (; at && comes_before(finding, &account->findings[at - 1]); at--)
		account->findings[at] = account->findings[at - 1];
	account->findings[at] = *finding;
	if (account->nr_findings > MAX_FINDINGS) {
		remove_finding(account, &account->findings[MAX_FINDINGS]);
		strings_add_once(&account->notes, "There were more incidents than these %d.",
				 MAX_FINDINGS);
	}
}

const struct finding *account_lockup(const struct account *account)
{
	return account->nr_findings && account->findings->at_end ? account->findings : NULL;
}

const char *ended_name(enum ended ended)
{
	static const char *const names[] = {
		[ENDED_UNKNOWN] = "unknown", [ENDED_CLEAN] = "clean", [ENDED_RESET] = "reset",
		[ENDED_PANIC] = "panic",
	};

	return names[ended];
}

const char *cpu_state_name(enum cpu_state state)
{
	static const char *const names[] = {
		[CPU_OFF] = "off", [CPU_IDLE] = "idle", [CPU_RUNNING] = "running", [CPU_HOG] = "hog",
		[CPU_STORM] = "storm", [CPU_STALL] = "stall", [CPU_SILENT] = "silent",
		[CPU_LOST] = "unknown",
	};

	return names[state];
}

char *format_time(double seconds)
{
	time_t whole = seconds > 0 && seconds < MAX_TIME ? (time_t)seconds : 0;
	char text[64] = "";
	struct tm local;

	if (localtime_r(&whole, &local))
		strftime(text, sizeof(text), "%F %T %z", &local);
	return xstrdup(text);
}

static void cpu_free(struct cpu_end *cpu)
{
	for (struct cpu_stack *stack = cpu->stacks; stack < cpu->stacks + cpu->nr_stacks; stack++) {
		for (char **frame = stack->frames; *frame; frame++)
			free(*frame);
		free(stack->frames);
		free(stack->comm);
	}
	free(cpu->stacks);
}

void account_free(struct account *account)
{
	for (size_t i = 0; i < account->nr_findings; i++)
		finding_free(&account->findings[i]);
	for (size_t i = 0; i < account->nr_cpus; i++)
		cpu_free(&account->cpus[i]);
	strings_free(&account->sources);
	strings_free(&account->files);
	strings_free(&account->remarks);
	strings_free(&account->notes);
	free(account->findings);
	free(account->cpus);
	free(account->release);
	free(account->panic);
	free(account->oops);
}
