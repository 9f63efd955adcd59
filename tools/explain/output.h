/* SPDX-License-Identifier: GPL-2.0 */
/* Prints incidents as they come, for people or as JSON. All it prints is ASCII. */
#ifndef EXPLAIN_OUTPUT_H
#define EXPLAIN_OUTPUT_H

#include <stdio.h>

#include "cluster.h"
#include "debuginfo.h"

struct printer {
	FILE *to;
	bool json;
	struct debuginfo debuginfo;
	unsigned long count;
};

/* An incident_fn, whose context is the printer. */
void print_incident(void *context, const struct incident *incident);
void print_end(struct printer *printer);

#endif
