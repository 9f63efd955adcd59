/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of CPUs, written as the kernel writes them: 0,2-3. */
#ifndef LIB_CPULIST_H
#define LIB_CPULIST_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define MAX_CPUS 8192

/* Laid out as the device takes it. */
struct cpulist {
	uint64_t bits[MAX_CPUS / 64];
};

static inline bool cpulist_has(const struct cpulist *list, unsigned int cpu)
{
	return cpu < MAX_CPUS && (list->bits[cpu / 64] >> cpu % 64 & 1);
}

static inline void cpulist_add(struct cpulist *list, unsigned int cpu)
{
	list->bits[cpu / 64] |= 1ULL << cpu % 64;
}

/* Returns false if @text is not a list of one CPU or more. */
bool cpulist_parse(struct cpulist *list, const char *text);

/* @which is "present" or "online". */
void cpulist_of_machine(struct cpulist *list, const char *which);

/* The CPUs of the option -C, or all that are present if @text is NULL. Dies if it is bad. */
void cpulist_choose(struct cpulist *cpus, const char *text);

/* Has this thread run on @cpu alone. Returns false, with errno set, if it cannot. */
bool move_to_cpu(unsigned int cpu);

void cpulist_print(FILE *to, const struct cpulist *list);

#endif
