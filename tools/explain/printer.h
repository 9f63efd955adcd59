/* SPDX-License-Identifier: GPL-2.0 */
/* The state of the output, and its two forms. */
#ifndef EXPLAIN_PRINTER_H
#define EXPLAIN_PRINTER_H

#include <stdio.h>

#include "debuginfo.h"
#include "summary.h"

#define MAX_CRASHES 16

/* A panic has a reason. An oops may have a function. */
struct crash {
	char *reason;
	struct frame function;
	struct origin at;
};

struct printer {
	FILE *to;
	bool json;
	struct debuginfo debuginfo;
	unsigned long count;
	size_t nr_crashes;
	struct crash crashes[MAX_CRASHES];
};

void print_as_text(struct printer *printer, const struct verdict *verdict,
		   const struct summary *summary);
void print_as_json(struct printer *printer, const struct verdict *verdict,
		   const struct summary *summary);

/* What print_as_json() prints. */
struct json_object *verdict_json(struct printer *printer, const struct verdict *verdict,
				 const struct summary *summary);

/* These list the first @kept crashes. */
void print_end_of_text(struct printer *printer, size_t kept);
void print_end_of_json(struct printer *printer, size_t kept);

#endif
