// SPDX-License-Identifier: GPL-2.0
/*
 * Compares a user's stack with what the ring's reader has of it, and writes the difference.
 *
 * A mirror is indexed by address, and belongs to no task. So it is never invalid, and the threads
 * that take turns on a CPU mostly find their own words still there.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include <asm/sigcontext.h>
#include <asm/ucontext.h>

#include "arch/user.h"
#include "changes.h"
#include "stack_copy.h"
#include "user_page.h"

#define STACK_BYTES	(NMIWATCH_STACK_WORDS * sizeof(u64))
#define GROUP_BYTES	(NMIWATCH_GROUP_WORDS * sizeof(u64))

struct nw_copies *nw_copies_alloc(const struct cpumask *cpus)
{
	struct nw_copies *copies;
	unsigned int cpu;

	copies = kvzalloc(struct_size(copies, mirrors, nr_cpu_ids), NW_GFP_SESSION);
	if (!copies)
		return NULL;
	for_each_cpu(cpu, cpus) {
		copies->mirrors[cpu] = __vmalloc(NMIWATCH_MIRROR_WORDS * sizeof(u64),
						 NW_GFP_SESSION | __GFP_ZERO);
		if (!copies->mirrors[cpu]) {
			nw_copies_free(copies);
			return NULL;
		}
	}
	return copies;
}

void nw_copies_free(struct nw_copies *copies)
{
	for (unsigned int cpu = 0; copies && cpu < nr_cpu_ids; cpu++)
		kvfree_sensitive(copies->mirrors[cpu], NMIWATCH_MIRROR_WORDS * sizeof(u64));
	kvfree(copies);
}

int nw_limit_copy(struct nw_copies *copies, const struct nmiwatch_copy_limit *limit)
{
	union nw_limit new = { .fields = *limit };

	if (!limit->pid ||
	    (limit->words > NMIWATCH_STACK_WORDS && limit->words != NMIWATCH_COPY_ALL))
		return -EINVAL;
	WRITE_ONCE(copies->limits[limit->pid % NW_NR_LIMITS].whole, new.whole);
	return 0;
}

static inline size_t index_of(const struct nmiwatch_stack *part, unsigned long address)
{
	return (part->first + (address - part->start) / sizeof(u64)) % NMIWATCH_STACK_WORDS;
}

/* From @start to @end lies within one group. Returns false if that is not in memory. */
static bool compare_group(void **at, u64 *mirror, size_t index, unsigned long start,
			  unsigned long end)
{
	struct nw_changes changes = nw_begin_group(*at, index);
	const u64 __user *from = (void __user *)start;
	bool present = false;
	u64 word;

	if (!user_access_begin(from, end - start))
		return false;
	do {
		unsafe_get_user(word, from, out);
		nw_note_word(&changes, mirror, index++, word);
		from++;
	} while ((unsigned long)from < end);
	present = true;
out:
	user_access_end();
	*at = nw_end_group(&changes);
	return present;
}

/* A part's record is for the sample that comes next, so there must always be room for that. */
static void *reserve(struct nw_ring *ring, size_t bytes)
{
	return nw_ring_reserve(ring, bytes + nw_sample_bytes(NMIWATCH_MAX_STACK));
}

/* With room for the changes to so many groups. */
static struct nmiwatch_words *begin_words(struct nw_ring *ring, unsigned int groups)
{
	return reserve(ring, sizeof(struct nmiwatch_words) +
			     ALIGN(groups * NW_MAX_GROUP_BYTES, sizeof(u64)));
}

static void end_words(struct nw_ring *ring, struct nmiwatch_words *record, void *end)
{
	size_t size = nw_end_words(record, end);

	if (size)
		nw_ring_commit(ring, NMIWATCH_RECORD_WORDS, size);
}

/* These return false if the ring is full. */
static bool tell_registers(struct nw_ring *ring, u64 *mirror, const struct pt_regs *regs)
{
	struct nmiwatch_words *record = begin_words(ring, 1);
	u64 registers[NMIWATCH_GROUP_WORDS];
	unsigned int count = nw_arch_dwarf_registers(registers, regs);
	struct nw_changes changes;

	if (!record)
		return false;
	changes = nw_begin_group(record + 1, NMIWATCH_STACK_WORDS);
	for (unsigned int i = 0; i < count; i++)
		nw_note_word(&changes, mirror, NMIWATCH_STACK_WORDS + i, registers[i]);
	end_words(ring, record, nw_end_group(&changes));
	return true;
}

