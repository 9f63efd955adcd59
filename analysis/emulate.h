/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs instructions on paper: on a copy of the registers, and on memory as it is now. Nothing is
 * written to that. A value that cannot be known is carried along as such.
 */
#ifndef NW_ANALYSIS_EMULATE_H
#define NW_ANALYSIS_EMULATE_H

#include "code.h"
#include "outlook.h"

#define NW_MAX_WORDS	24
#define NW_MAX_SPILLS	8
#define NW_MAX_CLAIMS	6

/* What a value comes from. Each of the lowest NW_MAX_WORDS bits stands for one of the words. */
#define NW_FROM_CLOCK	0x01000000U
/* What differs from one lap of the loop to the next. */
#define NW_FROM_LAP	0x02000000U
/* A device, or code that was not followed. */
#define NW_FROM_OUTSIDE	0x04000000U
/* Memory at an address that is not known. */
#define NW_FROM_UNSEEN	0x08000000U
/* A test of the lowest bit alone. */
#define NW_FROM_BIT_0	0x10000000U
/* Whether a kernel thread has been told to stop. */
#define NW_FROM_STOP	0x20000000U

/* With @unknown, it is @number more than some value, of which that is the name. */
struct nw_value {
	u64 number;
	u32 unknown;
	u32 from;
};

/* What the code has put on its stack. */
struct nw_spill {
	u64 address;
	struct nw_value value;
};

/**
 * struct nw_claim - a lock that the code takes, so that its unlock is no sign of holding it now
 * @address: the lock's
 * @tentative: it is only half way through an atomic update, which may yet be an unlock
 * @dropped: it has been unlocked since
 */
struct nw_claim {
	struct nw_value address;
	bool tentative;
	bool dropped;
};

/*
 * Where one way through the code has got to. The spills are a ring. With too many claims, the count
 * is one more than there is room for, and nothing further on can be called an unlock.
 */
struct nw_paper {
	u64 pc;
	struct nw_value regs[NW_REGS];
	unsigned int nr_spills;
	unsigned int nr_claims;
	struct nw_spill spills[NW_MAX_SPILLS];
	struct nw_claim claims[NW_MAX_CLAIMS];
};

/**
 * struct nw_word - memory that the code has read
 * @address: where
 * @number: what it found
 * @size: in bytes
 * @loads: how often
 * @claimed: it did so to take a lock
 * @written: it changes it too
 */
struct nw_word {
	u64 address;
	u64 number;
	u8 size;
	u8 loads;
	bool claimed;
	bool written;
};

/**
 * struct nw_emulator - what all the ways through the code share
 * @code: where that comes from
 * @stack: the task's
 * @floor: the stack pointer at the start, below which nothing is live
 * @nr_unknowns: how many values have got a name
 * @inherited: a value with a name up to this that is put on the stack is still there
 * @call_budget: how many more instructions may be spent inside calls
 * @names_callees: it asks what every callee is, which is slow
 * @adds_words: loads go into @words; otherwise they are only counted there
 * @nr_words: how many are valid
 * @words: the first that were read
 * @cursor: a hash of the addresses that were read and differ from lap to lap
 * @gap: the least difference that a comparison of such a value has found
 * @leaf_return: of the first call of a function that has no frame and may be looping; or zero
 * @outlook: gets the writes, unless it is NULL
 * @own_code: the function is the driver's, not the kernel's that runs it
 * @notes_strays: it is, and is past its loop: so writes that cannot be followed count too
 * @write: has the function, and whether it is interrupted, for those
 * @callee: the state inside a call
 */
struct nw_emulator {
	struct nw_code *code;
	struct nw_range stack;
	u64 floor;
	u32 nr_unknowns;
	u32 inherited;
	unsigned int call_budget;
	bool names_callees;
	bool adds_words;
	unsigned int nr_words;
	struct nw_word words[NW_MAX_WORDS];
	u64 cursor;
	u64 gap;
	u64 leaf_return;
	struct nw_outlook *outlook;
	bool own_code;
	bool notes_strays;
	struct nw_write write;
	struct nw_paper callee;
};

static inline u64 nw_mix(u64 hash, u64 number)
{
	return (hash ^ hash >> 29 ^ number) * 0x9e3779b97f4a7c15ULL;
}

static inline struct nw_value nw_known(u64 number)
{
	return (struct nw_value) { number };
}

static inline struct nw_value nw_unknown(struct nw_emulator *emulator, u32 from)
{
	return (struct nw_value) { 0, ++emulator->nr_unknowns, from };
}

static inline struct nw_value nw_operand_a(const struct nw_paper *state, const struct nw_step *step)
{
	return step->a == NW_REG_NONE ? nw_known(0) : state->regs[step->a];
}

static inline struct nw_value nw_operand_b(const struct nw_paper *state, const struct nw_step *step)
{
	return step->b == NW_REG_NONE ? nw_known(step->constant) : state->regs[step->b];
}

/* Makes the registers unknown, but for those that have a bit in @keep. */
void nw_forget(struct nw_emulator *emulator, struct nw_paper *state, u32 keep);

/* @value has turned out to be @number. So all that was computed from it is known now. */
void nw_learn(struct nw_paper *state, struct nw_value value, u64 number);

/* All but the transfer of control. */
void nw_execute(struct nw_emulator *emulator, struct nw_paper *state, const struct nw_insn *insn);

struct nw_value nw_load(struct nw_emulator *emulator, struct nw_paper *state,
			struct nw_value address, unsigned int size);
void nw_store(struct nw_emulator *emulator, struct nw_paper *state, struct nw_value address,
	      unsigned int size, struct nw_value value, bool atomic);

void nw_claim(struct nw_emulator *emulator, struct nw_paper *state, struct nw_value address,
	      bool tentative);

/* The code changes a word. That goes into the outlook, unless it has taken it as a lock first. */
void nw_change(struct nw_emulator *emulator, struct nw_paper *state, struct nw_value address,
	       unsigned int size, enum nw_write_kind kind, bool atomic);
void nw_add_write(struct nw_emulator *emulator, struct nw_value address, unsigned int size,
		  enum nw_write_kind kind);

#endif
