// SPDX-License-Identifier: GPL-2.0
/*
 * The reader of the flight recorder's memory. Chance would never get past a seal, so the input is
 * a list of changes to a kept record, each of which may seal its part again.
 */
#include <stdio.h>
#include <string.h>

#include "../unit/kept_record.h"
#include "fuzz.h"
#include "last/json.h"
#include "last/text.h"

/* With a good seal, text without a field passes for that of an older module. */
const bool fuzz_may_die = true;

/* For each CPU. With all of them, printing would take most of the time. */
#define SLOTS 3

/* @len bytes follow, which go to @offset in the @index-th record of a @kind. */
struct change {
	uint8_t kind, index;
	uint16_t offset;
	uint8_t len, seals;
};

#define PART(member, type, count) \
	{ offsetof(struct nw_flight_bank, member), sizeof(struct nw_flight_##type), count }

static const struct part {
	size_t start, size, count;
} parts[] = {
	PART(header, header, 1), PART(fate, fate, 1), PART(ending, ending, 1),
	PART(modules, module, 16), PART(ongoing, ongoing, 2),
	PART(verdicts, verdict, NW_FLIGHT_VERDICTS), PART(verdicts[0].end, end, 1),
	PART(log, log, 1), PART(samples, sample, KEPT_CPUS * SLOTS),
};

static void apply(struct nw_flight_bank *bank, const struct change *change, const uint8_t *data)
{
	const struct part *part = &parts[change->kind % ARRAY_SIZE(parts)];
	char *record = (char *)bank + part->start + change->index % part->count * part->size;
	struct nw_flight_seal *seal = (void *)record;
	size_t offset = change->offset % part->size;

	memcpy(record + offset, data, change->len < part->size - offset ? change->len :
									  part->size - offset);
	if (change->seals && seal->bytes <= part->size && seal->bytes % 8 == 0)
		seal_again(bank, record);
}

void fuzz(const uint8_t *data, size_t size)
{
	static char kept[KEPT_BYTES] __attribute__((aligned(256)));
	struct nw_flight_bank *bank = aligned_alloc(256, KEPT_BYTES);
	struct account account;
	struct change change;
	json_object *json;
	size_t len, start;
	char *text;
	FILE *to;

	if (!*kept) {
		struct nw_flight_bank *read = read_kept_bank();

		read->header.nr_samples = SLOTS;
		seal_again(read, &read->header);
		memcpy(kept, read, KEPT_BYTES);
		free(read);
	}
	memcpy(bank, kept, KEPT_BYTES);
	for (; size >= sizeof(change); data += change.len, size -= change.len) {
		memcpy(&change, data, sizeof(change));
		data += sizeof(change);
		size -= sizeof(change);
		change.len = change.len < size ? change.len : size;
		apply(bank, &change, data);
	}
	account_of(&account, bank);
	to = open_memstream(&text, &len);
	account_print(to, &account, true);
	start = ftell(to);
	accounts_print_json(to, &account, 1);
	fclose(to);
	require(is_plain(text, len, "\n"), "the output is plain text");
	json = json_tokener_parse(text + start);
	require(json, "the JSON is whole");
	json_object_put(json);
	account_free(&account);
	free(text);
	free(bank);
}
