/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Sections: times in which a CPU takes no interrupt, or does not schedule.
 * See Documentation/device.rst.
 */
#ifndef _UAPI_NMIWATCH_SECTION_H
#define _UAPI_NMIWATCH_SECTION_H

#include "nmiwatch.h"

enum nmiwatch_section_kind {
	/* Or a timer came late for another reason, which the reader has to tell from the flags. */
	NMIWATCH_SECTION_IRQS_OFF,
	NMIWATCH_SECTION_NOSCHED,
	/* The record only says that the timer's period has changed. */
	NMIWATCH_SECTION_NONE,
};

/* It is over. The stack, if there is one, is where interrupts came on. */
#define NMIWATCH_SECTION_ENDED		0x001
/* That is just after an instruction which turns them on. */
#define NMIWATCH_SECTION_UNMASKED	0x002
/* Other interrupts may have come first, and taken the time. */
#define NMIWATCH_SECTION_CROWDED	0x004
/* max_stack cut off the outer frames. */
#define NMIWATCH_SECTION_TRUNCATED	0x008
/* The CPU's counter gives it NMIs. */
#define NMIWATCH_SECTION_CYCLES		0x010
/* Its buddy does, while that has interrupts on. */
#define NMIWATCH_SECTION_BUDDY		0x020
/* Failing that, the dead-man timer gives it one within NMIWATCH_DEADMAN_NS. */
#define NMIWATCH_SECTION_DEADMAN	0x040
/* There may be a hypervisor. */
#define NMIWATCH_SECTION_VIRTUAL	0x080

#define NMIWATCH_DEADMAN_NS	100000000ULL
#define NMIWATCH_NR_CALLEES	4

/**
 * struct nmiwatch_section - a look at a section, or its end. Times are CLOCK_MONOTONIC.
 * @header: of type NMIWATCH_RECORD_SECTION
 * @kind: an enum nmiwatch_section_kind
 * @context: an enum nmiwatch_context
 * @flags: NMIWATCH_SECTION_* bits
 * @after_ns: it began after this, which is the same in all its records
 * @by_ns: and not after this
 * @seen_ns: the look before this one, with a record or not; zero if there was none
 * @until_ns: it lasted until then at least
 * @time_ns: this look; or it had ended by then
 * @pulse_ns: the mean time between NMIs of late: the session's period, or more if they are slow
 * @timer_ns: the period of the CPU's timer; zero without NMIWATCH_SETUP_LATENCY
 * @buddy: the CPU's, or itself
 * @nr_frames: how many @frames
 * @reserved: zero
 * @task: the current one
 * @callees: at an end, what the call before each of the first @frames goes to; zero if the
 *	instruction does not say. A function that has left by a tail call is only here.
 * @frames: the kernel's, innermost first
 *
 * The longer a section lasts, the fewer of its looks have a record. One that comes over
 * twice @pulse_ns after the last always has.
 */
struct nmiwatch_section {
	struct nmiwatch_record header;
	__u8 kind;
	__u8 context;
	__u16 flags;
	__u64 after_ns;
	__u64 by_ns;
	__u64 seen_ns;
	__u64 until_ns;
	__u64 time_ns;
	__u32 pulse_ns;
	__u32 timer_ns;
	__u16 buddy;
	__u8 nr_frames;
	__u8 reserved[5];
	struct nmiwatch_task task;
	__u64 callees[NMIWATCH_NR_CALLEES];
	__u64 frames[];
};

#endif
