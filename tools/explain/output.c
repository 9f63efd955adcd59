// SPDX-License-Identifier: GPL-2.0
/* Passes each verdict to the form that was asked for, and keeps the crashes for the end. */
#include <stdlib.h>

#include "lib/alloc.h"
#include "output.h"

static void note_crash(struct printer *printer, const struct dump *dump)
{
	const struct frame *function = crash_function(dump);
	struct crash *crash;

	if (printer->nr_crashes++ >= MAX_CRASHES)
		return;
	crash = &printer->crashes[printer->nr_crashes - 1];
	*crash = (struct crash) { .at = dump->at };
	crash->at.line = dump->first_line;
	if (dump->kind == DUMP_PANIC)
		crash->reason = xstrdup(skip_blanks(dump->note));
	else if (function)
		crash->function = *function;
}

void print_verdict(void *context, const struct verdict *verdict)
{
	struct printer *printer = context;
	struct summary summary;

	if (!verdict->incident) {
		note_crash(printer, verdict->crash);
		return;
	}
	/* The text has it under the first report of its cause. */
	if (printer->json || verdict->first == verdict) {
		summarize(&summary, verdict);
		(printer->json ? print_as_json : print_as_text)(printer, verdict, &summary);
		summary_free(&summary);
	}
	printer->count++;
}

void print_end(struct printer *printer)
{
	size_t kept = printer->nr_crashes < MAX_CRASHES ? printer->nr_crashes : MAX_CRASHES;

	(printer->json ? print_end_of_json : print_end_of_text)(printer, kept);
	while (kept)
		free(printer->crashes[--kept].reason);
}
