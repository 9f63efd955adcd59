/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the flight recorder keeps in memory. The module writes it, and the command of a later boot
 * reads it, which may be of a later release. So no layout changes without a new version.
 *
 * The memory has four banks of one size, each for one boot. A bank is made of records. A reset can
 * come at any store, so each record is sealed by itself, and is worth nothing without its seal. All
 * are sealed when the bank is begun: one that fails its check has been torn, or has decayed.
 *
 * Times are nanoseconds of that boot's CLOCK_MONOTONIC. An epoch is what the wall clock is ahead.
 */
#ifndef NW_FLIGHT_FORMAT_H
#define NW_FLIGHT_FORMAT_H

#include <linux/types.h>

#define NW_FLIGHT_MAGIC		0x746867696c66776eULL	/* "nwflight" */
#define NW_FLIGHT_VERSION	1

#define NW_FLIGHT_BANKS		4
#define NW_FLIGHT_ALIGN		4096
#define NW_FLIGHT_MODULES	384
#define NW_FLIGHT_VERDICTS	8
#define NW_FLIGHT_FRAMES	25

/* While a CPU is stuck, the incidents in progress are recorded again within this time. */
#define NW_FLIGHT_FRESH_NS	3000000000ULL

/* @bytes includes the seal, and is a multiple of 8. A record with no more than that is empty. */
struct nw_flight_seal {
	__u32 check;
	__u32 bytes;
};

/* What the module found in the memory when it began a bank. */
enum nw_flight_found {
	NW_FOUND_RECORD,	/* that of the latest boot which kept one */
	NW_FOUND_NOTHING,
	NW_FOUND_GARBAGE,
	NW_FOUND_MOVED,		/* a record that was written for another range */
	NW_FOUND_OLDER,		/* records, but the header of the latest is gone */
};

/**
 * struct nw_flight_header - written once. Up to @boot_id it is the same in every version, as is
 *	the struct nw_flight_fate that follows it.
 * @seal: made with an id of zero
 * @magic: NW_FLIGHT_MAGIC
 * @version: NW_FLIGHT_VERSION
 * @bank_bytes: the size of each bank
 * @address: of this one, physical
 * @id: goes into all other seals, so that no other boot's record passes for one of this bank
 * @sequence: rises with each bank that is begun; never zero
 * @boot_id: the kernel's, as text; or empty
 * @previous: with NW_FOUND_RECORD, that record's id
 * @epoch_ns: at the start
 * @found: an enum nw_flight_found
 * @lost: whether a record that was not saved had to make room for this one
 * @nr_cpus: how many there can be
 * @nr_samples: for each
 * @release: the kernel's
 * @unused: zeros
 */
struct nw_flight_header {
	struct nw_flight_seal seal;
	__u64 magic;
	__u32 version;
	__u32 bank_bytes;
	__u64 address;
	__u64 id;
	__u64 sequence;
	char boot_id[40];
	__u64 previous;
	__u64 epoch_ns;
	__u32 found;
	__u32 lost;
	__u32 nr_cpus;
	__u32 nr_samples;
	char release[72];
	__u8 unused[64];
};

/* Later boots write this: the sequences of the one that followed, and of the one that saved it. */
struct nw_flight_fate {
	struct nw_flight_seal seal;
	__u64 followed_by;
	__u64 saved_by;
};

enum nw_flight_phase {
	NW_PHASE_RUNNING,
	NW_PHASE_SUSPENDING,	/* from the start of a suspend or hibernation, until it is over */
	NW_PHASE_STOPPING,	/* a reboot, halt or kexec has begun */
	NW_PHASE_STOPPED,	/* and has got past the devices */
	NW_PHASE_EMERGENCY,	/* the kernel has reset the machine at once */
	NW_PHASE_PANIC,
	NW_PHASE_UNLOADED,
	NW_PHASE_RESUMING,	/* it is about to make way for a kernel that has hibernated */
	NW_PHASES
};

/* The latest phase, and for a panic its reason. */
struct nw_flight_ending {
	struct nw_flight_seal seal;
	__u64 time_ns;
	__u64 epoch_ns;
	__u64 phase;
	char reason[192];
};

/**
 * struct nw_flight_module - where a module's code was. The first stands for the kernel proper.
 * @seal: as always
 * @start: its first byte; for the kernel, that of schedule()
 * @bytes: how many; zero for the kernel
 * @build: the sum of nw_flight_function_hash() over its functions; for the kernel, another hash
 * @came_ns: when it was loaded; zero if that was before the record began
 * @went_ns: when it was unloaded, or all ones
 * @name: its name
 */
struct nw_flight_module {
	struct nw_flight_seal seal;
	__u64 start;
	__u64 bytes;
	__u64 build;
	__u64 came_ns;
	__u64 went_ns;
	char name[56];
};

