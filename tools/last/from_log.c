// SPDX-License-Identifier: GPL-2.0
/* Takes explain's verdicts on a log, one for each cause, and tells which were at its end. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "explain/pipeline.h"
#include "explain/printer.h"
#include "from_log.h"
#include "lib/alloc.h"
#include "lib/message.h"
#include "lib/text.h"

/* The kernel never says that a lockup is over, but its detectors repeat one that is not. */
#define REPEAT_S 180

/* The log's clock is no slower than this, against the others. */
#define DRIFT	0.999

#define PANIC	"Kernel panic - not syncing: "

/* @own_end is the log's latest uptime, and @end the boot's. */
struct reading {
	struct account *account;
	const struct crash_log *log;
	double own_end, end;
	char *oops;
};

static bool is_near_end(const struct reading *reading, const struct origin *at)
{
	return !at->uptime || at->time >= reading->end - REPEAT_S;
}

/* The kernel never says that these are over, but the recorder has seen the CPU since. */
static bool has_recovered(const struct account *account, const struct incident *incident)
{
	if (incident->kind != NW_LOG_HARD && incident->kind != NW_LOG_SOFT &&
	    incident->kind != NW_LOG_STALL)
		return false;
	for (size_t i = 0; i < account->nr_cpus; i++) {
		const struct cpu_end *cpu = &account->cpus[i];

		if ((int)cpu->cpu == incident->cpu)
			return cpu->state == CPU_IDLE || cpu->state == CPU_RUNNING;
	}
	return false;
}

static bool was_at_end(const struct reading *reading, const struct incident *incident)
{
	const struct account *account = reading->account;

	return account->ended != ENDED_CLEAN && !incident->ended_before &&
	       incident->kind != NW_LOG_SYSRQ && is_near_end(reading, &incident->last) &&
	       (account->ended == ENDED_PANIC || !has_recovered(account, incident));
}

/* Those that follow the first are mostly its effects. */
static void take_oops(struct reading *reading, const struct dump *dump)
{
	const struct frame *function = crash_function(dump);

	if (dump->kind == DUMP_OOPS && is_near_end(reading, &dump->at) && !reading->oops)
		reading->oops = xstrdup(function ? function->name : "");
}

/* explain takes that of a lockup for a part of its incident. */
static char *panic_reason(const struct reading *reading)
{
	const char *text = reading->log->text, *at = text;
	char *reason, *safe;

	while ((at = strstr(at, PANIC)) && at > text && !strchr(">\n", at[-1]) &&
	       (at - text < 2 || at[-2] != ']'))
		at++;
	/* Nothing comes after a panic, so that of a log which ends too soon is another boot's. */
	if (!at || (reading->own_end && reading->own_end < reading->end - REPEAT_S))
		return NULL;
	at += strlen(PANIC);
	reason = xasprintf("%.*s", (int)strcspn(at, "\r\n"), at);
	safe = escape(reason, "");
	free(reason);
	return safe;
}

static void copy_stack(struct strings *to, const struct stack *stack)
{
	for (const struct frame *frame = stack->frames; frame < stack->frames + stack->count;
	     frame++) {
		const char *module = frame->module;

		strings_add(to, xasprintf("%s%s%s%s%s", frame->guess ? "? " : "", frame->name,
					  *module ? " [" : "", module, *module ? "]" : ""));
	}
}

static void take_verdict(void *context, const struct verdict *verdict)
{
	struct reading *reading = context;
	struct finding finding = {};
	struct summary summary;
	char *cause;

	if (!verdict->incident)
		take_oops(reading, verdict->crash);
	if (!verdict->incident || verdict->first != verdict)
		return;
	for (const struct verdict *at = verdict; at; at = at->next)
		finding.at_end |= was_at_end(reading, at->incident);
	summarize(&summary, verdict);
	finding.json = verdict_json(&(struct printer){}, verdict, &summary);
	finding.what = kind_words[verdict->incident->kind].words;
	finding.ms = verdict->incident->ms;
	cause = escape(summary.cause, "");
	finding.cause = xasprintf("%s: %s", verdict->confidence == CONFIDENCE_UNKNOWN ?
				  "cause not found" : "likely cause", cause);
	free(cause);
	copy_stack(&finding.stack, &verdict->incident->dump->stack);
	if (verdict->culprit_dump && verdict->culprit_dump != verdict->incident->dump)
		copy_stack(&finding.culprit_stack, &verdict->culprit_dump->stack);
	summary_free(&summary);
	account_add_finding(reading->account, &finding, reading->log->source);
}

void account_add_log(struct account *account, const struct crash_log *log)
{
	struct reading reading = { account, log, .own_end = latest_uptime(log->text) };
	struct pipeline *pipeline = pipeline_new(take_verdict, &reading);
	FILE *file = fmemopen(log->text, strlen(log->text), "r");
	const char *name = log->path ?: log->source, *error;
	char *safe = escape(name, "");

	if (!file)
		die("out of memory");
	reading.end = MAX(reading.own_end, log->is_panic ? 0 : DRIFT * account->boot.uptime);
	account->panic = account->panic ?: panic_reason(&reading);
	if (account->panic)
		account->ended = ENDED_PANIC;
	error = pipeline_read(pipeline, file, name);
	pipeline_finish(pipeline);
	fclose(file);
	if (error)
		strings_add_once(&account->notes, "Cannot read %s: %s.", safe, error);
	strings_add_once(&account->sources, "%s", log->source);
	if (log->path)
		strings_add_once(&account->files, "%s", safe);
	if (account->oops)
		free(reading.oops);
	else
		account->oops = reading.oops;
	free(safe);
}
