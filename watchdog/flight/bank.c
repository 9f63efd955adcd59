// SPDX-License-Identifier: GPL-2.0
/*
 * Takes a bank for this boot, and seals its records. A reset can come during that too, so:
 *
 * 1. The latest record is marked as followed. It then never passes for the last boot's again.
 * 2. The chosen bank loses its header, and is emptied.
 * 3. It gets the new header.
 */
#include <linux/mutex.h>
#include <linux/random.h>
#include <linux/string.h>
#include <linux/utsname.h>

#include "arch/persist.h"
#include "bank.h"
#include "choice.h"
#include "clock.h"
#include "compat/boot.h"
#include "region.h"

/* One is always being written. */
#define LEAST_SAMPLES	3
#define MOST_SAMPLES	64

struct nw_flight_bank *nw_own_bank __read_mostly;
struct nw_flight_header nw_own_header __read_mostly;

/* Covers those two for their writer, and each bank's fate. */
static DEFINE_MUTEX(lock);

static void seal(struct nw_flight_bank *bank, void *record, u32 bytes, u64 id)
{
	*(struct nw_flight_seal *)record = (struct nw_flight_seal) {
		nw_flight_check(record, bytes, id, record - (void *)bank), bytes
	};
	nw_write_back(record, bytes);
}

void nw_seal(struct nw_flight_bank *bank, void *record, size_t bytes)
{
	seal(bank, record, bytes, READ_ONCE(nw_own_header.id));
}

void nw_seal_text(struct nw_flight_bank *bank, struct nw_flight_text *head, size_t room, size_t len,
		  u64 time_ns)
{
	size_t end = min(len, room - 1), bytes = round_up(end + 1, 8);

	memset((char *)(head + 1) + end, 0, bytes - end);
	head->time_ns = time_ns;
	nw_seal(bank, head, sizeof(*head) + bytes);
}

u64 nw_epoch_ns(void)
{
	return ktime_get_real_fast_ns() - ktime_get_mono_fast_ns();
}

size_t nw_least_region_bytes(void)
{
	struct nw_flight_bank *bank;

	return NW_FLIGHT_BANKS * round_up(struct_size(bank, samples, LEAST_SAMPLES * nr_cpu_ids),
					  NW_FLIGHT_ALIGN);
}

static size_t bank_bytes(void)
{
	return round_down(nw_region()->bytes / NW_FLIGHT_BANKS, NW_FLIGHT_ALIGN);
}

static bool belongs_at(const struct nw_flight_header *header, size_t offset)
{
	return header->address == nw_region()->start + offset && header->bank_bytes == bank_bytes();
}

static struct nw_flight_bank *bank_at(unsigned int index)
{
	size_t offset = index * bank_bytes();
	struct nw_flight_bank *bank = nw_region()->base + offset;

	return nw_flight_is_header(&bank->header) && belongs_at(&bank->header, offset) ? bank :
											 NULL;
}

const struct nw_flight_bank *nw_bank_at(unsigned int index)
{
	return bank_at(index);
}

static bool is_whole(const struct nw_flight_bank *bank, const void *record, size_t bytes)
{
	return nw_flight_is_whole(record, bytes, bank->header.id, record - (void *)bank);
}

/* One that is torn was being written, and so has been followed. */
static struct nw_flight_fate fate_of(const struct nw_flight_bank *bank)
{
	if (is_whole(bank, &bank->fate, sizeof(bank->fate)))
		return bank->fate;
	return (struct nw_flight_fate) { .followed_by = bank->header.sequence + 1 };
}

static void set_fate(struct nw_flight_bank *bank, struct nw_flight_fate fate)
{
	lockdep_assert_held(&lock);
	bank->fate = fate;
	seal(bank, &bank->fate, sizeof(fate), bank->header.id);
}

static enum nw_flight_phase phase_of(const struct nw_flight_bank *bank)
{
	return bank->header.version == NW_FLIGHT_VERSION &&
	       is_whole(bank, &bank->ending, sizeof(bank->ending)) ? bank->ending.phase : NW_PHASES;
}

static bool is_used(const struct nw_flight_seal *seal)
{
	return seal->bytes > sizeof(*seal);
}