/* Text follows, up to a NUL. The lengths of the incidents in it are as of @time_ns. */
struct nw_flight_text {
	struct nw_flight_seal seal;
	__u64 time_ns;
};

/* The incidents in progress, as /proc/nmiwatch/incidents would have them. Two take turns. */
struct nw_flight_ongoing {
	struct nw_flight_text head;
	char text[24560];
};

/* One incident of that file. @end is empty until it is over. */
struct nw_flight_verdict {
	struct nw_flight_text head;
	char text[6112];
	struct nw_flight_end {
		struct nw_flight_seal seal;
		__u64 length_ns;
	} end;
};

/* The kernel's last messages, at an oops or a panic. */
struct nw_flight_log {
	struct nw_flight_text head;
	char text[16368];
};

enum nw_flight_state {
	NW_CPU_OFF,	/* offline, or not watched */
	NW_CPU_WELL,
	NW_CPU_LOOP,	/* the rest are incidents */
	NW_CPU_HOG,
	NW_CPU_STORM,
	NW_CPU_STALL,
	NW_CPU_STATES
};

#define NW_FLIGHT_MASKED	0x01	/* interrupts were off */
#define NW_FLIGHT_CUT		0x02	/* there were more frames */
#define NW_FLIGHT_NO_STACK	0x04	/* it only has a change of state, and no task or context */
#define NW_FLIGHT_BACKSTOP	0x08	/* the CPU would have got NMIs with all others stuck */
#define NW_FLIGHT_KDUMP		0x10	/* a panic would have gone to kdump, and left no ending */

/**
 * struct nw_flight_sample - a CPU's sign of life
 * @seal: ends with the last frame
 * @time_ns: when
 * @epoch_ns: as it was a few samples ago at most
 * @stuck_ms: how long its incident had lasted
 * @due_ms: a CPU that is well has another sample within this time
 * @tid: its task
 * @state: an enum nw_flight_state
 * @context: an enum nmiwatch_context
 * @flags: NW_FLIGHT_*
 * @nr_frames: how many
 * @comm: the task's name, in any bytes
 * @frames: the kernel's, innermost first, as in the device's ABI
 */
struct nw_flight_sample {
	struct nw_flight_seal seal;
	__u64 time_ns;
	__u64 epoch_ns;
	__u32 stuck_ms;
	__u32 due_ms;
	__u32 tid;
	__u8 state;
	__u8 context;
	__u8 flags;
	__u8 nr_frames;
	char comm[16];
	__u64 frames[NW_FLIGHT_FRAMES];
};

/* The samples of CPU 0 come first. Each CPU's are a ring, whose order only the times tell. */
struct nw_flight_bank {
	struct nw_flight_header header;
	struct nw_flight_fate fate;
	struct nw_flight_ending ending;
	struct nw_flight_module modules[NW_FLIGHT_MODULES];
	struct nw_flight_ongoing ongoing[2];
	struct nw_flight_verdict verdicts[NW_FLIGHT_VERDICTS];
	struct nw_flight_log log;
	__u64 unused;	/* so that no two samples share a cache line */
	struct nw_flight_sample samples[];
};

static inline __u64 nw_flight_mix(__u64 hash, __u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

/* The kernel's CRCs may use vector registers, which an NMI must not. @offset is in the bank. */
static inline __u32 nw_flight_check(const void *record, __u32 bytes, __u64 id, __u64 offset)
{
	const __u64 __attribute__((may_alias)) *word = record, *end = word + bytes / 8;
	__u64 hash = nw_flight_mix(id, offset << 32 | bytes);

	while (++word < end)
		hash = nw_flight_mix(hash, *word);
	return hash;
}

/* Whether the record at @offset, which has @room bytes, is as it was sealed. */
static inline int nw_flight_is_whole(const void *record, __u64 room, __u64 id, __u64 offset)
{
	const struct nw_flight_seal *seal = record;

	return seal->bytes >= sizeof(*seal) && seal->bytes <= room && seal->bytes % 8 == 0 &&
	       seal->check == nw_flight_check(record, seal->bytes, id, offset);
}

static inline int nw_flight_is_header(const struct nw_flight_header *header)
{
	return header->magic == NW_FLIGHT_MAGIC && header->seal.bytes == sizeof(*header) &&
	       nw_flight_is_whole(header, sizeof(*header), 0, 0);
}

static inline __u64 nw_flight_text_hash(__u64 hash, const char *text)
{
	while (*text)
		hash = nw_flight_mix(hash, (unsigned char)*text++);
	return hash;
}

/* Two builds with the same sum of these give the same name to each address. */
static inline __u64 nw_flight_function_hash(const char *name, __u64 offset, __u64 bytes)
{
	return nw_flight_text_hash(nw_flight_mix(offset, bytes << 32), name);
}

#endif
