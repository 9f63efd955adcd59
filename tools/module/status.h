/* SPDX-License-Identifier: GPL-2.0 */
/* Reads /proc/nmiwatch/status and the knobs. */
#ifndef MODULE_STATUS_H
#define MODULE_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One row. The strings point into @line. */
struct cpu_status {
	unsigned int cpu;
	const char *source, *masked, *state, *covered, *touches, *fallback, *backstop, *reason;
	uint64_t pulses, nmis, lockups, stalls;
	char *line;
};

/* Returns NULL if the module is not loaded. */
struct cpu_status *status_read(size_t *count);
void status_free(struct cpu_status *cpus, size_t count);

/* Whatever waits for such a CPU may wait for ever. */
bool may_be_stuck(const struct cpu_status *cpu);

/* Whether the module is loaded, but was built without it. The second dies if so. */
bool lacks_watchdog(void);
void need_watchdog(void);

/* For the caller to free. NULL if there is no such knob, or no module. */
char *knob_text(const char *name);
long knob_read(const char *name);

/* Returns false, with errno set, if the module refuses. */
bool knob_write(const char *name, const char *text);

#endif
