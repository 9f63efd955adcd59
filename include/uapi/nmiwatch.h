/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The sampler's device, /dev/nmiwatch. See Documentation/device.rst.
 */
#ifndef _UAPI_NMIWATCH_H
#define _UAPI_NMIWATCH_H

#include <linux/ioctl.h>
#include <linux/stddef.h>
#include <linux/types.h>

#ifndef __KERNEL__
#include <stddef.h>
#include <string.h>
#endif

#define NMIWATCH_ABI_VERSION	1

#define NMIWATCH_MAX_SESSIONS	4
#define NMIWATCH_MAX_HZ		20000
#define NMIWATCH_MAX_STACK	127
#define NMIWATCH_DEFAULT_STACK	64
#define NMIWATCH_MIN_RING_BYTES	(1U << 16)
#define NMIWATCH_MAX_RING_BYTES	(1U << 24)
#define NMIWATCH_MAX_MODULE_BYTES (1U << 22)
#define NMIWATCH_MAX_COUNTERS	4

/* Of a name in the counters knob, with its NUL. */
#define NMIWATCH_COUNTER_NAME_LEN 32

#define NMIWATCH_COUNTER_NO_USER	0x1
#define NMIWATCH_COUNTER_NO_KERNEL	0x2

/**
 * struct nmiwatch_counter - an event to read at each pulse
 * @type: as in struct perf_event_attr
 * @flags: NMIWATCH_COUNTER_* bits
 * @config: as in struct perf_event_attr
 */
struct nmiwatch_counter {
	__u32 type;
	__u32 flags;
	__u64 config;
};

/* Samples have no stack, come in idle too, and take over the counts of those that are lost. */
#define NMIWATCH_SETUP_SERIES	0x1
/* Samples come with a copy of the user's stack: see nmiwatch_stack.h. Needs CAP_SYS_PTRACE. */
#define NMIWATCH_SETUP_STACKS	0x2
/* The end of a masked section that has samples gets a record: see nmiwatch_section.h. */
#define NMIWATCH_SETUP_ENDS	0x4
/* Records of sections come in place of samples. Only one session at a time can have it. */
#define NMIWATCH_SETUP_LATENCY	0x8

/**
 * struct nmiwatch_setup - what a session samples
 * @version: NMIWATCH_ABI_VERSION
 * @flags: NMIWATCH_SETUP_* bits
 * @hz: mean samples a second on each CPU, 1 to NMIWATCH_MAX_HZ
 * @ring_bytes: room for records in each CPU's ring, a power of two
 * @cpus: address of a bitmap, as for sched_setaffinity(); zero for all present CPUs
 * @cpus_bytes: size of that bitmap
 * @nr_counters: up to NMIWATCH_MAX_COUNTERS
 * @counters: address of that many struct nmiwatch_counter
 * @reserved: zero
 */
struct nmiwatch_setup {
	__u32 version;
	__u32 flags;
	__u32 hz;
	__u32 ring_bytes;
	__u64 cpus;
	__u32 cpus_bytes;
	__u32 nr_counters;
	__u64 counters;
	__u32 reserved[6];
};

#define NMIWATCH_IOC_SETUP	_IOW('N', 0xc0, struct nmiwatch_setup)
#define NMIWATCH_IOC_START	_IO('N', 0xc1)
#define NMIWATCH_IOC_STOP	_IO('N', 0xc2)

/**
 * struct nmiwatch_ring - the page that precedes a CPU's records
 * @head: bytes ever written; load it with acquire order
 * @taken: samples taken, which is those written plus @lost
 * @lost: samples dropped because the ring was full
 * @hz: zero until the session's rate has had to be lowered, and then that rate
 * @reserved: keeps @tail on a cache line of its own
 * @tail: bytes ever consumed; the reader stores it with release order
 *
 * CPU n's ring is mapped, page and records together, at offset
 * n * (page size + ring_bytes).
 */
struct nmiwatch_ring {
	__u64 head;
	__u64 taken;
	__u64 lost;
	__u64 hz;
	__u64 reserved[12];
	__u64 tail;
};

enum nmiwatch_record_type {
	NMIWATCH_RECORD_PAD = 1,	/* fills the end of the ring: no record wraps */
	NMIWATCH_RECORD_SAMPLE = 2,
	NMIWATCH_RECORD_WORDS = 3,	/* these two are in nmiwatch_stack.h */
	NMIWATCH_RECORD_STACK = 4,
	NMIWATCH_RECORD_SECTION = 5,	/* in nmiwatch_section.h */
};

