/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the code of a stuck CPU or task says of it: which words it waits for, and which it will
 * write once it gets on. Where one's word is another's write, the first waits for the second.
 */
#ifndef NW_ANALYSIS_OUTLOOK_H
#define NW_ANALYSIS_OUTLOOK_H

#include "types.h"

#define NW_MAX_POLLS	3
#define NW_MAX_WRITES	24

enum nw_poll_kind {
	NW_POLL_WORD,
	/* It is odd, and is read again afterwards, as a seqcount's reader does. */
	NW_POLL_SEQUENCE,
	/* It is not zero, and the code tries to take it with an atomic instruction. */
	NW_POLL_LOCK,
};

/* A word in RAM that keeps a loop going. The strongest kind comes first, and an address ends it. */
struct nw_poll {
	u64 address;
	u8 size;
	u8 kind;
};

enum nw_write_kind {
	/* It passes the address to a function of its own, which could not be followed. */
	NW_WRITE_PASSED,
	NW_WRITE_CHANGE,
	/* It makes the word smaller, as the inline unlock of a bit or a reader does. */
	NW_WRITE_LOWER,
	/* It calls an unlock function, or stores a zero byte, as an inline one does. */
	NW_WRITE_UNLOCK,
	/* It is not ahead. The code took this lock on its way in, and has no way out. */
	NW_WRITE_TAKEN,
};

/**
 * struct nw_write - a word that the code will change, and has not first to wait for
 * @address: where, or only the offset in an object that is not known
 * @function: the one on the stack that will do it, itself or by a call
 * @size: in bytes; zero if it is only passed
 * @kind: an enum nw_write_kind
 * @is_offset: says which @address is
 * @interrupted: @function is under an interrupt
 */
struct nw_write {
	u64 address;
	u64 function;
	u8 size;
	u8 kind;
	bool is_offset;
	bool interrupted;
};

/**
 * struct nw_outlook - what a CPU or task waits for, and what it is yet to do
 * @whole: every function on its stack was followed to its return
 * @endless: its loop has no way out, so the compiler has dropped whatever came after
 * @lock_is_guess: @lock is only the next that it unlocks
 * @lock: the lock whose slow path it is in; zero if none, or not known
 * @call: the word that it polls for the answer to a cross-CPU call, likewise
 * @argument: the first of the call in which it waits for a callback, likewise
 * @polls: what its loop waits for
 * @nr_writes: how many of @writes are valid
 * @writes: the nearest first
 */
struct nw_outlook {
	bool whole;
	bool endless;
	bool lock_is_guess;
	u64 lock;
	u64 call;
	u64 argument;
	struct nw_poll polls[NW_MAX_POLLS];
	unsigned int nr_writes;
	struct nw_write writes[NW_MAX_WRITES];
};

static inline bool nw_overlap(u64 a, u64 a_size, u64 b, u64 b_size)
{
	return a - b < b_size || b - a < a_size;
}

/* Whether @write is known to change the word at @address. */
static inline bool nw_hits(const struct nw_write *write, u64 address, unsigned int size)
{
	return !write->is_offset && write->size &&
	       nw_overlap(write->address, write->size, address, size);
}

#endif
