/* SPDX-License-Identifier: GPL-2.0 */
/* Copies of user stacks, for a session whose reader unwinds them. */
#ifndef NW_STACK_COPY_H
#define NW_STACK_COPY_H

#include <linux/cpumask.h>
#include <linux/pid_namespace.h>

#include "ring.h"
#include "uapi/nmiwatch_stack.h"

#define NW_NR_LIMITS 1024

/* A struct nmiwatch_copy_limit that is read and written in one piece. */
union nw_limit {
	struct nmiwatch_copy_limit fields;
	u64 whole;
};

/**
 * struct nw_copies - one session's
 * @limits: by process id, modulo their number. The reader's calls write them.
 * @mirrors: for each CPU that is sampled; only its pulses use it. They hold the words as they
 *	were, and so the users' secrets.
 */
struct nw_copies {
	union nw_limit limits[NW_NR_LIMITS];
	u64 *mirrors[];
};

/* These may sleep. The second takes NULL too. */
struct nw_copies *nw_copies_alloc(const struct cpumask *cpus);
void nw_copies_free(struct nw_copies *copies);

/* Any task, at any time. Returns an error if @limit makes no sense. */
int nw_limit_copy(struct nw_copies *copies, const struct nmiwatch_copy_limit *limit);

static inline unsigned int nw_words_wanted(const struct nw_copies *copies, u32 pid)
{
	union nw_limit limit = { .whole = READ_ONCE(copies->limits[pid % NW_NR_LIMITS].whole) };

	if (limit.fields.pid != pid || limit.fields.program != (u16)current->self_exec_id)
		return NMIWATCH_COPY_ALL;
	return limit.fields.words;
}

bool nw_copy_words(struct nw_ring *ring, u64 *mirror, unsigned int words);

/*
 * In a pulse, for the sample whose user frames @ring has ready. Tasks outside @pid_ns are not
 * copied. Returns false if the ring is too full for the copy and the sample together.
 */
static __always_inline bool nw_copy_stack(struct nw_copies *copies, struct nw_ring *ring,
					  struct pid_namespace *pid_ns)
{
	u32 pid = unlikely(pid_ns->level) ? task_tgid_nr_ns(current, pid_ns) : current->tgid;
	unsigned int words = nw_words_wanted(copies, pid);

	return !words || !pid || !ring->user.nr_frames ||
	       nw_copy_words(ring, copies->mirrors[smp_processor_id()], words);
}

#endif
