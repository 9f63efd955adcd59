// SPDX-License-Identifier: GPL-2.0
/*
 * A ring with one writer, a CPU's pulses, and one reader in user space.
 *
 * The reader is never woken: a stuck CPU could not do that, so it has to poll anyway.
 */
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

#include "pulse_lock.h"
#include "clock.h"
#include "ring.h"

int nw_ring_alloc(struct nw_ring *ring, u32 size)
{
	ring->page = __vmalloc(PAGE_SIZE + size, NW_GFP_SESSION | __GFP_ZERO);
	ring->size = size;
	return ring->page ? 0 : -ENOMEM;
}

/* remap_vmalloc_range() takes only what vmalloc_user() gives, and that is never charged. */
int nw_ring_map(const struct nw_ring *ring, struct vm_area_struct *vma)
{
	int err = 0;

	vm_flags_set(vma, VM_DONTEXPAND | VM_DONTDUMP);
	for (unsigned long offset = 0; offset < PAGE_SIZE + ring->size && !err; offset += PAGE_SIZE)
		err = vm_insert_page(vma, vma->vm_start + offset,
				     vmalloc_to_page((void *)ring->page + offset));
	return err;
}

void nw_ring_free(struct nw_ring *ring)
{
	vfree(ring->page);
}

static void *at_head(const struct nw_ring *ring)
{
	return (void *)ring->page + PAGE_SIZE + (ring->head & (ring->size - 1));
}

static __always_inline bool has_room(const struct nw_ring *ring, u32 size)
{
	return ring->head + size <= ring->room_until;
}

static noinline bool find_room(struct nw_ring *ring, u32 size)
{
	/* Pairs with the reader's release of the tail: it is done with what we overwrite. */
	u64 tail = smp_load_acquire(&ring->page->tail);
	u32 to_end = ring->size - (ring->head & (ring->size - 1));
	u32 padding = to_end < size ? to_end : 0;

	if (ring->head - tail > ring->size - size - padding)
		return false;
	if (padding) {
		*(struct nmiwatch_record *)at_head(ring) =
			(struct nmiwatch_record) { NMIWATCH_RECORD_PAD, padding };
		ring->head += padding;
	}
	ring->room_until = min(tail + ring->size, (ring->head | (ring->size - 1)) + 1);
	return true;
}

/* Make @size bytes in one piece available at the head. */
static __always_inline bool make_room(struct nw_ring *ring, u32 size)
{
	return has_room(ring, size) || find_room(ring, size);
}

static __always_inline void publish(struct nw_ring *ring, u32 size)
{
	ring->head += size;
	/* Pairs with the reader's acquire of the head. */
	smp_store_release(&ring->page->head, ring->head);
}

void *nw_ring_reserve(struct nw_ring *ring, u32 size)
{
	nw_assert_pulse_locked();
	return make_room(ring, size) ? at_head(ring) : NULL;
}

void nw_ring_commit(struct nw_ring *ring, enum nmiwatch_record_type type, u32 size)
{
	*(struct nmiwatch_record *)at_head(ring) = (struct nmiwatch_record) { type, size };
	publish(ring, size);
}

/* Write the frames up to the outermost that is not as @told. Returns how many that is. */
static __always_inline size_t put_frames(u64 *to, const u64 *frames, size_t count, u64 *told)
{
	const u64 *frame = frames + count;

	told += NMIWATCH_MAX_STACK;
	do {
		if (frame == frames)
			return 0;
	} while (*--frame == *--told);
	count = frame - frames + 1;
	told -= count - 1;
	for (size_t i = 0; i < count; i++) {
		u64 new = frames[i];

		told[i] = new;
		to[i] = new;
	}
	return count;
}

static __always_inline bool is_task(const struct nmiwatch_task *told, u32 pid, u32 tid,
				    const char *comm)
{
	return told->pid == pid && told->tid == tid && !memcmp(told->comm, comm, NW_COMM_LEN);
}

/* Returns whether that is another task than it was. */
static bool note_task(struct nmiwatch_task *told, const struct nw_sample *sample,
		      struct pid_namespace *pid_ns)
{
	u32 pid = pid_ns->level ? task_tgid_nr_ns(current, pid_ns) : sample->pid;
	u32 tid = pid_ns->level ? task_pid_nr_ns(current, pid_ns) : sample->tid;

	if (is_task(told, pid, tid, sample->comm))
		return false;
	told->pid = pid;
	told->tid = tid;
	memcpy(told->comm, sample->comm, NW_COMM_LEN);
	return true;
}

