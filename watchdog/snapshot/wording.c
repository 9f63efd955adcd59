// SPDX-License-Identifier: GPL-2.0
/*
 * How Linux 6.1 to 7.3 word their complaints. A pattern matches from the start of a message, so a
 * line that quotes a complaint is none. In a pattern:
 *
 *	%n	a task's name: any 15 bytes at most, and as many as let the rest match
 *	%s	a symbol, perhaps with its module
 *	%p	the pid
 *	%x	another number, decimal or hexadecimal
 *	$	the end of the message
 */
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "wording.h"

#define MAX_TASK_NAME	15
#define MAX_SYMBOL	640
#define MAX_PID_DIGITS	7

/* The first that matches counts. */
static const struct {
	const char *pattern;
	enum nw_complaint_kind kind;
	enum nw_complaint_part part;
} wordings[] = {
	{ "BUG: scheduling while atomic: %n/%p/0x%x$", NW_COMPLAINT_SLEPT },
	{ "BUG: sleeping function called from invalid context", NW_COMPLAINT_SLEPT,
	  NW_PART_OPENING },
	{ "in_atomic(): %x, irqs_disabled(): %x, non_block: %x, pid: %p, name: ",
	  NW_COMPLAINT_SLEPT, NW_PART_SEQUEL },

	{ "note: %n[%p] exited with preempt_count %x$", NW_COMPLAINT_EXITED },
	{ "note: %n[%p] exited with irqs disabled$", NW_COMPLAINT_EXITED },

	{ "BUG: workqueue leaked atomic, lock or RCU: %n[%p]\n ", NW_COMPLAINT_LEAKED },
	{ "BUG: workqueue leaked lock or atomic: %n/0x%x/%x/%p\n ", NW_COMPLAINT_LEAKED },
	{ "BUG: workqueue leaked lock or atomic: %n/0x%x/%p\n ", NW_COMPLAINT_LEAKED },
	{ "BUG: workqueue leaked ", NW_COMPLAINT_LEAKED },
	{ "softirq: huh, entered softirq %x ", NW_COMPLAINT_LEAKED },
	{ "timer: %s preempt leak: ", NW_COMPLAINT_LEAKED },
	{ "initcall %s returned with preemption imbalance", NW_COMPLAINT_LEAKED },
	{ "WARNING: lock held when returning to user space!$", NW_COMPLAINT_LEAKED,
	  NW_PART_OPENING },
	{ "%n/%p is leaving the kernel with locks still held!$", NW_COMPLAINT_LEAKED,
	  NW_PART_SEQUEL },
};

/* Matches up to the end of *@pattern or to a %n or %s, and moves both to there. */
static bool match_fixed(const char **pattern, const char **text, u32 *pid)
{
	const char *want = *pattern, *at = *text;

	for (; *want && !(want[0] == '%' && (want[1] == 'n' || want[1] == 's')); want++) {
		const char *start = at;

		if (*want == '$') {
			if (*at)
				return false;
		} else if (*want != '%') {
			if (*at++ != *want)
				return false;
		} else if (*++want == 'p') {
			for (*pid = 0; isdigit(*at) && at - start < MAX_PID_DIGITS; at++)
				*pid = *pid * 10 + *at - '0';
			if (at == start)
				return false;
		} else {
			while (isxdigit(*at))
				at++;
			if (at == start)
				return false;
		}
	}
	*pattern = want;
	*text = at;
	return true;
}

/* A pattern has one %n or %s at most, and a plain character follows that. */
static bool match(const char *pattern, const char *text, u32 *pid)
{
	size_t len;

	if (!match_fixed(&pattern, &text, pid))
		return false;
	if (!*pattern)
		return true;
	len = strnlen(text, pattern[1] == 'n' ? MAX_TASK_NAME : MAX_SYMBOL);
	do {
		const char *rest = pattern + 2, *at = text + len;

		if (*at == *rest && match_fixed(&rest, &at, pid))
			return true;
	} while (len--);
	return false;
}

struct nw_wording nw_parse_complaint(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(wordings); i++) {
		const char *pattern = wordings[i].pattern;
		u32 pid = 0;

		if ((*pattern == *text || *pattern == '%') && match(pattern, text, &pid))
			return (struct nw_wording) { wordings[i].kind, wordings[i].part, pid };
	}
	return (struct nw_wording) {};
}
