/* SPDX-License-Identifier: GPL-2.0 */
/* One session's samples of one CPU. Only that CPU's pulses write a ring. */
#ifndef NW_RING_H
#define NW_RING_H

#include <linux/mm_types.h>

#include "pulse.h"
#include "stack.h"

/* A session's memory is charged to whoever sets it up, and kills no task if there is too little. */
#define NW_GFP_SESSION (GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/* What a session's records hold. */
struct nw_ring_format {
	struct pid_namespace *pid_ns;	/* whose process ids */
	bool series;			/* see NMIWATCH_SETUP_SERIES */
	struct nw_counter_set counters;
	bool plain;			/* the first namespace, no series, and no counters */
};

struct nw_ring {
	/* The reader maps it and can write all of it, so we read only the tail, and check that. */
	struct nmiwatch_ring *page;
	u32 size;			/* bytes of records after that page, a power of two */
	u64 head, taken, lost;		/* the true values of the same fields in the page */
	u64 room_until;			/* so far the head can go without a look at the tail */
	struct nw_reading reading;	/* the counters at the last sample */
	struct nw_user_stack user;	/* of the sample to be written; empty in a series */
	/* What the reader knows, as in struct nmiwatch_reader. */
	struct {
		struct nmiwatch_task task;
		u64 kernel[NMIWATCH_MAX_STACK];
		u64 user[NMIWATCH_MAX_STACK];
	} told;
};

/* The most room that a sample's record can take. */
static inline u32 nw_sample_bytes(unsigned int nr_frames)
{
	return sizeof(struct nmiwatch_update) + nr_frames * sizeof(u64) +
	       sizeof(struct nmiwatch_task) + sizeof(struct nmiwatch_counts);
}

/* These may sleep. */
int nw_ring_alloc(struct nw_ring *ring, u32 size);
int nw_ring_map(const struct nw_ring *ring, struct vm_area_struct *vma);
void nw_ring_free(struct nw_ring *ring);

/* In a pulse on the ring's CPU. Priming sets the counters' zero. */
void nw_ring_prime(struct nw_ring *ring, const struct nw_pulse *pulse);
void nw_ring_set_rate(struct nw_ring *ring, u64 period_ns);
void nw_ring_write(struct nw_ring *ring, const struct nw_ring_format *format,
		   const struct nw_pulse *pulse, u64 weight_ns);
void nw_ring_lose(struct nw_ring *ring, const struct nw_ring_format *format,
		  const struct nw_pulse *pulse);

/*
 * For other records, on the ring's CPU under its pulse lock. The first gives room for @size bytes,
 * or NULL. The last fills in the header of a record there, and shows it to the reader.
 */
void *nw_ring_reserve(struct nw_ring *ring, u32 size);
void nw_ring_count_loss(struct nw_ring *ring);
void nw_ring_commit(struct nw_ring *ring, enum nmiwatch_record_type type, u32 size);

#endif
