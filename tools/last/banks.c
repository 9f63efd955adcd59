// SPDX-License-Identifier: GPL-2.0
/* Reads /proc/nmiwatch/records. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "banks.h"
#include "lib/alloc.h"
#include "lib/line.h"
#include "lib/message.h"
#include "module/advice.h"
#include "module/kmod.h"
#include "module/load.h"
#include "module/recorder.h"

#define DIRECTORY	"/proc/nmiwatch"
#define RECORDS		"records"

static int compare_records(const void *left, const void *right)
{
	uint64_t a = ((const struct record *)left)->header->sequence;
	uint64_t b = ((const struct record *)right)->header->sequence;

	return (a < b) - (a > b);
}

static void read_records(struct banks *banks, const struct recorder_state *state)
{
	size_t bank_bytes = state->bytes / NW_FLIGHT_BANKS / NW_FLIGHT_ALIGN * NW_FLIGHT_ALIGN;
	FILE *file = fopen(DIRECTORY "/" RECORDS, "re");
	char *bytes = aligned_alloc(NW_FLIGHT_ALIGN, NW_FLIGHT_BANKS * bank_bytes);

	if (!file || !bytes || fread(bytes, bank_bytes, NW_FLIGHT_BANKS, file) != NW_FLIGHT_BANKS)
		die("cannot read " DIRECTORY "/" RECORDS ": %m. It takes the host's root.");
	fclose(file);
	banks->bytes = bytes;
	for (size_t i = 0; i < NW_FLIGHT_BANKS; i++)
		banks->count += record_parse(&banks->records[banks->count],
						bytes + i * bank_bytes, bank_bytes);
	qsort(banks->records, banks->count, sizeof(struct record), compare_records);
	if (!banks->count || banks->records->header->sequence != state->sequence ||
	    !banks->records->readable) {
		banks->problem = xstrdup("its record of this boot cannot be read. Load the module that came with this command.");
		return;
	}
	banks->own = banks->records;
	for (size_t i = 1; i < banks->count; i++) {
		if (banks->records[i].header->id == banks->own->header->previous)
			banks->previous = &banks->records[i];
	}
}

void banks_open(struct banks *banks)
{
	struct recorder_state state;

	*banks = (struct banks) {};
	if (!module_instance() && recorder_is_asked_for()) {
		banks->borrowed = !module_probe("nmiwatch", ALL_OFF) && module_instance();
		if (!module_instance())
			banks->problem = xasprintf("the module cannot be loaded. %s",
						   load_failure_advice());
	}
	recorder_state_read(&state);
	if (state.on)
		read_records(banks, &state);
	else if (state.refusal)
		banks->problem = xasprintf("the module has refused its memory: %s.", state.refusal);
	free(state.refusal);
}

void banks_close(struct banks *banks)
{
	int error = banks->borrowed ? module_remove("nmiwatch") : 0;

	if (error)
		note("the module stays loaded, with the watchdog off: %s", strerror(-error));
	for (size_t i = 0; i < banks->count; i++)
		record_free(&banks->records[i]);
	free(banks->bytes);
	free(banks->problem);
}

uint64_t banks_region(const struct banks *banks)
{
	const struct nw_flight_header *own = banks->own ? banks->own->header : NULL;

	return own ? own->address - ((const char *)own - (const char *)banks->bytes) : 0;
}

bool banks_mark_saved(const struct record *record)
{
	char *text = xasprintf("%" PRIu64, (uint64_t)record->header->sequence);
	bool done = line_write(DIRECTORY, RECORDS, text);

	if (!done)
		note("cannot tell the module that record %s is saved: %m", text);
	free(text);
	return done;
}
