// SPDX-License-Identifier: GPL-2.0
/*
 * Finds events in messages, by a table of patterns.
 *
 * A pattern is tried at each word of a message, so no prefix can hide it. A space
 * matches any blanks or none, because wrapping adds some and takes some away.
 *
 *   %c cpu      %m milliseconds   %f function   %w the rest of a word, unused
 *   %p pid      %s seconds        %F frame      %t the rest of the message
 *   %n number   %_ unused number  %= matches nothing: the text is all from here on
 */
#include <limits.h>
#include <string.h>

#include "event.h"
#include "lib/compiler.h"
#include "lib/cpulist.h"

/* Where several match, the first wins. */
static const struct pattern {
	const char *text;
	enum event_type type;
} patterns[] = {
	{ "Linux version %_.", EV_BOOT },
	{ "Booting Linux on", EV_BOOT },
	{ "-- Boot %w --", EV_BOOT },
	{ "-- Reboot --", EV_BOOT },
	{ "#%n Part%p", EV_PSTORE_PART },

	{ "Watchdog detected hard LOCKUP on cpu %c", EV_HARD },
	{ "nmiwatch: shadow report on cpu %c", EV_HARD },
	{ "soft lockup %w CPU#%c stuck for %ss! [%t", EV_SOFT },
	{ "soft lockup %w CPU#%c stuck for %ss", EV_SOFT },
	{ "soft lockup %w CPU#%c stuck", EV_SOFT },
	{ "not syncing: Hard LOCKUP", EV_HARD_PANIC },
	{ "not syncing: softlockup", EV_SOFT_PANIC },
	{ "self-detected stall on CPU {%t", EV_RCU_SELF },
	{ "self-detected stall on CPU", EV_RCU_SELF },
	{ "detected stall on CPU %c", EV_RCU_SELF },
	{ "detected stalls on CPUs/tasks: {%t", EV_RCU },
	{ "detected stalls on CPUs/tasks", EV_RCU },
	{ "detected expedited stalls on CPUs/tasks: {%t", EV_RCU },
	{ "%c%w (%_ ticks this GP)", EV_RCU_CPU },
	{ "%c%w (%_ GPs behind)", EV_RCU_CPU },
	{ "rcu_node (CPUs %_-%_): P%p", EV_RCU_READER },
	{ "kthread starved for", EV_RCU_STARVED },
	{ "kthread timer wakeup didn't happen", EV_RCU_STARVED },

	{ "NMI backtrace for cpu %c skipped: idling at %F", EV_IDLING },
	{ "NMI backtrace for cpu %c skipped", EV_IDLING },
	{ "NMI backtrace for cpu %c", EV_BACKTRACE },
	{ "Task dump for CPU %c", EV_TASK_DUMP },
	{ "[#%_]", EV_OOPS },
	{ "exited with preempt_count", EV_DIED_ATOMIC },
	{ "WARNING: %t", EV_UNRELATED },
	{ "INFO: task %t", EV_UNRELATED },
	{ "[ cut here ]", EV_UNRELATED },
	{ "[ end trace", EV_UNRELATED },
	{ "Sending NMI from", EV_UNRELATED },
	{ "Showing all locks", EV_UNRELATED },

	{ "CPU: %c PID: %p Comm: %t", EV_TASK },
	{ "CPU: %c UID: %_ PID: %p Comm: %t", EV_TASK },
	{ "RIP: 0033:%w", EV_USER_PC },
	{ "RIP: 0023:%w", EV_USER_PC },
	{ "RIP: e033:%w", EV_USER_PC },
	{ "RIP: 0010:%F", EV_PC },
	{ "RIP: e030:%F", EV_PC },
	{ "RIP: 0010:0x", EV_PC },
	{ "RIP: %F", EV_PC },
	{ "pc : %F", EV_PC },
	{ "pc : 0xffff", EV_PC },
	{ "pc : 0000", EV_USER_PC },
	{ "PC is at %F", EV_PC },
	{ "lr : %F", EV_LINK },
	{ "LR is at %F", EV_LINK },
	{ "(in user space)", EV_USER_PC },
	{ "Call Trace:", EV_TRACE },
	{ "Call trace:", EV_TRACE },
	{ "<TASK>", EV_STACK_BEGIN },
	{ "<IRQ>", EV_STACK_BEGIN },
	{ "<NMI>", EV_STACK_BEGIN },
	{ "</IRQ>", EV_IRQ_END },
	{ "<EOI>", EV_IRQ_END },
	{ "</NMI>", EV_NMI_END },
	{ "<EOE>", EV_NMI_END },
	{ "</TASK>", EV_TRACE_END },

	{ "nmiwatch: hog on cpu %c", EV_HOG },
	{ "nmiwatch: interrupt storm on cpu %c", EV_STORM },
	{ "nmiwatch: long excused stall on cpu %c", EV_EXCUSED },
	{ "nmiwatch: early report on cpu %c", EV_EXCUSED },
	{ "nmiwatch: cpu %c stalled so far for %m ms", EV_EXCUSED_FOR },
	{ "nmiwatch: cpu %c stuck for %m ms", EV_STUCK_FOR },
	{ "nmiwatch: cpu %c in the kernel for %m ms", EV_HOG_FOR },
	{ "nmiwatch: cpu %c has had softirq work for %m ms", EV_HOG_FOR },
	{ "nmiwatch: cpu %c runs a task that has been in one RCU read-side section for %m ms",
	  EV_HOG_FOR },
	{ "nmiwatch: cpu %c in hard interrupts for %m ms", EV_STORM_FOR },
	{ "nmiwatch: cpu %c excused for %m ms", EV_EXCUSED_FOR },
	{ "nmiwatch: cpu %c stalled for %m ms with interrupts off, excused: pid %p (%t", EV_STALL },
	{ "nmiwatch: cpu %c stalled for %m ms with interrupts off: pid %p (%t", EV_STALL },
	{ "nmiwatch: cpu %c stalled for %m ms", EV_STALL },
	{ "nmiwatch: cpu %c not responding for %m ms", EV_SILENT },
	{ "nmiwatch: hung task: pid %p (%t", EV_HUNG },
	{ "nmiwatch: pid %p asleep for %m ms", EV_HUNG_FOR },
	{ "nmiwatch: kind: %t", EV_KIND },
	{ "nmiwatch: likely cause: %f on cpu %c, %t", EV_CAUSE },
	{ "nmiwatch: likely cause: %f on cpu %c", EV_CAUSE },
	{ "nmiwatch: likely cause: %=%f or %f on cpu %c", EV_SUSPECTS },
	{ "nmiwatch: likely cause: %=%f or %f or %f on cpu %c", EV_SUSPECTS },
	{ "nmiwatch: likely cause: %f in pid %p (%t", EV_CAUSE },
	{ "nmiwatch: likely cause: %=%f or %f in pid %p (", EV_SUSPECTS },
	{ "nmiwatch: likely cause: %=%f or %f or %f in pid %p (", EV_SUSPECTS },
	{ "nmiwatch: cause not found: %=pid %p (", EV_NO_CAUSE },
	{ "nmiwatch: cause not found: %t", EV_NO_CAUSE },
	{ "nmiwatch: evidence: %=proven", EV_EVIDENCE },
	{ "nmiwatch: evidence: %=likely", EV_EVIDENCE },
	{ "nmiwatch: evidence: %=unknown", EV_EVIDENCE },
	{ "nmiwatch: later verdict on cpu %c", EV_LATER },
	{ "nmiwatch: later verdict on pid %p", EV_LATER },
	{ "nmiwatch: %=culprit: pid %p (", EV_BLOCK },
	{ "nmiwatch: %=culprit: cpu %c, pid %p (", EV_BLOCK },
	{ "nmiwatch: %=by way of: pid %p (", EV_BLOCK },
	{ "nmiwatch: %=by way of: cpu %c, pid %p (", EV_BLOCK },
	{ "nmiwatch: %=owner: pid %p (", EV_BLOCK },
	{ "nmiwatch: %=owner: cpu %c, pid %p (", EV_BLOCK },
	{ "nmiwatch: %=suspect: pid %p (", EV_BLOCK },
	{ "nmiwatch: %=suspect: cpu %c, pid %p (", EV_BLOCK },
	{ "nmiwatch: %=%_ task", EV_VICTIMS },
	{ "nmiwatch: %=%_ more", EV_DETAIL },
	{ "nmiwatch: %=waiting for", EV_WAITERS },
	{ "nmiwatch: %=likely holder: cpu %c", EV_HOLDER },
	{ "nmiwatch: %=likely holder: dead, cpu %c", EV_HOLDER },
	{ "nmiwatch: %=likely holder: asleep, cpu %c", EV_HOLDER },
	{ "nmiwatch: %=awaited: cpu %c", EV_HOLDER },
	{ "nmiwatch: %=not answering: cpu %c", EV_HOLDER },
	{ "nmiwatch: %=possible holder:", EV_DETAIL },
	{ "nmiwatch: %=earlier, cpu", EV_DETAIL },
	{ "nmiwatch: %=every sample is", EV_DETAIL },
	{ "nmiwatch: %=it loops", EV_DETAIL },
	{ "nmiwatch: %=while stuck,", EV_DETAIL },
	{ "nmiwatch: %=before that:", EV_DETAIL },
	{ "nmiwatch: %=most repeated message", EV_FLOOD },
	{ "nmiwatch: %=also ", EV_DETAIL },
	{ "nmiwatch: cpu %c still stuck after %m ms", EV_STILL_STUCK },
	{ "nmiwatch: cpu %c recovered after %m ms", EV_RECOVERED },
	{ "nmiwatch: cpu %c hog ended after %m ms", EV_HOG_ENDED },
	{ "nmiwatch: cpu %c storm ended after %m ms", EV_STALL_ENDED },
	{ "nmiwatch: cpu %c excused stall ended after %m ms", EV_STALL_ENDED },
	{ "nmiwatch: cpu %c stall ended after %m ms", EV_STALL_ENDED },
	{ "nmiwatch: hang of pid %p ended after %m ms", EV_HUNG_ENDED },
	{ "nmiwatch: %t", EV_OWN_OTHER },
};

