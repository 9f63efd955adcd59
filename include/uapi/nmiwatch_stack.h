/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Copies of user stacks, for a reader that unwinds them itself. See Documentation/device.rst.
 *
 * The module and the reader each keep a mirror for a ring: an array of words, all zeros at first.
 * NMIWATCH_STACK_WORDS of them hold stacks, in a circle. The registers follow those, in DWARF's
 * order, and then a dictionary of recent words. The ring tells only of the words that change.
 */
#ifndef _UAPI_NMIWATCH_STACK_H
#define _UAPI_NMIWATCH_STACK_H

#include "nmiwatch.h"

#define NMIWATCH_STACK_WORDS	8192
#define NMIWATCH_GROUP_WORDS	32
#define NMIWATCH_DICTIONARY	(NMIWATCH_STACK_WORDS + NMIWATCH_GROUP_WORDS)
#define NMIWATCH_ENTRY_BITS	11
#define NMIWATCH_MIRROR_WORDS	(NMIWATCH_DICTIONARY + (1 << NMIWATCH_ENTRY_BITS))

/* Where in the dictionary @word goes. */
static inline unsigned int nmiwatch_entry_of(__u64 word)
{
	return word * 0x61c8864680b583ebULL >> (64 - NMIWATCH_ENTRY_BITS);
}

#define NMIWATCH_CODE_ENTRY	0x8000

/* A stack is read in pieces that end at multiples of this. */
#define NMIWATCH_PIECE_BYTES	4096

/**
 * struct nmiwatch_group - changes to the mirror
 * @first: an index, which is a multiple of NMIWATCH_GROUP_WORDS
 * @changed: 32 bits, the lower half first. Bit n is set if the word at @first + n has changed.
 * @codes: for each such word, from the lowest. Either NMIWATCH_CODE_ENTRY plus the entry of the
 *	dictionary that has it; or four codes with its bits, the highest first, and then it goes
 *	into the dictionary. A word whose top byte is not zero is no address, and is given as zero.
 */
struct nmiwatch_group {
	__u16 first;
	__u16 changed[2];
	__u16 codes[];
};

/**
 * struct nmiwatch_words - a record that is followed by groups
 * @header: of type NMIWATCH_RECORD_WORDS
 * @bytes: of those
 */
struct nmiwatch_words {
	struct nmiwatch_record header;
	__u32 bytes;
};

/* The copy begins at the frame record that gave the sample's last frame, and has no registers. */
#define NMIWATCH_STACK_REST	0x1
/* The stack may go on, but the mirror has no more room. */
#define NMIWATCH_STACK_CUT	0x2
/* The record before was of a signal's own stack. This is of the one that the signal interrupted. */
#define NMIWATCH_STACK_OUTER	0x4

/**
 * struct nmiwatch_stack - what the mirror now holds of the stack of the sample that follows
 * @header: of type NMIWATCH_RECORD_STACK
 * @flags: NMIWATCH_STACK_* bits
 * @program: changes when the process executes another
 * @start: the lowest address
 * @bytes: how many from there
 * @holes: bit n is set if the nth piece was not in memory, counted from the one that has @start
 * @first: the index of the word at @start
 * @reserved: zero
 */
struct nmiwatch_stack {
	struct nmiwatch_record header;
	__u16 flags;
	__u16 program;
	__u64 start;
	__u32 bytes;
	__u32 holes;
	__u32 first;
	__u32 reserved;
};

#define NMIWATCH_COPY_ALL	0xffff

/**
 * struct nmiwatch_copy_limit - says that frame pointers serve a process
 * @pid: as in struct nmiwatch_task
 * @program: as in struct nmiwatch_stack. The limit does not hold for another.
 * @words: copy only this many, as NMIWATCH_STACK_REST, or nothing at all if it is zero.
 *	NMIWATCH_COPY_ALL lifts the limit.
 *
 * The module keeps only so many limits, so a later one can lift an earlier.
 */
struct nmiwatch_copy_limit {
	__u32 pid;
	__u16 program;
	__u16 words;
};

#define NMIWATCH_IOC_LIMIT_COPY	_IOW('N', 0xc3, struct nmiwatch_copy_limit)

#endif
