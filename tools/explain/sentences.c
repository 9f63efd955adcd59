// SPDX-License-Identifier: GPL-2.0
/* What a CPU was doing, why, and what to try next, in English. */
#include <stdio.h>

#include "lib/message.h"
#include "lib/waits.h"
#include "sentences.h"

#define NOT_IN_LOG "the culprit is not in this log"

typedef void sentence_fn(FILE *to, const struct verdict *verdict);

static char *compose(sentence_fn *say, const struct verdict *verdict)
{
	char *text = NULL;
	size_t size;
	FILE *to = open_memstream(&text, &size);

	if (!to)
		die("out of memory");
	say(to, verdict);
	if (fclose(to))
		die("out of memory");
	return text;
}

static void say_function(FILE *to, const char *lead, const struct frame *frame)
{
	if (!frame || !*frame->name)
		return;
	fprintf(to, "%s%s", lead, frame->name);
	if (*frame->module)
		fprintf(to, " [%s]", frame->module);
}

static void say_cpu(FILE *to, const char *lead, int cpu)
{
	if (cpu != UNKNOWN)
		fprintf(to, "%scpu %d", lead, cpu);
}

static bool is_about_reader(const struct incident *incident)
{
	return incident->reader && incident->cpu == UNKNOWN;
}

static void say_doing(FILE *to, const struct verdict *verdict)
{
	static const char *const words[] = {
		[NW_SYMPTOM_UNKNOWN] = "unknown: the log has no usable stack of this CPU",
		[NW_SYMPTOM_IDLE] = "idle",
		[NW_SYMPTOM_USER] = "running in user space",
		[NW_SYMPTOM_SILENT] = "not responding",
		[NW_SYMPTOM_SPIN] = "running",
		[NW_SYMPTOM_HANDLER] = "running an interrupt handler",
		[NW_SYMPTOM_STORM] = "serving an interrupt storm",
		[NW_SYMPTOM_LOCK] = "waiting for a lock",
		[NW_SYMPTOM_CALL] = "waiting for other CPUs to answer a call",
		[NW_SYMPTOM_CALLBACK] = "waiting for a callback to end",
		[NW_SYMPTOM_POLL] = "waiting for another CPU to write",
		[NW_SYMPTOM_CONSOLE] = "draining the console",
		[NW_SYMPTOM_SLEEP] = "asleep",
	};
	const struct incident *incident = verdict->incident;

	if (is_about_reader(incident)) {
		fprintf(to, "RCU waits for pid %d, which was preempted while it read",
			incident->reader);
		return;
	}
	if (is_hang(incident) && incident->report.hang->waits_for)
		fprintf(to, "waiting for %s", wait_words(incident->report.hang->waits_for));
	else
		fputs(words[verdict->symptom], to);
	say_function(to, ", handler ", &incident->report.handler);
	say_function(to, ", in ", verdict->symptom == NW_SYMPTOM_CONSOLE ? verdict->function :
		     verdict->place ?: verdict->function);
	if (incident->borrowed)
		fputs(", when its hard lockup was reported", to);
	if (incident->dump->mixed)
		fputs(" (its trace is mixed with another CPU's)", to);
}

static void say_self_deadlock(FILE *to, const struct verdict *verdict)
{
	const struct suspects *suspects = &verdict->suspects;

	say_cpu(to, "a self-deadlock on ", verdict->culprit_cpu);
	if (verdict->role == ROLE_VICTIM) {
		say_function(to, ", under ", verdict->culprit);
		fputs(": that CPU likely holds the lock", to);
		return;
	}
	fputs(": an interrupt waits for a lock that the code it interrupted likely holds", to);
	for (size_t i = 0; i < suspects->count; i++)
		say_function(to, i ? ", " : suspects->count > 1 ? ", in one of " :
			     verdict->culprit ? ", in " : ", perhaps in ", suspects->frames[i]);
}