/**
 * struct nmiwatch_record - how every record begins
 * @type: an enum nmiwatch_record_type; skip those that you do not know
 * @size: bytes in the whole record, a multiple of 8
 */
struct nmiwatch_record {
	__u16 type;
	__u16 size;
};

enum nmiwatch_context {
	NMIWATCH_CONTEXT_USER,
	NMIWATCH_CONTEXT_TASK,
	NMIWATCH_CONTEXT_SOFTIRQ,
	NMIWATCH_CONTEXT_HARDIRQ,
	NMIWATCH_CONTEXT_IDLE,
	NMIWATCH_CONTEXT_GUEST,
};

#define NMIWATCH_SAMPLE_MASKED		0x01	/* interrupts were off */
#define NMIWATCH_SAMPLE_NMI		0x02	/* taken by an NMI, which sees masked code */
#define NMIWATCH_SAMPLE_CYCLES		0x04	/* the CPU's source was the cycle counter */
#define NMIWATCH_SAMPLE_TRUNCATED	0x08	/* max_stack cut off the outer frames */
#define NMIWATCH_SAMPLE_COUNTS		0x10	/* a struct nmiwatch_counts ends the record */
#define NMIWATCH_SAMPLE_TASK		0x20	/* a struct nmiwatch_task follows the frames */

/* A frame is an address whose top byte is replaced by one of these. */
enum nmiwatch_frame_kind {
	/* A return address: the call is the instruction before it. */
	NMIWATCH_FRAME_RETURN,
	/* An interrupted instruction: the first frame, or where an interrupt began. */
	NMIWATCH_FRAME_PC,
	/*
	 * The link register, or on x86 the top of the stack: the caller if the
	 * previous frame's function has made no frame, and otherwise of no meaning.
	 */
	NMIWATCH_FRAME_LINK,
};

static inline unsigned int nmiwatch_frame_kind(__u64 frame)
{
	return frame >> 56;
}

/* For a kernel frame. */
static inline __u64 nmiwatch_frame_address(__u64 frame)
{
	return (__s64)(frame << 8) >> 8;
}

static inline __u64 nmiwatch_user_frame_address(__u64 frame)
{
	return frame << 8 >> 8;
}

/**
 * struct nmiwatch_update - one look at one CPU, less what its ring has told before
 * @header: of type NMIWATCH_RECORD_SAMPLE
 * @context: an enum nmiwatch_context
 * @flags: NMIWATCH_SAMPLE_* bits
 * @nr_kernel: the depth of the kernel's stack
 * @nr_user: that of the user's
 * @time_ns: CLOCK_MONOTONIC
 * @weight_ns: the time that this sample stands for, or as much of that as fits
 * @new_kernel: how many of the kernel's innermost frames are in @frames
 * @new_user: how many of the user's follow those
 * @reserved: zero
 * @frames: innermost first; then the task and the counts, where @flags say so
 *
 * A frame that is left out is the last one that this ring gave for the same stack,
 * at the same distance from its outer end, or zero. See nmiwatch_read().
 */
struct nmiwatch_update {
	struct nmiwatch_record header;
	__u8 context;
	__u8 flags;
	__u8 nr_kernel;
	__u8 nr_user;
	__u64 time_ns;
	__u32 weight_ns;
	__u8 new_kernel;
	__u8 new_user;
	__u16 reserved;
	__u64 frames[];
};

/**
 * struct nmiwatch_task - whose samples a ring has from here on; all zeros at first
 * @pid: the process, in the pid namespace of whoever set up the session; zero outside it
 * @tid: the thread, likewise
 * @comm: the thread's name; any bytes, ended by a NUL
 */
struct nmiwatch_task {
	__u32 pid;
	__u32 tid;
	char comm[16];
};

/**
 * struct nmiwatch_counts - what the session's counters counted since the CPU's previous sample
 * @span_ns: the time since that
 * @missed: bit n is set if counter n was not counting for all of that time
 * @reserved: zero
 * @deltas: in the order of the setup; zero where missed
 */
struct nmiwatch_counts {
	__u64 span_ns;
	__u32 missed;
	__u32 reserved;
	__u64 deltas[NMIWATCH_MAX_COUNTERS];
};

/**
 * struct nmiwatch_function - one of a module's
 * @address: where it starts
 * @bytes: its size
 * @name: where its name is, counted from the start of the struct nmiwatch_module
 */
struct nmiwatch_function {
	__u64 address;
	__u32 bytes;
	__u32 name;
};

