// SPDX-License-Identifier: GPL-2.0
/* Loads a small static program, and runs the steps that a decoder makes of its instructions. */
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "stepper.h"

u64 registers[NW_REGS + 1];

static union { Elf64_Ehdr header; u8 bytes[1 << 18]; } elf;

static u64 cut(u64 value, unsigned int size)
{
	return value & ~0ULL >> (64 - 8 * size);
}

static s64 with_sign(u64 value, unsigned int size)
{
	return (s64)(value << (64 - 8 * size)) >> (64 - 8 * size);
}

static u64 flags_of(u64 a, u64 b, unsigned int size)
{
	bool negative = with_sign(a - b, size) < 0, less = with_sign(a, size) < with_sign(b, size);

	return (a == b) * NW_FLAG_ZERO | negative * NW_FLAG_NEGATIVE | (a < b) * NW_FLAG_BELOW |
	       (negative != less) * NW_FLAG_OVERFLOW;
}

static bool meets(u64 flags, enum nw_condition condition)
{
	bool zero = flags & NW_FLAG_ZERO, negative = flags & NW_FLAG_NEGATIVE;
	bool below = flags & NW_FLAG_BELOW, overflow = flags & NW_FLAG_OVERFLOW;
	bool less = negative != overflow;
	bool met[] = { zero, below, below || zero, less, less || zero, negative, overflow };

	return met[condition / 2] ^ (condition & 1);
}

u64 random64(void)
{
	return (u64)random() << 42 ^ (u64)random() << 21 ^ random();
}

void *memory_at(u64 address)
{
	if (address < MEMORY_START || address > MEMORY_END - 8)
		abort();
	return (void *)address;
}

static u64 result_of(const struct nw_step *step, u64 a, u64 b)
{
	unsigned int bits = b % (8 * step->size);

	switch (step->op) {
	case NW_OP_MOVE:
		return b;
	case NW_OP_ADD:
		return a + b;
	case NW_OP_SUBTRACT:
		return a - b;
	case NW_OP_MULTIPLY:
		return a * b;
	case NW_OP_AND:
		return a & b;
	case NW_OP_OR:
		return a | b;
	case NW_OP_XOR:
		return a ^ b;
	case NW_OP_SHIFT_LEFT:
		return a << bits;
	case NW_OP_SHIFT_RIGHT:
		return a >> bits;
	case NW_OP_SHIFT_SIGNED:
		return with_sign(a, step->size) >> bits;
	case NW_OP_EXTEND:
		return with_sign(a, b);
	case NW_OP_COMPARE:
		return flags_of(a, b, step->size);
	case NW_OP_CONDITION:
		return meets(a, b);
	case NW_OP_MOVE_IF:
		return a ? b : registers[step->to];
	case NW_OP_LOAD:
		memcpy(&a, memory_at(registers[step->a] + step->constant), step->size);
		return a;
	}
	return random64();
}

void link_to(const struct nw_isa *isa, u64 address)
{
	if (isa->link != NW_REG_NONE) {
		registers[isa->link] = address;
	} else {
		registers[isa->sp] -= 8;
		memcpy(memory_at(registers[isa->sp]), &address, 8);
	}
}

u64 run_one(const struct nw_isa *isa, u64 address)
{
	const struct nw_step *step;
	u64 *regs = registers;
	struct nw_insn insn;

	isa->decode(&insn, memory_at(address), address);
	address += insn.length;
	for (step = insn.steps; step < insn.steps + insn.nr_steps; step++) {
		u64 a = cut(regs[step->a], step->size);
		u64 b = cut(step->b == NW_REG_NONE ? step->constant : regs[step->b], step->size);

		if (step->op == NW_OP_TRAP)
			abort();
		if (step->op == NW_OP_CALL)
			link_to(isa, address);
		if (step->op == NW_OP_STORE)
			memcpy(memory_at(regs[step->a] + step->constant), regs + step->b,
			       step->size);
		else if (step->op < NW_OP_STORE)
			regs[step->to] = cut(result_of(step, a, b), step->size);
		else if (step->op != NW_OP_BRANCH || a)
			address = b;
	}
	return address;
}

u64 load(const char *path)
{
	FILE *file = fopen(path, "r");
	const Elf64_Phdr *part;

	if (!file || !fread(&elf, 1, sizeof(elf), file) || fclose(file))
		abort();
	if (mmap((void *)MEMORY_START, MEMORY_END - MEMORY_START,
		 PROT_READ | PROT_WRITE | PROT_EXEC, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS,
		 -1, 0) == MAP_FAILED)
		abort();
	part = (void *)elf.bytes + elf.header.e_phoff;
	for (int i = 0; i < elf.header.e_phnum; i++, part++)
		if (part->p_type == PT_LOAD)
			memcpy(memory_at(part->p_vaddr), elf.bytes + part->p_offset,
			       part->p_filesz);
	return elf.header.e_entry;
}

const char *symbol_number(unsigned int number, struct nw_range *range)
{
	const Elf64_Shdr *sections = (void *)elf.bytes + elf.header.e_shoff, *table = sections;
	const Elf64_Sym *symbol;

	while (table->sh_type != SHT_SYMTAB)
		table++;
	if (number >= table->sh_size / sizeof(*symbol))
		return NULL;
	symbol = (Elf64_Sym *)(elf.bytes + table->sh_offset) + number;
	*range = (struct nw_range) { symbol->st_value, symbol->st_size };
	return (char *)elf.bytes + sections[table->sh_link].sh_offset + symbol->st_name;
}