static void say_no_cause(FILE *to, const struct verdict *verdict)
{
	const struct incident *incident = verdict->incident;
	const struct dump *lead = verdict->lead;

	if (incident->report.verdict.decided)
		fprintf(to, "not found: %s", incident->report.verdict.why);
	else
		fputs(NOT_IN_LOG, to);
	if (incident->report.flood)
		fprintf(to, "; the %s", incident->report.flood);
	if (!lead)
		return;
	fputs(lead->kind == DUMP_OOPS ? "; there was an oops before it" :
					"; also stuck at the time", to);
	say_cpu(to, lead->kind == DUMP_OOPS ? ", on " : ": ", lead->cpu);
}

static void say_guilt(FILE *to, const struct verdict *verdict)
{
	const struct incident *incident = verdict->incident;
	const struct dump *dump = verdict->culprit_dump;

	if (incident->report.verdict.decided) {
		if (*incident->report.verdict.why)
			fprintf(to, ", %s", incident->report.verdict.why);
	} else if (verdict->evidence == NW_EVIDENCE_NONE) {
		fputs(", or a caller that loops: the CPU waits for no other", to);
	} else if (verdict->evidence == NW_EVIDENCE_OOPS) {
		fputs(", which oopsed", to);
		if (dump->at.time >= 0 && incident->at.time >= dump->at.time)
			fprintf(to, " %.0f s earlier", incident->at.time - dump->at.time);
		fputs(" and likely died holding the lock", to);
	} else if (verdict->evidence == NW_EVIDENCE_MASKED) {
		fputs(", which likely keeps a CPU from answering", to);
	} else {
		fputs(", which does not wait and likely holds the lock", to);
	}
}

/* The culprit, or else the suspects. Returns the first of them, or NULL. */
static const struct frame *say_blamed(FILE *to, const char *lead, const struct verdict *verdict)
{
	const struct suspects *suspects = &verdict->suspects;

	if (verdict->culprit || !suspects->count) {
		say_function(to, lead, verdict->culprit);
		return verdict->culprit;
	}
	for (size_t i = 0; i < suspects->count; i++)
		say_function(to, i ? " or " : lead, suspects->frames[i]);
	return suspects->frames[0];
}

static void say_cause(FILE *to, const struct verdict *verdict)
{
	if (verdict->cause == NW_CAUSE_UNKNOWN) {
		say_no_cause(to, verdict);
	} else if (verdict->cause == NW_CAUSE_PAUSE) {
		fputs(NOT_IN_LOG "; several CPUs stopped at once in unrelated code", to);
	} else if (verdict->evidence == NW_EVIDENCE_INTERRUPTED) {
		say_self_deadlock(to, verdict);
	} else if (verdict->culprit_cpu == UNKNOWN && is_hang(verdict->incident)) {
		say_blamed(to, "", verdict);
		fprintf(to, " in pid %d", verdict->culprit_pid);
		say_guilt(to, verdict);
	} else {
		say_cpu(to, say_blamed(to, "", verdict) ? " on " : "", verdict->culprit_cpu);
		say_guilt(to, verdict);
	}
}

