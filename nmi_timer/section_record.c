// SPDX-License-Identifier: GPL-2.0
/* Writes the records of sections. */
#include <linux/pid_namespace.h>

#include "arch/inspect.h"
#include "arch/nmi.h"
#include "arch/unmask.h"
#include "clock.h"
#include "health.h"
#include "section_record.h"

/* The reader may be waiting for this very CPU, so a section of minutes must fit in the ring. */
#define AGE_PER_LOOK		32
#define MAX_LOOK_STEP_NS	(20ULL * NSEC_PER_MSEC)

bool nw_look_is_due(const struct nw_section_writer *writer, const struct nw_section *section,
		    u64 now)
{
	return now > section->seen_ns + 2 * writer->pulse_ns ||
	       now >= section->told_ns + min((now - section->after_ns) / AGE_PER_LOOK,
					     MAX_LOOK_STEP_NS);
}

static unsigned int cpu_flags(unsigned int cpu, unsigned int buddy)
{
	unsigned int flags = (nw_has_deadman() ? NMIWATCH_SECTION_DEADMAN : 0) |
			     (nw_may_be_virtual() ? NMIWATCH_SECTION_VIRTUAL : 0);

	if (nw_source(cpu) == NW_SOURCE_CYCLES)
		return flags | NMIWATCH_SECTION_CYCLES;
	return flags | (NW_CAN_SEND_NMI && buddy != cpu ? NMIWATCH_SECTION_BUDDY : 0);
}

static void put_stack(struct nmiwatch_section *record, const struct nw_sample *sample)
{
	record->context = sample->context;
	record->nr_frames = sample->nr_frames;
	if (sample->flags & NMIWATCH_SAMPLE_TRUNCATED)
		record->flags |= NMIWATCH_SECTION_TRUNCATED;
	memcpy(record->task.comm, sample->comm, NW_COMM_LEN - 1);
	memcpy(record->frames, sample->frames, sample->nr_frames * sizeof(u64));
	if (!(record->flags & NMIWATCH_SECTION_ENDED))
		return;
	for (int i = 1; i < min_t(int, sample->nr_frames, NMIWATCH_NR_CALLEES); i++)
		record->callees[i] = nw_call_target(nmiwatch_frame_address(sample->frames[i]));
}

static void tell(const struct nw_section_writer *writer, const struct nw_section *section,
		 const struct nw_sample *sample, u64 until_ns, u64 now, unsigned int flags)
{
	unsigned int cpu = smp_processor_id(), buddy = nw_buddy_of(cpu);
	struct nmiwatch_section *record;
	u32 size = struct_size(record, frames, sample ? sample->nr_frames : 0);

	record = nw_ring_reserve(writer->ring, size);
	if (!record) {
		nw_ring_count_loss(writer->ring);
		return;
	}
	*record = (struct nmiwatch_section) {
		.kind = section->kind,
		.context = NMIWATCH_CONTEXT_TASK,
		.flags = flags | cpu_flags(cpu, buddy),
		.after_ns = nw_monotonic(section->after_ns),
		.by_ns = nw_monotonic(section->by_ns),
		.seen_ns = section->seen_ns ? nw_monotonic(section->seen_ns) : 0,
		.until_ns = nw_monotonic(until_ns),
		.time_ns = nw_monotonic(now),
		.pulse_ns = writer->pulse_ns,
		.timer_ns = min_t(u64, writer->timer_ns, U32_MAX),
		.buddy = buddy,
		.task.pid = task_tgid_nr_ns(current, writer->pid_ns),
		.task.tid = task_pid_nr_ns(current, writer->pid_ns),
	};
	if (sample)
		put_stack(record, sample);
	nw_ring_commit(writer->ring, NMIWATCH_RECORD_SECTION, size);
}

void nw_tell_look(const struct nw_section_writer *writer, const struct nw_section *section,
		  const struct nw_sample *sample, u64 now)
{
	tell(writer, section, sample, now, now, 0);
}

void nw_tell_end(const struct nw_section_writer *writer, const struct nw_section *section,
		 const struct nw_sample *sample, u64 until_ns, u64 now, unsigned int flags)
{
	tell(writer, section, sample, until_ns, now, flags | NMIWATCH_SECTION_ENDED);
}

void nw_tell_timer(const struct nw_section_writer *writer, u64 now)
{
	const struct nw_section none = { NMIWATCH_SECTION_NONE, now, now };

	tell(writer, &none, NULL, now, now, 0);
}
