/* SPDX-License-Identifier: GPL-2.0 */
/* Reads /proc/nmiwatch/causes. */
#ifndef STATUS_CAUSES_H
#define STATUS_CAUSES_H

#include <stdint.h>
#include <stdio.h>

/* One line. Only verdicts have a @confidence, and only some of those a @culprit. */
struct cause_count {
	char *kind, *confidence, *culprit;
	uint64_t count;
};

struct cause_counts {
	size_t count;
	struct cause_count *list;
};

struct causes {
	struct cause_counts incidents, verdicts;
	uint64_t nosched_us;
};

/* Both add to @causes. An older module, or one without the watchdog, has nothing to add. */
void causes_read(struct causes *causes);
void causes_parse(struct causes *causes, FILE *file);

void causes_free(struct causes *causes);

#endif
