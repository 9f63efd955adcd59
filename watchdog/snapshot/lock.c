// SPDX-License-Identifier: GPL-2.0
/*
 * Which lock a CPU waits for. A look at the code that called for it mostly tells. Failing that,
 * we search its registers for one that points at a word that reads as a held lock.
 */
#include "arch/inspect.h"
#include "arch/peek.h"
#include "lock.h"
#include "watchdog/incident/symbol.h"

/* A queued spinlock's word, on kernels for fewer than 16,384 CPUs. */
#define LOCKED_BYTE	GENMASK(7, 0)
#define LOCKED		1
#define LOCKED_PARAVIRT	3
#define UNUSED_BITS	GENMASK(15, 9)
#define PENDING		BIT(8)
#define TAIL_CPU_SHIFT	18

/* A queued rwlock is a word with this byte for a writer, and then a spinlock for its queue. */
#define WRITE_LOCKED	0xff

static bool is_contended(unsigned long address)
{
	u32 word = nw_u32_at(address), locked = word & LOCKED_BYTE, tail = word >> TAIL_CPU_SHIFT;

	return (locked == LOCKED || locked == LOCKED_PARAVIRT) && !(word & UNUSED_BITS) &&
	       (tail ? tail <= nr_cpu_ids : word - locked == PENDING);
}

static u64 find_spinlock(const struct nw_snapshot *snap, bool in_slow_path)
{
	unsigned long argument = regs_get_kernel_argument((struct pt_regs *)&snap->regs, 0);
	unsigned int count = ARRAY_SIZE(snap->words) - (in_slow_path ? NW_PUSHED_WORDS : 0);
	unsigned long saved = nw_saved_register(&snap->regs), found = 0;

	if (in_slow_path && is_contended(argument))
		return argument;
	if (in_slow_path && is_contended(saved))
		return saved;
	/* In a VM without paravirtual locks, waiters leave no mark in the word. */
	if (in_slow_path && nw_u32_at(argument) == LOCKED)
		return argument;

	/* The others may be the caller's, and point at a lock that it holds. */
	for (unsigned int i = 0; i < count; i++) {
		if (snap->words[i] == found || !is_contended(snap->words[i]))
			continue;
		if (found)
			return 0;
		found = snap->words[i];
	}
	return found;
}

static u64 find_rwlock(const struct nw_snapshot *snap)
{
	unsigned long saved = nw_saved_register(&snap->regs);
	u32 word = nw_u32_at(saved), writer = word & LOCKED_BYTE;

	return word && (!writer || writer == WRITE_LOCKED) ? saved : 0;
}

static u64 find_in_registers(const struct nw_snapshot *snap)
{
	struct nw_walk walk = { snap->stack.frames, snap->stack.nr_frames };
	bool in_slow_path = false;
	u64 queue;

	while (nw_walk_next(&walk) && walk.symbol.role != NW_ROLE_OTHER) {
		walk.symbol.text[walk.symbol.module_at] = '\0';
		if (walk.next == 1)
			in_slow_path = strstr(walk.symbol.text, "spin_lock_slowpath");
		if (!nw_is_rwlock_wait(walk.symbol.text))
			continue;
		if (walk.next == 1)
			return find_rwlock(snap);
		queue = find_spinlock(snap, in_slow_path);
		return queue ? queue - sizeof(u32) : 0;
	}
	return find_spinlock(snap, in_slow_path);
}

u64 nw_awaited_lock(const struct nw_snapshot *snap, u64 since_ns)
{
	const struct nw_outlook *outlook = &snap->view.outlook;
	u64 by_code = snap->view.time_ns >= since_ns ? outlook->lock : 0;

	/* A loop that the replay went round too seldom can have led it to a lock that is free. */
	if (!nw_u32_at(by_code))
		return find_in_registers(snap);
	if (!outlook->lock_is_guess)
		return by_code;
	return find_in_registers(snap) ?: is_contended(by_code) ? by_code : 0;
}