/* A buffer that was never touched leaves a hole in a stack, and its callers lie beyond. */
static bool tell_words(struct nw_ring *ring, u64 *mirror, struct nmiwatch_stack *part)
{
	unsigned long from = part->start, end = from + part->bytes;

	for (unsigned int piece = 0; from < end; piece++) {
		unsigned long piece_end = min(end, ALIGN(from + 1, NMIWATCH_PIECE_BYTES)), to;
		struct nmiwatch_words *record;
		bool present;
		void *at;

		record = begin_words(ring, NMIWATCH_PIECE_BYTES / GROUP_BYTES);
		if (!record)
			return false;
		present = nw_is_user_ram(from);
		pagefault_disable();
		for (at = record + 1; present && from < piece_end; from = to) {
			to = min(piece_end, ALIGN(from + 1, GROUP_BYTES));
			present = compare_group(&at, mirror, index_of(part, from), from, to);
		}
		pagefault_enable();
		end_words(ring, record, at);
		part->holes |= present ? 0 : BIT(piece);
		from = piece_end;
	}
	return true;
}

/* Fills in how far @part goes, which is @room at most, and where it has holes. */
static bool tell_part(struct nw_ring *ring, u64 *mirror, struct nmiwatch_stack *part,
		      unsigned long room)
{
	/* Nothing says where a stack ends, but none goes on past one of these. */
	unsigned long bytes = min(READ_ONCE(current->mm->start_stack) - part->start,
				  (u64)nw_arch_thread_pointer() - part->start);
	unsigned long into_signals = part->start + NW_RED_ZONE_BYTES - current->sas_ss_sp;
	struct nmiwatch_stack *record;

	if (into_signals < current->sas_ss_size)
		bytes = current->sas_ss_size - into_signals + NW_RED_ZONE_BYTES;
	/* A program can have anything for a stack pointer. */
	if (part->start >= TASK_SIZE_MAX)
		bytes = 0;
	part->flags |= bytes > room ? NMIWATCH_STACK_CUT : 0;
	part->bytes = round_down(min(bytes, room), sizeof(u64));
	part->program = current->self_exec_id;
	if (!tell_words(ring, mirror, part))
		return false;

	record = reserve(ring, sizeof(*part));
	if (!record)
		return false;
	*record = *part;
	nw_ring_commit(ring, NMIWATCH_RECORD_STACK, sizeof(*part));
	return true;
}

static unsigned long start_for(unsigned long sp)
{
	return round_down(sp, sizeof(u64)) - NW_RED_ZONE_BYTES;
}

/*
 * On a signal's own stack, the outermost context has the stack pointer of what it interrupted.
 * Its place depends on the CPU's registers, but it names the stack that it lies on. Zero if none.
 */
static unsigned long interrupted_sp(const u64 *mirror, const struct nmiwatch_stack *part)
{
	const unsigned long size = offsetof(stack_t, ss_size);
	const unsigned long sp = offsetof(struct ucontext, uc_mcontext.sp) -
				 offsetof(struct ucontext, uc_stack);

	for (long at = (long)part->bytes - sp - sizeof(u64); at >= 0; at -= sizeof(u64)) {
		if (mirror[index_of(part, part->start + at)] == current->sas_ss_sp &&
		    mirror[index_of(part, part->start + at + size)] == current->sas_ss_size)
			return mirror[index_of(part, part->start + at + sp)];
	}
	return 0;
}

/* It goes into the mirror's next piece after the signal's stack, at its own offset there. */
static void tell_outer(struct nw_ring *ring, u64 *mirror, const struct nmiwatch_stack *inner)
{
	struct nmiwatch_stack outer = { .flags = NMIWATCH_STACK_OUTER };
	unsigned long sp = interrupted_sp(mirror, inner), taken;

	outer.start = start_for(sp);
	taken = ALIGN(inner->start + inner->bytes, NMIWATCH_PIECE_BYTES) - inner->start +
		outer.start % NMIWATCH_PIECE_BYTES;
	outer.first = index_of(inner, inner->start + taken);
	if (sp && taken < STACK_BYTES)
		tell_part(ring, mirror, &outer, STACK_BYTES - taken);
}

bool nw_copy_words(struct nw_ring *ring, u64 *mirror, unsigned int words)
{
	const struct nw_user_stack *user = &ring->user;
	bool rest = words != NMIWATCH_COPY_ALL && user->last_record;
	unsigned long sp = user_stack_pointer(user->regs);
	struct nmiwatch_stack part = {
		.flags = rest ? NMIWATCH_STACK_REST : 0,
		.start = rest ? user->last_record : start_for(sp),
	};

	if (!nw_arch_is_64_bit(user->regs) || !nw_arch_own_memory_is_mapped())
		return true;
	part.first = part.start / sizeof(u64) % NMIWATCH_STACK_WORDS;
	if (rest)
		return tell_part(ring, mirror, &part, words * sizeof(u64));
	if (!tell_registers(ring, mirror, user->regs) ||
	    !tell_part(ring, mirror, &part, STACK_BYTES))
		return false;
	if (on_sig_stack(sp))
		tell_outer(ring, mirror, &part);
	return true;
}