static const char *parse_number(const char *text, char field, struct event *event)
{
	long long value = 0;

	if (!is_digit(*text))
		return NULL;
	for (; is_digit(*text); text++) {
		value = value * 10 + (*text - '0');
		if (value > LLONG_MAX / 10000)
			return NULL;
	}
	if ((field == 'c' && value >= MAX_CPUS) || (strchr("pn", field) && value > INT_MAX))
		return NULL;
	if (field == 'c')
		event->cpu = (int)value;
	else if (field == 'p')
		event->pid = (int)value;
	else if (field == 'n')
		event->number = (int)value;
	else if (field != '_')
		event->ms = field == 's' ? value * 1000 : value;
	return text;
}

/* Returns what follows the match, or NULL. */
static const char *match(const char *text, const char *pattern, struct event *event)
{
	const char *rest = NULL;

	event->cpu = UNKNOWN;
	event->pid = UNKNOWN;
	event->ms = UNKNOWN;
	event->text[0] = '\0';
	event->frame.name[0] = '\0';
	for (; text && *pattern; pattern++) {
		if (*pattern == ' ') {
			text = skip_blanks(text);
		} else if (*pattern != '%') {
			text = *text == *pattern ? text + 1 : NULL;
		} else if (*++pattern == 't' || *pattern == '=') {
			rest = text;
		} else if (*pattern == 'w') {
			while (*text && !is_blank(*text))
				text++;
		} else if (*pattern == 'f') {
			text = parse_function(text, &event->frame);
		} else if (*pattern == 'F') {
			text = parse_frame(skip_frame_lead(text), &event->frame);
		} else {
			text = parse_number(text, *pattern, event);
		}
	}
	if (!text || !rest)
		return text;
	copy_text(event->text, sizeof(event->text), rest, strlen(rest));
	return rest + strlen(rest);
}