static const char *const what_to_collect[] = {
	[NW_SYMPTOM_UNKNOWN] =
		"Get this CPU's stack: keep the whole log, at every level, with a serial console, netconsole or pstore. On arm64, boot with irqchip.gicv3_pseudo_nmi=1.",
	[NW_SYMPTOM_IDLE] =
		"An idle CPU missed its timer or was not run. Check the host's load if this is a guest; otherwise update the firmware, and try without deep idle states (cpuidle.off=1).",
	[NW_SYMPTOM_USER] =
		"User space cannot lock up a CPU by itself. Look for a real-time task without throttling, or a host that does not run this guest.",
	[NW_SYMPTOM_SILENT] =
		"If this is a guest, check whether its host ran it. On arm64, boot with irqchip.gicv3_pseudo_nmi=1 so that a stuck CPU can be seen.",
	[NW_SYMPTOM_SPIN ... NW_SYMPTOM_HANDLER] =
		"The stack does not show what keeps this CPU busy. While it lasts, look for a storm in /proc/interrupts and /proc/softirqs, or profile it with nmiwatch record.",
	[NW_SYMPTOM_STORM] =
		"Compare two readings of /proc/interrupts to find the device, and check that its handler clears the interrupt.",
	[NW_SYMPTOM_LOCK] =
		"Find the lock's holder. If that is a caller in this same stack, it is a self-deadlock, which a kernel with CONFIG_PROVE_LOCKING would show.",
	[NW_SYMPTOM_CALL] =
		"Find the CPU that does not answer: it has interrupts off, or its host is not running it. CONFIG_CSD_LOCK_WAIT_DEBUG names it.",
	[NW_SYMPTOM_CALLBACK] =
		"Find the CPU that runs the callback, such as a timer's or an interrupt's handler. If the callback needs a lock that this CPU holds, it is a deadlock.",
	[NW_SYMPTOM_POLL] =
		"Read the loop to see which word it polls, and find the code that should write it.",
	[NW_SYMPTOM_CONSOLE] =
		"Find what floods the log, in the messages before this report, and silence or rate-limit it. It is in this stack only by chance, if at all. Meanwhile, lower the console's level with dmesg -n 1, or use a faster console.",
};

static const char *const how_to_see_all[] = {
	[NW_LOG_HARD] = "Set kernel.hardlockup_all_cpu_backtrace=1, or load nmiwatch,",
	[NW_LOG_SOFT] = "Set kernel.softlockup_all_cpu_backtrace=1, or load nmiwatch,",
	[NW_LOG_RCU] = "Write l to /proc/sysrq-trigger while it lasts, or load nmiwatch,",
};

/* A driver that calls back into a subsystem is the likeliest to hold its lock already. */
static void say_foreign_caller(FILE *to, const struct stack *stack)
{
	for (const struct frame *at = stack->place; at && at < stack->frames + stack->count; at++) {
		if (!at->guess && *at->module && strcmp(at->module, stack->place->module) != 0) {
			say_function(to, " Of the callers, look first at ", at);
			fputc('.', to);
			return;
		}
	}
}

static void say_what_to_collect(FILE *to, const struct verdict *verdict)
{
	const struct incident *incident = verdict->incident;

	if (incident->starved && !verdict->place)
		fprintf(to, "RCU's own thread did not get to run. Look for a real-time task that hogs its CPU, a timer that does not fire, or a host that does not run this guest.");
	else if (is_about_reader(incident))
		fprintf(to, "Find what keeps pid %d from running: a real-time task, a CPU quota or overload. If it does run, look for a loop in its stack, below the report.",
			incident->reader);
	else
		fputs(what_to_collect[verdict->symptom], to);
	if (verdict->symptom == NW_SYMPTOM_LOCK)
		say_foreign_caller(to, &incident->dump->stack);
	if (verdict->symptom == NW_SYMPTOM_CONSOLE || incident->kind == NW_LOG_STALL)
		return;
	if (!incident->report.present)
		fprintf(to, " %s to see every CPU next time.", how_to_see_all[incident->kind]);
	else if (incident->kind == NW_LOG_HARD)
		fputs(" Set nmiwatch.hardlockup_all_cpu_backtrace=1 to see every CPU.", to);
}

static void say_where_to_look(FILE *to, const struct verdict *verdict)
{
	const struct incident *incident = verdict->incident;
	const struct frame *first = say_blamed(to, "Look in and around ", verdict);

	if (verdict->symptom == NW_SYMPTOM_STORM)
		fputs(" for an interrupt that is never cleared.", to);
	else
		fputs(" for a loop or a wait without bound, or a lock that is not released.", to);
	if (first && *first->module)
		fprintf(to, " Try without %s, or with another version of it.", first->module);
	if (!incident->report.present)
		fputs(" This rests on single stacks; nmiwatch would profile the whole lockup.", to);
}

