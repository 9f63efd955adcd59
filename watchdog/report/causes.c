// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/nmiwatch/causes; see Documentation/monitoring.rst. Anyone reads it, so it has no address.
 *
 * Verdicts are counted in a table by kind, confidence and culprit. The first verdict that needs
 * a label claims a free slot for it with one cmpxchg(), and a slot is never given back. So no
 * label gets two slots, and no printer waits for another, which it may have interrupted.
 */
#include <linux/atomic.h>
#include <linux/jhash.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/string.h>

#include "causes.h"
#include "memory.h"
#include "watchdog/incident/stats.h"
#include "watchdog/incident/symbol.h"

#define MAX_KINDS	8
#define MAX_CONFIDENCES	3
#define MAX_CULPRITS	16
#define OTHER_NAME	"other"

/* The columns after those of the named culprits. */
enum { OTHER_CULPRIT = MAX_CULPRITS, NO_CULPRIT, COLUMNS };

/* The name is a copy, because the function's module may be unloaded. */
struct culprit {
	u64 key;		/* the name's length and hash; zero while the slot is free */
	bool named;		/* whoever set @key has written @name */
	char name[NW_SYMBOL_LEN];
};

static struct {
	const char *kinds[MAX_KINDS];
	const char *confidences[MAX_CONFIDENCES];
	struct culprit culprits[MAX_CULPRITS];
	atomic_long_t counts[MAX_KINDS][MAX_CONFIDENCES][COLUMNS];
	atomic_long_t hung;
} *table;

/* Returns @size if all slots have other words. */
static unsigned int claim_word(const char **slots, unsigned int size, const char *word)
{
	for (unsigned int i = 0; i < size; i++) {
		const char *found = cmpxchg(&slots[i], NULL, word);

		if (!found || !strcmp(found, word))
			return i;
	}
	return size;
}

static unsigned int claim_culprit(u64 address)
{
	struct nw_symbol symbol;
	size_t len;
	u64 key;

	nw_lookup(&symbol, address);
	len = strcspn(symbol.text, ". ");
	symbol.text[len] = '\0';
	/* Where there is no symbol, the text is the address. */
	if (!symbol.size || !len || !strcmp(symbol.text, OTHER_NAME))
		return OTHER_CULPRIT;

	key = (u64)len << 32 | jhash(symbol.text, len, 0);
	for (unsigned int i = 0; i < MAX_CULPRITS; i++) {
		struct culprit *slot = &table->culprits[i];
		u64 found = cmpxchg(&slot->key, 0, key);

		if (!found) {
			memcpy(slot->name, symbol.text, len);
			/* Pairs with the acquire in show_verdicts(). */
			smp_store_release(&slot->named, true);
		}
		if (!found || found == key)
			return i;
	}
	return OTHER_CULPRIT;
}

void nw_count_verdict(const char *kind, const char *confidence, u64 culprit)
{
	unsigned int i = claim_word(table->kinds, MAX_KINDS, kind);
	unsigned int j = claim_word(table->confidences, MAX_CONFIDENCES, confidence);
	unsigned int column = culprit ? claim_culprit(culprit) : NO_CULPRIT;

	if (i < MAX_KINDS && j < MAX_CONFIDENCES)
		atomic_long_inc(&table->counts[i][j][column]);
}

void nw_count_hung_task(void)
{
	atomic_long_inc(&table->hung);
}

static void show_verdicts(struct seq_file *seq, const char *kind, const char *confidence,
			  const atomic_long_t *counts)
{
	for (unsigned int i = 0; kind && confidence && i < COLUMNS; i++) {
		unsigned long count = atomic_long_read(&counts[i]);

		/* Pairs with the release in claim_culprit(). */
		if (!count || (i < MAX_CULPRITS && !smp_load_acquire(&table->culprits[i].named)))
			continue;
		seq_printf(seq, "verdicts kind=%s confidence=%s", kind, confidence);
		if (i != NO_CULPRIT)
			seq_printf(seq, " culprit=%s",
				   i < MAX_CULPRITS ? table->culprits[i].name : OTHER_NAME);
		seq_printf(seq, " count=%lu\n", count);
	}
}

static void show_incidents(struct seq_file *seq, enum nw_kind kind)
{
	unsigned int cpu;
	u64 count = 0;

	for_each_possible_cpu(cpu)
		count += READ_ONCE(nw_stats(cpu)->announced[kind]);
	seq_printf(seq, "incidents kind=%s count=%llu\n", nw_kind_name(kind, false), count);
}

static void show_nosched_time(struct seq_file *seq)
{
	unsigned int cpu;
	u64 ns = 0;

	for_each_possible_cpu(cpu)
		ns += READ_ONCE(nw_stats(cpu)->nosched_ns);
	seq_printf(seq, "nosched total_us=%llu\n", ns / NSEC_PER_USEC);
}

static int show_causes(struct seq_file *seq, void *unused)
{
	for (enum nw_kind kind = 0; kind < NW_KINDS; kind++) {
		/* The status has those, for each CPU. */
		if (kind != NW_KIND_STALL)
			show_incidents(seq, kind);
	}
	seq_printf(seq, "incidents kind=%s count=%lu\n", nw_kind_name(NW_KIND_HUNG, false),
		   atomic_long_read(&table->hung));
	show_nosched_time(seq);
	for (unsigned int i = 0; i < MAX_KINDS; i++) {
		for (unsigned int j = 0; j < MAX_CONFIDENCES; j++)
			show_verdicts(seq, READ_ONCE(table->kinds[i]),
				      READ_ONCE(table->confidences[j]), table->counts[i][j]);
	}
	return 0;
}

int nw_causes_setup(void)
{
	table = nw_alloc(sizeof(*table));
	return table ? 0 : -ENOMEM;
}

int nw_causes_publish(void)
{
	return proc_create_single("nmiwatch/causes", 0444, NULL, show_causes) ? 0 : -ENOMEM;
}
