// SPDX-License-Identifier: GPL-2.0
/* Keeps the worst section of each kind and function, and the sums of all. */
#include <stdlib.h>
#include <sys/param.h>

#include "lib/alloc.h"
#include "ranking.h"

static struct entry *entry_for(struct ranking *ranking, enum nmiwatch_section_kind kind,
			       const struct function *function)
{
	struct entry *entry;

	for (size_t i = 0; i < ranking->count; i++) {
		entry = ranking->entries[i];
		if (entry->kind == kind && entry->blame.function == function)
			return entry;
	}
	entry = xcalloc(1, sizeof(*entry));
	entry->kind = kind;
	ranking->entries = grow(ranking->entries, ranking->count, sizeof(void *));
	ranking->entries[ranking->count++] = entry;
	return entry;
}

void ranking_add(struct ranking *ranking, const struct section *section, const struct blame *blame,
		 const struct measure *measure)
{
	struct entry *entry = entry_for(ranking, section->kind, blame->function);

	entry->count++;
	entry->total_ns += measure->length_ns;
	entry->most_ns = MAX(entry->most_ns, measure->length_ns + measure->uncertainty_ns);
	cpulist_add(&entry->cpus, section->cpu);
	if (measure->length_ns <= entry->worst.length_ns)
		return;
	entry->worst = *measure;
	entry->is_open = !section_has_ended(section);
	entry->task.pid = blame->sample->pid;
	entry->task.tid = blame->sample->tid;
	memcpy(entry->task.comm, blame->sample->comm, sizeof(entry->task.comm));
	entry->blame = *blame;
	entry->blame.sample = NULL;
}

void ranking_add_delay(struct ranking *ranking, uint64_t ns)
{
	ranking->delays++;
	ranking->delayed_ns += ns;
	ranking->longest_delay_ns = MAX(ranking->longest_delay_ns, ns);
}

static int compare_entries(const void *left, const void *right)
{
	uint64_t a = (*(struct entry *const *)left)->worst.length_ns;
	uint64_t b = (*(struct entry *const *)right)->worst.length_ns;

	return (a < b) - (a > b);
}

void ranking_sort(struct ranking *ranking)
{
	if (ranking->count)
		qsort(ranking->entries, ranking->count, sizeof(void *), compare_entries);
}

void ranking_free(struct ranking *ranking)
{
	for (size_t i = 0; i < ranking->count; i++)
		free(ranking->entries[i]);
	free(ranking->entries);
}