static void say_advice_on_hang(FILE *to, const struct verdict *verdict)
{
	const struct step *last = &verdict->chain[verdict->nr_steps - 1];
	const struct own_verdict *own = &verdict->incident->report.verdict;
	const char *waits_for = last->waits_for ?: "";

	if (own_verdict_says(own, "in a deadlock") || own_verdict_says(own, "in a self-deadlock")) {
		fputs("Break the cycle: take the locks in one order, and hold none while waiting for code that needs it. A kernel with CONFIG_PROVE_LOCKING names the locks.",
		      to);
	} else if (!strcmp(waits_for, "freeze")) {
		fputs("Find what froze the filesystem, such as a backup or a snapshot, and thaw it with fsfreeze -u.",
		      to);
	} else if (!strcmp(waits_for, "io")) {
		fputs("Find the device or server that does not complete its requests. Look for its errors earlier in the log, and for a suspended device in dmsetup info.",
		      to);
	} else if (verdict->cause != NW_CAUSE_UNKNOWN) {
		say_where_to_look(to, verdict);
	} else if (verdict->culprit_pid != UNKNOWN ||
		   own_verdict_says(own, "its owner has exited")) {
		fputs("Look for a path that returns without releasing the lock, often after an error. A kernel with CONFIG_PROVE_LOCKING names the function that took it.",
		      to);
	} else {
		fputs("Find the code that should end this wait. While it lasts, nmiwatch why shows what else is blocked.",
		      to);
	}
}

static void say_advice(FILE *to, const struct verdict *verdict)
{
	const struct own_verdict *own = &verdict->incident->report.verdict;

	if (is_hang(verdict->incident)) {
		say_advice_on_hang(to, verdict);
	} else if (verdict->cause == NW_CAUSE_UNKNOWN) {
		say_what_to_collect(to, verdict);
	} else if (verdict->cause == NW_CAUSE_PAUSE) {
		fprintf(to, "Look for what stopped the whole machine: a host that paused or starved this guest, firmware, or a jump of the clock.");
	} else if (verdict->evidence == NW_EVIDENCE_INTERRUPTED ||
		   own_verdict_says(own, "in a self-deadlock")) {
		fprintf(to, "A lock that an interrupt or softirq takes needs _irqsave or _bh everywhere else. A kernel with CONFIG_PROVE_LOCKING names the lock and who took it without.");
	} else if (own_verdict_says(own, "in a deadlock")) {
		fprintf(to, "Make these functions take their locks in the same order. A kernel with CONFIG_PROVE_LOCKING names the locks.");
	} else if ((verdict->culprit_dump && verdict->culprit_dump->kind == DUMP_OOPS) ||
		   own_verdict_says(own, "which oopsed")) {
		say_blamed(to, "Fix or report the oops in ", verdict);
		fprintf(to, "; this lockup only follows from it. Set kernel.panic_on_oops=1 to stop at the cause.");
	} else if (own_verdict_says(own, "which went to sleep")) {
		say_blamed(to, "Release the lock before the sleep in ", verdict);
		fputs(", or make it a mutex. CONFIG_DEBUG_ATOMIC_SLEEP warns of such sleeps.", to);
	} else if (verdict->culprit || verdict->suspects.count) {
		say_where_to_look(to, verdict);
	} else {
		fprintf(to, "Start with the incident on cpu %d.", verdict->culprit_cpu);
	}
}

char *sentence_doing(const struct verdict *verdict)
{
	return compose(say_doing, verdict);
}

char *sentence_cause(const struct verdict *verdict)
{
	return compose(say_cause, verdict);
}

char *sentence_advice(const struct verdict *verdict)
{
	return compose(say_advice, verdict);
}