/**
 * struct nmiwatch_module - what read() gives for each module loaded since the setup
 * @time_ns: CLOCK_MONOTONIC, before any of its code ran
 * @text: where its code starts; that for init lies elsewhere
 * @text_bytes: the size of that
 * @nr_functions: how many @functions
 * @name: ended by a NUL
 * @functions: in no order, and followed by their names
 */
struct nmiwatch_module {
	__u64 time_ns;
	__u64 text;
	__u32 text_bytes;
	__u32 nr_functions;
	char name[64];
	struct nmiwatch_function functions[];
};

#ifndef __KERNEL__

/**
 * struct nmiwatch_sample - an update, made whole
 * @context: as there
 * @flags: likewise
 * @nr_kernel: how many of @frames are the kernel's
 * @nr_user: how many follow those. All but the first are only true of code with frame pointers.
 * @pid: as in struct nmiwatch_task
 * @tid: likewise
 * @comm: likewise
 * @time_ns: CLOCK_MONOTONIC
 * @weight_ns: the time that this sample stands for
 * @counts: see nmiwatch_counts_of()
 * @frames: innermost first
 */
struct nmiwatch_sample {
	__u8 context;
	__u8 flags;
	__u8 nr_kernel;
	__u8 nr_user;
	__u32 pid;
	__u32 tid;
	char comm[16];
	__u64 time_ns;
	__u64 weight_ns;
	struct nmiwatch_counts counts;
	__u64 frames[];
};

#define NMIWATCH_MAX_SAMPLE_BYTES \
	(sizeof(struct nmiwatch_sample) + NMIWATCH_MAX_STACK * sizeof(__u64))

/* NULL if it has none. */
static inline const struct nmiwatch_counts *nmiwatch_counts_of(const struct nmiwatch_sample *sample)
{
	return sample->flags & NMIWATCH_SAMPLE_COUNTS ? &sample->counts : NULL;
}

/**
 * struct nmiwatch_reader - what one ring has told so far; all zeros at first
 * @task: the latest
 * @kernel: frames, with the outermost at the end
 * @user: likewise
 */
struct nmiwatch_reader {
	struct nmiwatch_task task;
	__u64 kernel[NMIWATCH_MAX_STACK];
	__u64 user[NMIWATCH_MAX_STACK];
};

/* The least header.size that has room for all that @update says it has. */
static inline size_t nmiwatch_update_bytes(const struct nmiwatch_update *update)
{
	return sizeof(*update) + (update->new_kernel + update->new_user) * sizeof(__u64) +
	       (update->flags & NMIWATCH_SAMPLE_TASK ? sizeof(struct nmiwatch_task) : 0) +
	       (update->flags & NMIWATCH_SAMPLE_COUNTS ? sizeof(struct nmiwatch_counts) : 0);
}

/* Give it each of a ring's updates, in their order. @sample has NMIWATCH_MAX_SAMPLE_BYTES. */
static inline void nmiwatch_read(struct nmiwatch_reader *reader,
				 const struct nmiwatch_update *update,
				 struct nmiwatch_sample *sample)
{
	const char *rest = (const char *)(update->frames + update->new_kernel + update->new_user);
	__u64 *kernel = reader->kernel + NMIWATCH_MAX_STACK - update->nr_kernel;
	__u64 *user = reader->user + NMIWATCH_MAX_STACK - update->nr_user;

	memcpy(kernel, update->frames, update->new_kernel * sizeof(__u64));
	memcpy(user, update->frames + update->new_kernel, update->new_user * sizeof(__u64));
	if (update->flags & NMIWATCH_SAMPLE_TASK) {
		memcpy(&reader->task, rest, sizeof(reader->task));
		rest += sizeof(reader->task);
	}
	if (update->flags & NMIWATCH_SAMPLE_COUNTS)
		memcpy(&sample->counts, rest, sizeof(sample->counts));

	sample->context = update->context;
	sample->flags = update->flags;
	sample->nr_kernel = update->nr_kernel;
	sample->nr_user = update->nr_user;
	sample->pid = reader->task.pid;
	sample->tid = reader->task.tid;
	memcpy(sample->comm, reader->task.comm, sizeof(sample->comm));
	sample->time_ns = update->time_ns;
	sample->weight_ns = update->weight_ns;
	memcpy(sample->frames, kernel, update->nr_kernel * sizeof(__u64));
	memcpy(sample->frames + update->nr_kernel, user, update->nr_user * sizeof(__u64));
}

#endif /* __KERNEL__ */

#endif