/* This only ranks banks, and so checks no seal. Most boots have had a stall at some time. */
static bool has_cause(const struct nw_flight_bank *bank)
{
	u64 stuck_ns = max(bank->ongoing[0].head.time_ns, bank->ongoing[1].head.time_ns);
	size_t count = (bank_bytes() - sizeof(*bank)) / sizeof(*bank->samples);
	u64 end_ns = 0;

	for (unsigned int i = 0; i < NW_FLIGHT_VERDICTS; i++) {
		if (is_used(&bank->verdicts[i].head.seal) && !is_used(&bank->verdicts[i].end.seal))
			return true;
	}
	for (size_t i = 0; i < count; i++)
		end_ns = max(end_ns, bank->samples[i].time_ns);
	return is_used(&bank->log.head.seal) ||
	       (stuck_ns && stuck_ns + NW_FLIGHT_FRESH_NS >= end_ns);
}

static enum nw_worth worth_of(const struct nw_flight_bank *bank)
{
	enum nw_flight_phase phase = phase_of(bank);

	if (fate_of(bank).saved_by)
		return NW_WORTH_SAVED;
	if (phase == NW_PHASE_STOPPED || phase == NW_PHASE_UNLOADED || phase == NW_PHASE_RESUMING)
		return NW_WORTH_CLEAN;
	return phase == NW_PHASE_PANIC || has_cause(bank) ? NW_WORTH_CAUSE : NW_WORTH_UNCLEAN;
}

static enum nw_flight_found find_remains(void)
{
	const struct nw_region *region = nw_region();

	for (size_t at = 0; at + NW_FLIGHT_ALIGN <= region->bytes; at += NW_FLIGHT_ALIGN) {
		if (nw_flight_is_header(region->base + at))
			return NW_FOUND_MOVED;
	}
	return memchr_inv(region->base, 0, region->bytes) ? NW_FOUND_GARBAGE : NW_FOUND_NOTHING;
}

/* The one with the highest sequence, leaving out that of @id. NULL if there is none. */
static struct nw_flight_bank *latest_but(u64 id)
{
	struct nw_flight_bank *latest = NULL;

	for (unsigned int i = 0; i < NW_FLIGHT_BANKS; i++) {
		struct nw_flight_bank *bank = bank_at(i);

		if (bank && bank->header.id != id &&
		    (!latest || bank->header.sequence > latest->header.sequence))
			latest = bank;
	}
	return latest;
}

/* Puts @own after all the others. */
static void take_turn(struct nw_flight_header *own)
{
	const struct nw_flight_bank *latest = latest_but(own->id);

	own->sequence = max(own->sequence, latest ? latest->header.sequence + 1 : 1);
}

/* Says in @own what came before it. */
static void follow(struct nw_flight_header *own, struct nw_flight_bank *latest)
{
	struct nw_flight_fate fate;

	if (!latest) {
		own->found = find_remains();
		return;
	}
	fate = fate_of(latest);
	own->found = fate.followed_by ? NW_FOUND_OLDER : NW_FOUND_RECORD;
	own->previous = fate.followed_by ? 0 : latest->header.id;
	fate.followed_by = latest->header.sequence + 1;
	set_fate(latest, fate);
}

/* With too little entropy, boots can share an id. */
static bool is_left_by_this_boot(const struct nw_flight_bank *bank, const char *boot_id)
{
	return bank && *boot_id && phase_of(bank) == NW_PHASE_UNLOADED &&
	       !memcmp(bank->header.boot_id, boot_id, sizeof(bank->header.boot_id));
}

/* Gives @own its address. */
static void choose(struct nw_flight_header *own)
{
	struct nw_bank_worth banks[NW_FLIGHT_BANKS] = {};
	unsigned int index;

	for (index = 0; index < NW_FLIGHT_BANKS; index++) {
		const struct nw_flight_bank *bank = bank_at(index);

		if (!bank)
			continue;
		banks[index].sequence = bank->header.sequence;
		banks[index].worth = bank->header.id == own->previous ? NW_WORTH_LATEST :
									worth_of(bank);
	}
	index = nw_choose_bank(banks);
	own->lost = banks[index].worth >= NW_WORTH_UNCLEAN;
	own->address = nw_region()->start + index * bank_bytes();
}