void nw_ring_prime(struct nw_ring *ring, const struct nw_pulse *pulse)
{
	ring->reading = *pulse->reading;
}

void nw_ring_set_rate(struct nw_ring *ring, u64 period_ns)
{
	WRITE_ONCE(ring->page->hz, NSEC_PER_SEC / period_ns);
}

void nw_ring_count_loss(struct nw_ring *ring)
{
	WRITE_ONCE(ring->page->taken, ++ring->taken);
	WRITE_ONCE(ring->page->lost, ++ring->lost);
}

void nw_ring_lose(struct nw_ring *ring, const struct nw_ring_format *format,
		  const struct nw_pulse *pulse)
{
	nw_ring_count_loss(ring);
	if (!format->series)
		ring->reading = *pulse->reading;
}

/* All but its header and what follows its frames. Returns where that goes. */
static __always_inline void *put_sample(struct nw_ring *ring, struct nmiwatch_update *record,
					const struct nw_sample *sample, size_t nr_kernel, u8 flags,
					u64 weight_ns)
{
	const struct nw_user_stack *user = &ring->user;
	size_t nr_user = user->nr_frames, new_kernel, new_user;

	WRITE_ONCE(ring->page->taken, ++ring->taken);
	record->context = sample->context;
	record->flags = flags | sample->flags | (user->truncated ? NMIWATCH_SAMPLE_TRUNCATED : 0);
	record->nr_kernel = nr_kernel;
	record->nr_user = nr_user;
	record->time_ns = nw_monotonic(sample->time_ns);
	record->weight_ns = min_t(u64, weight_ns, U32_MAX);
	new_kernel = put_frames(record->frames, sample->frames, nr_kernel, ring->told.kernel);
	new_user = put_frames(record->frames + new_kernel, user->frames, nr_user, ring->told.user);
	record->new_kernel = new_kernel;
	record->new_user = new_user;
	record->reserved = 0;
	return record->frames + new_kernel + new_user;
}

static __always_inline void end_sample(struct nw_ring *ring, struct nmiwatch_update *record,
				       void *end)
{
	u32 size = end - (void *)record;

	record->header = (struct nmiwatch_record) { NMIWATCH_RECORD_SAMPLE, size };
	publish(ring, size);
}

static noinline void write_any(struct nw_ring *ring, const struct nw_ring_format *format,
			       const struct nw_pulse *pulse, u64 weight_ns)
{
	const struct nw_sample *sample = pulse->sample;
	u8 nr_kernel = format->series ? 0 : sample->nr_frames;
	u8 flags = format->counters.count ? NMIWATCH_SAMPLE_COUNTS : 0;
	struct nmiwatch_update *record;
	void *end;

	if (!make_room(ring, nw_sample_bytes(nr_kernel + ring->user.nr_frames))) {
		nw_ring_lose(ring, format, pulse);
		return;
	}
	if (note_task(&ring->told.task, sample, format->pid_ns))
		flags |= NMIWATCH_SAMPLE_TASK;
	record = at_head(ring);
	end = put_sample(ring, record, sample, nr_kernel, flags, weight_ns);
	if (flags & NMIWATCH_SAMPLE_TASK) {
		*(struct nmiwatch_task *)end = ring->told.task;
		end += sizeof(struct nmiwatch_task);
	}
	if (flags & NMIWATCH_SAMPLE_COUNTS) {
		*(struct nmiwatch_counts *)end =
			nw_counts_between(&format->counters, &ring->reading, pulse->reading);
		end += sizeof(struct nmiwatch_counts);
		ring->reading = *pulse->reading;
	}
	end_sample(ring, record, end);
}

void nw_ring_write(struct nw_ring *ring, const struct nw_ring_format *format,
		   const struct nw_pulse *pulse, u64 weight_ns)
{
	const struct nw_sample *sample = pulse->sample;
	struct nmiwatch_update *record;

	nw_assert_pulse_locked();
	/* Most records have only frames to tell, and take no call. */
	if (unlikely(!format->plain || !has_room(ring, nw_sample_bytes(2 * NMIWATCH_MAX_STACK)) ||
		     !is_task(&ring->told.task, sample->pid, sample->tid, sample->comm))) {
		write_any(ring, format, pulse, weight_ns);
		return;
	}
	record = at_head(ring);
	end_sample(ring, record, put_sample(ring, record, sample, sample->nr_frames, 0, weight_ns));
}
