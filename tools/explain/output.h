/* SPDX-License-Identifier: GPL-2.0 */
/* Prints incidents as they come, for people or as JSON. All it prints is ASCII. */
#ifndef EXPLAIN_OUTPUT_H
#define EXPLAIN_OUTPUT_H

#include <stdio.h>

#include "debuginfo.h"
#include "verdict.h"

struct printer {
	FILE *to;
	bool json;
	struct debuginfo debuginfo;
	unsigned long count;
};

/* A verdict_fn, whose context is the printer. */
void print_verdict(void *context, const struct verdict *verdict);
void print_end(struct printer *printer);

#endif