#define seal_empty(bank, record) nw_seal(bank, record, sizeof(struct nw_flight_seal))

static void empty(struct nw_flight_bank *bank, const struct nw_flight_header *header)
{
	memset(&bank->header, 0, sizeof(bank->header));
	nw_write_back(bank, sizeof(bank->header));
	memset(bank, 0, header->bank_bytes);
	nw_write_back(bank, header->bank_bytes);
	nw_seal(bank, &bank->fate, sizeof(bank->fate));
	seal_empty(bank, &bank->ending);
	for (unsigned int i = 0; i < NW_FLIGHT_MODULES; i++)
		seal_empty(bank, &bank->modules[i]);
	for (unsigned int i = 0; i < ARRAY_SIZE(bank->ongoing); i++)
		seal_empty(bank, &bank->ongoing[i]);
	for (unsigned int i = 0; i < NW_FLIGHT_VERDICTS; i++) {
		seal_empty(bank, &bank->verdicts[i]);
		seal_empty(bank, &bank->verdicts[i].end);
	}
	seal_empty(bank, &bank->log);
	for (unsigned int i = 0; i < header->nr_cpus * header->nr_samples; i++)
		seal_empty(bank, &bank->samples[i]);
}

static void store_header(struct nw_flight_bank *bank)
{
	bank->header = nw_own_header;
	seal(bank, &bank->header, sizeof(bank->header), 0);
}

static void begin(struct nw_flight_header *own)
{
	size_t offset = own->address - nw_region()->start;
	size_t room = (bank_bytes() - sizeof(struct nw_flight_bank)) / nr_cpu_ids;
	struct nw_flight_bank *bank = nw_region()->base + offset;

	lockdep_assert_held(&lock);
	take_turn(own);
	own->bank_bytes = bank_bytes();
	/* Early in a boot, the first need not be random. */
	own->id = (get_random_u64() + own->sequence) | BIT_ULL(63);
	own->epoch_ns = nw_epoch_ns();
	own->nr_cpus = nr_cpu_ids;
	own->nr_samples = min_t(size_t, room / sizeof(struct nw_flight_sample), MOST_SAMPLES);
	strscpy(own->release, init_utsname()->release, sizeof(own->release));
	nw_own_header = *own;
	empty(bank, own);
	store_header(bank);
	if (bank_at(offset / bank_bytes()))
		WRITE_ONCE(nw_own_bank, bank);
}

bool nw_begin_bank(void)
{
	struct nw_flight_header own = { .magic = NW_FLIGHT_MAGIC, .version = NW_FLIGHT_VERSION };
	struct nw_flight_bank *latest;

	nw_boot_id(own.boot_id, sizeof(own.boot_id));
	mutex_lock(&lock);
	latest = latest_but(0);
	if (is_left_by_this_boot(latest, own.boot_id)) {
		own = latest->header;
	} else {
		follow(&own, latest);
		choose(&own);
	}
	begin(&own);
	mutex_unlock(&lock);
	return nw_bank();
}

bool nw_resume_bank(void)
{
	struct nw_flight_bank *bank = nw_bank();
	struct nw_flight_header own;
	bool intact;

	mutex_lock(&lock);
	intact = nw_flight_is_header(&bank->header) && bank->header.id == nw_own_header.id;
	if (intact) {
		take_turn(&nw_own_header);
		store_header(bank);
		set_fate(bank, (struct nw_flight_fate) {});
	} else {
		own = nw_own_header;
		choose(&own);
		begin(&own);
	}
	mutex_unlock(&lock);
	return intact;
}

bool nw_mark_saved(u64 sequence)
{
	bool found = false;

	mutex_lock(&lock);
	for (unsigned int i = 0; i < NW_FLIGHT_BANKS; i++) {
		struct nw_flight_bank *bank = bank_at(i);
		struct nw_flight_fate fate;

		if (!bank || bank == nw_bank() || bank->header.sequence != sequence)
			continue;
		fate = fate_of(bank);
		fate.saved_by = fate.saved_by ?: nw_own_header.sequence;
		set_fate(bank, fate);
		found = true;
	}
	mutex_unlock(&lock);
	return found;
}
