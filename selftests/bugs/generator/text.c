// SPDX-License-Identifier: GPL-2.0
/* Writes C from templates, filling in the names of a part's things. */
#include <stdarg.h>

#include "dice.h"
#include "text.h"

static FILE *to;
static const struct bug *the_bug;
static const struct part *the_part;

void put_about(FILE *file, const struct bug *bug, const struct part *part)
{
	to = file;
	the_bug = bug;
	the_part = part;
}

static void put_lock(int holder)
{
	bool apart = the_bug->parts[holder].bystander && !the_bug->shared;

	if (the_bug->home == STATIC_LOCK)
		fprintf(to, "%s_lock%d", the_bug->prefix, holder);
	else if (the_bug->home == STATIC_STRUCT)
		fprintf(to, "%s_%s.lock%d", the_bug->prefix, apart ? "aux" : "main", holder);
	else
		fprintf(to, "dev->lock%d", holder);
}

static int awaited_lock(void)
{
	const struct part *holder = &the_bug->parts[the_part->awaits];

	return holder->held == WAY_BEHIND ? holder->awaits : the_part->awaits;
}

static void put_breather(void)
{
	static const char * const naps[] = {
		"msleep(1)", "msleep(20)", "msleep(100)", "usleep_range(500, 1000)",
		"usleep_range(10000, 20000)", "schedule_timeout_uninterruptible(1)",
		"msleep_interruptible(10)",
	};
	/* kthread_stop() cuts an interruptible sleep short. */
	int choices = COUNT(naps) - (the_part->held == WAY_THREAD);

	fputs(the_part->breather == NAPS ? naps[the_part->style / 6 % choices] : "cond_resched()",
	      to);
}

void put(const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	for (const char *at = text; *at; at++) {
		if (*at != '$') {
			fputc(*at, to);
			continue;
		}
		switch (*++at) {
		case 'N':
			fprintf(to, "%td", the_part - the_bug->parts);
			break;
		case 'A':
			fprintf(to, "%d", the_part->awaits);
			break;
		case 'P':
			fputs(the_bug->prefix, to);
			break;
		case 'C':
			fputs(the_part->callee.name, to);
			break;
		case 'L':
			put_lock(the_part - the_bug->parts);
			break;
		case 'W':
			put_lock(awaited_lock());
			break;
		case 'B':
			put_breather();
			break;
		}
	}
}
