/* SPDX-License-Identifier: GPL-2.0 */
/* What a program's call frame information says of one instruction: where its caller's state is. */
#ifndef SYMBOLS_CFI_H
#define SYMBOLS_CFI_H

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

/* DWARF's numbers for this machine's registers. REG_PC is ours, for the caller's address. */
#ifdef __aarch64__
#define CFI_MACHINE		EM_AARCH64
#define HAS_LINK_REGISTER	true
/* Those that a function gives back as it found them. */
#define CALLEE_SAVED		0x3ff80000ULL
enum { REG_FP = 29, REG_LINK = 30, REG_SP = 31, REG_PC, NR_REGS };
#else
#define CFI_MACHINE		EM_X86_64
#define HAS_LINK_REGISTER	false
#define CALLEE_SAVED		0xf048ULL
enum { REG_FP = 6, REG_SP = 7, REG_PC = 16, REG_LINK = REG_PC, NR_REGS };
#endif

/* What the frame pointer is good for. */
enum framing {
	FRAMING_UNKNOWN,	/* nothing is said, as for a JIT's code or Go's */
	FRAMING_OWN,		/* it points to this function's frame record */
	FRAMING_LINK,		/* it is untouched, and the link holds the caller */
	FRAMING_INHERITED,	/* it is untouched, but the caller is out of its reach */
	FRAMING_NONE,		/* it holds something else */
	FRAMING_FIRST,		/* this is where a thread begins: there is no caller */
};

/**
 * struct location - how to find a value
 * @reg: which of the caller's registers gets it
 * @kind: see below. The CFA is an address in the frame, from which the others count.
 * @base: a register of the callee
 * @nr_ops: how many @ops
 * @offset: in bytes
 * @ops: an expression of DWARF's, which lasts as long as the Dwarf_CFI
 */
struct location {
	uint8_t reg;
	enum __attribute__((packed)) {
		AT_CFA,		/* in memory, at the CFA plus @offset */
		IS_CFA,		/* the CFA plus @offset */
		IS_REGISTER,	/* @base plus @offset */
		BY_EXPRESSION,
		IS_LOST,
	} kind;
	uint8_t base, nr_ops;
	union {
		int64_t offset;
		const Dwarf_Op *ops;
	};
};

/**
 * struct rule - from a function's registers to its caller's
 * @framing: never FRAMING_UNKNOWN
 * @is_signal: the caller was interrupted by a signal, and made no call
 * @is_plain: all of @saved are AT_CFA
 * @count: how many @saved
 * @record_offset: of the frame record from the CFA, on arm64 with FRAMING_OWN; otherwise zero
 * @cfa: how to find the CFA
 * @saved: REG_PC, and the others that have changed. Unless it is here, REG_SP is the CFA.
 */
struct rule {
	enum framing framing;
	bool is_signal, is_plain;
	uint8_t count;
	int32_t record_offset;
	struct location cfa;
	struct location saved[];
};

/* For the caller to free. NULL if nothing is said of @address. */
struct rule *cfi_rule(Dwarf_CFI *cfi, uint64_t address);

#endif
