// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel searches all of a module's symbols for each address, and a graphics driver has tens of
 * thousands. The looks and a report ask for the same few again and again.
 *
 * Nobody waits: a writer passes over a slot that is busy, and a reader checks it for a change.
 */
#include <linux/atomic.h>
#include <linux/hash.h>
#include <linux/jiffies.h>

#include "memory.h"
#include "symbol_cache.h"

#define SLOT_BITS	8

/* Addresses this close are mostly in one function, and share a slot. */
#define NEAR_BYTES	32

/* The code of a BPF program can make way for another's, and nothing tells us. */
#define MAX_AGE		(5 * HZ)

struct slot {
	atomic_t seq;		/* odd while a writer, who made it so, has the rest */
	int generation;
	unsigned long made;	/* in jiffies */
	struct nw_symbol symbol;
};

static struct slot *slots;
static atomic_t generation;

static struct slot *slot_for(u64 address)
{
	return &slots[hash_64(address / NEAR_BYTES, SLOT_BITS)];
}

bool nw_recall_symbol(struct nw_symbol *symbol, u64 address)
{
	const struct slot *slot = slot_for(address);
	/* Pairs with the release in nw_remember_symbol(). */
	int seq = atomic_read_acquire(&slot->seq);

	if (seq & 1 || READ_ONCE(slot->generation) != atomic_read(&generation) ||
	    jiffies - READ_ONCE(slot->made) > MAX_AGE)
		return false;
	/* A torn copy is caught below. */
	data_race(*symbol = slot->symbol);
	symbol->address = address;
	/* Pairs with the cmpxchg in nw_remember_symbol(). */
	smp_rmb();
	return atomic_read(&slot->seq) == seq && address - symbol->start < symbol->size;
}

void nw_remember_symbol(const struct nw_symbol *symbol)
{
	struct slot *slot = slot_for(symbol->address);
	int seq = atomic_read(&slot->seq);

	/* Fully ordered; pairs with the smp_rmb() in nw_recall_symbol(). */
	if (!symbol->size || seq & 1 || !atomic_try_cmpxchg(&slot->seq, &seq, seq + 1))
		return;
	WRITE_ONCE(slot->generation, atomic_read(&generation));
	WRITE_ONCE(slot->made, jiffies);
	slot->symbol = *symbol;
	/* Pairs with the acquire in nw_recall_symbol(). */
	atomic_set_release(&slot->seq, seq + 2);
}

void nw_forget_symbols(void)
{
	atomic_inc(&generation);
}

int nw_symbol_cache_setup(void)
{
	slots = nw_alloc(sizeof(*slots) << SLOT_BITS);
	return slots ? 0 : -ENOMEM;
}
