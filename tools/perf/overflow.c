// SPDX-License-Identifier: GPL-2.0
/*
 * Asks perf for the fields of a sample, and parses them.
 *
 * perf's call chains skip the caller of a function that has no frame. So the link register,
 * or on x86 the top of the user stack, is asked for too, and goes where the module puts it.
 */
#include <asm/perf_regs.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "lib/alloc.h"
#include "overflow.h"

/* Not PERF_SAMPLE_PERIOD, with which a software event samples every time. */
#define FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | \
		PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

/* perf writes all of a copy for each sample, so it is smaller than the module's. */
#define COPY_BYTES (16 << 10)

struct overflow {
	struct perf_event_header header;
	int32_t pid, tid;
	uint64_t time_ns;
	struct event_count reading;
	uint64_t count, chain[];
};

/**
 * struct extras - what follows the chain
 * @registers: the user's that were asked for, or NULL if there are none
 * @is_64_bit: they are such code's
 * @stack: the top of the user's
 * @stack_bytes: how much of that could be read
 * @kernel_link: zero where there is none
 * @user_link: likewise
 */
struct extras {
	const uint64_t *registers;
	bool is_64_bit;
	const uint64_t *stack;
	uint64_t stack_bytes, kernel_link, user_link;
};

/* A copy, with what it points to. */
struct held_copy {
	struct stack_copy copy;
	uint64_t registers[NMIWATCH_GROUP_WORDS], words[];
};

#ifdef __aarch64__
#define ADDRESS_MASK	((1ULL << 48) - 1)
#define ALL_REGISTERS	0xffffffffULL
#define DWARF_SP	PERF_REG_ARM64_SP

static int dwarf_number(int nth)
{
	return nth;
}

static void ask_for_links(struct perf_event_attr *attr)
{
	attr->sample_type |= PERF_SAMPLE_REGS_INTR;
	attr->sample_regs_user = 1ULL << PERF_REG_ARM64_LR;
	attr->sample_regs_intr = 1ULL << PERF_REG_ARM64_LR;
}

/* Each may have been signed in its upper bits, but for bit 55, which tells whose it is. */
static void find_links(struct extras *extras, bool copies, const uint64_t *intr)
{
	if (intr[0] && intr[1] >> 55 & 1)
		extras->kernel_link = intr[1] | ~ADDRESS_MASK;
	if (extras->registers)
		extras->user_link = extras->registers[copies ? PERF_REG_ARM64_LR : 0] &
				    ADDRESS_MASK;
}
#else
#define ALL_REGISTERS	0xff00ffULL
#define DWARF_SP	PERF_REG_X86_SP

/* perf's order begins AX, BX, CX, DX, and DWARF's AX, DX, CX, BX. */
static int dwarf_number(int nth)
{
	return nth == 1 || nth == 3 ? 4 - nth : nth;
}

static void ask_for_links(struct perf_event_attr *attr)
{
	attr->sample_regs_user = 1ULL << PERF_REG_X86_SP;
	attr->sample_stack_user = sizeof(uint64_t);
}

static void find_links(struct extras *extras, bool copies, const uint64_t *intr)
{
	if (extras->stack_bytes >= sizeof(*extras->stack))
		extras->user_link = *extras->stack;
}
#endif

void overflow_set_attr(struct perf_event_attr *attr, bool copies)
{
	attr->sample_type = FIELDS;
	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			    PERF_FORMAT_LOST;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	ask_for_links(attr);
	if (copies) {
		attr->sample_regs_user = ALL_REGISTERS;
		attr->sample_stack_user = COPY_BYTES;
	}
}

static struct extras parse_extras(const struct overflow *overflow, bool copies)
{
	const uint64_t *at = overflow->chain + overflow->count;
	struct extras extras = { .is_64_bit = *at == PERF_SAMPLE_REGS_ABI_64 };
	uint64_t room;

	if (*at++ != PERF_SAMPLE_REGS_ABI_NONE) {
		extras.registers = at;
		at += copies ? __builtin_popcountll(ALL_REGISTERS) : 1;
	}
	/* The stack comes as its size and, unless that is zero, its bytes and how many are good. */
	room = *at++;
	if (room) {
		extras.stack = at;
		at += room / sizeof(*at);
		extras.stack_bytes = *at++;
	}
	find_links(&extras, copies, at);
	return extras;
}