_Static_assert(ARRAY_SIZE(patterns) < UCHAR_MAX, "the chains hold bytes");

/* Patterns are chained by their first byte. An entry is an index plus 1. */
static unsigned char chain_start[UCHAR_MAX + 1], chain_next[ARRAY_SIZE(patterns)];

static __attribute__((__constructor__)) void chain_patterns(void)
{
	for (size_t i = ARRAY_SIZE(patterns); i--;) {
		unsigned char first = patterns[i].text[0] == '%' ? '0' : patterns[i].text[0];

		chain_next[i] = chain_start[first];
		chain_start[first] = i + 1;
	}
}

static const char *match_any(const char *text, struct event *event)
{
	unsigned char first = is_digit(*text) ? '0' : *text;

	for (unsigned int i = chain_start[first]; i; i = chain_next[i - 1]) {
		const struct pattern *pattern = &patterns[i - 1];
		char second = pattern->text[1];
		const char *end;

		/* Nearly every word fails here. The patterns for a number are RCU's "3-...:". */
		if (first == '0' ? !strchr("-:", text[strspn(text, "0123456789")]) :
		    second != text[1] && second != ' ' && second != '%')
			continue;
		end = match(text, pattern->text, event);
		if (end) {
			event->type = pattern->type;
			return end;
		}
	}
	return NULL;
}

const char *event_find(const char *text, size_t limit, struct event *event)
{
	bool guess = false;

	for (const char *at = text, *next; *at && (size_t)(at - text) < limit; at = next) {
		const char *end;

		next = is_name(*at) ? skip_name(at) : at + 1;
		if (is_blank(*at))
			continue;
		end = match_any(at, event);
		if (end)
			return end;
		if (*next == '+' || is_source_line(next)) {
			end = match(at, "%F", event);
			if (end && !is_in_sentence(text, at)) {
				event->type = EV_FRAME;
				event->frame.guess = guess || *at == '?';
				return end;
			}
		}
		guess = *at == '?';
	}
	return NULL;
}
