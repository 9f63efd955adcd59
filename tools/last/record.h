/* SPDX-License-Identifier: GPL-2.0 */
/* What is whole in one bank of the flight recorder. Its bytes may be anything. */
#ifndef LAST_RECORD_H
#define LAST_RECORD_H

#include "flight_format.h"
#include "incidents/incidents.h"

/* @samples are oldest first. If some are @damaged, the latest may be among those. */
struct record_cpu {
	size_t count;
	const struct nw_flight_sample **samples;
	bool damaged;
};

/* Incidents that were recorded together, with their lengths as of @time_ns unless they @ended. */
struct record_text {
	uint64_t time_ns;
	bool logged;
	struct incidents incidents;
};

/**
 * struct record - it points into the bank
 * @header: the bank's
 * @saved_by: the sequence of the boot that has saved it, or 0
 * @readable: its version is known. If not, the rest is empty.
 * @damaged: how many of its records have failed their check
 * @ending: NULL if that is one of them
 * @end_ns: its latest time
 * @epoch_ns: as of then
 * @modules: the kernel's is first, unless that is damaged
 * @nr_modules: how many
 * @texts: the logged verdicts, and then the incidents that were in progress
 * @nr_texts: how many
 * @log: the kernel's last messages, or NULL
 * @cpus: one for each that there could be
 * @nr_cpus: how many
 */
struct record {
	const struct nw_flight_header *header;
	uint64_t saved_by;
	bool readable;
	size_t damaged;
	const struct nw_flight_ending *ending;
	uint64_t end_ns, epoch_ns;
	const struct nw_flight_module *modules[NW_FLIGHT_MODULES];
	size_t nr_modules;
	struct record_text texts[NW_FLIGHT_VERDICTS + 1];
	size_t nr_texts;
	const char *log;
	struct record_cpu *cpus;
	size_t nr_cpus;
};

/* @bank is aligned as its struct is. Returns false if it has no header. */
bool record_parse(struct record *record, const void *bank, size_t bytes);
void record_free(struct record *record);

/* NULL if it has none. */
static inline const struct nw_flight_sample *last_sample(const struct record_cpu *cpu)
{
	return cpu->count ? cpu->samples[cpu->count - 1] : NULL;
}

#endif