static struct stack_copy *copy_of(const struct extras *extras)
{
	size_t bytes = extras->stack_bytes & -sizeof(uint64_t);
	struct held_copy *held = xcalloc(1, sizeof(*held) + bytes);

	for (int i = 0; i < __builtin_popcountll(ALL_REGISTERS); i++)
		held->registers[dwarf_number(i)] = extras->registers[i];
	/* perf also stops at a page that was never touched, so the stack may always go on. */
	held->copy.parts[0] = (struct nmiwatch_stack) {
		.flags = NMIWATCH_STACK_CUT, .start = held->registers[DWARF_SP], .bytes = bytes
	};
	held->copy.words = memcpy(held->words, extras->stack, bytes);
	held->copy.registers = held->registers;
	return &held->copy;
}

/* A child that parses a user's file inherits the heap, and can be made to read stray bytes. */
void overflow_free_copy(struct stack_copy *copy)
{
	if (copy)
		explicit_bzero(copy, sizeof(struct held_copy) + copy->parts->bytes);
	free(copy);
}

/* @side is the sample's nr_kernel or nr_user. */
static void push(struct nmiwatch_sample *sample, __u8 *side, uint64_t kind, uint64_t address)
{
	unsigned int depth = sample->nr_kernel + sample->nr_user;

	if (depth == NMIWATCH_MAX_STACK) {
		sample->flags |= NMIWATCH_SAMPLE_TRUNCATED;
		return;
	}
	sample->frames[depth] = kind << 56 | nmiwatch_user_frame_address(address);
	++*side;
}

static bool is_user_address(uint64_t address)
{
	return address && !(address >> 56);
}

static void add_frames(struct nmiwatch_sample *sample, const struct overflow *overflow,
		       const struct extras *extras)
{
	const uint64_t *end = overflow->chain + overflow->count;
	uint64_t side = 0;

	for (const uint64_t *at = overflow->chain; at < end; at++) {
		bool kernel = side == PERF_CONTEXT_KERNEL;
		__u8 *count = kernel ? &sample->nr_kernel : &sample->nr_user;
		uint64_t link = kernel ? extras->kernel_link : extras->user_link;

		if (!sample->nr_user && *at >= PERF_CONTEXT_MAX) {
			side = *at;
		} else if (!kernel && (side != PERF_CONTEXT_USER || !is_user_address(*at))) {
			break;
		} else if (*count) {
			push(sample, count, NMIWATCH_FRAME_RETURN, *at);
		} else {
			push(sample, count, NMIWATCH_FRAME_PC, *at);
			if (!kernel && !extras->is_64_bit)
				break;
			if (kernel ? link && (at + 1 == end || link != at[1]) :
				     is_user_address(link))
				push(sample, count, NMIWATCH_FRAME_LINK, link);
		}
	}
}

/* perf does not say whether the kernel was in an interrupt. */
static enum nmiwatch_context context_of(const struct overflow *overflow)
{
	switch (overflow->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_USER:
		return NMIWATCH_CONTEXT_USER;
	case PERF_RECORD_MISC_GUEST_KERNEL:
	case PERF_RECORD_MISC_GUEST_USER:
		return NMIWATCH_CONTEXT_GUEST;
	default:
		return NMIWATCH_CONTEXT_TASK;
	}
}

struct nmiwatch_sample *overflow_parse(const uint64_t *record, struct event_count *reading,
				       struct stack_copy **copy)
{
	const struct overflow *overflow = (const void *)record;
	struct extras extras = parse_extras(overflow, copy);
	/* The chain's two marks leave room for the two links. */
	struct nmiwatch_sample *sample = xcalloc(1, sizeof(*sample) +
						    overflow->count * sizeof(*sample->frames));

	*reading = overflow->reading;
	sample->context = context_of(overflow);
	sample->time_ns = overflow->time_ns;
	/* A task has no ids for the last of its exit. */
	sample->pid = overflow->pid < 0 ? 0 : overflow->pid;
	sample->tid = overflow->tid;
	add_frames(sample, overflow, &extras);
	if (copy)
		*copy = extras.registers && extras.is_64_bit && extras.stack ?
			copy_of(&extras) : NULL;
	return sample;
}
