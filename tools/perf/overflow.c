// SPDX-License-Identifier: GPL-2.0
/*
 * Asks perf for the fields of a sample, and parses them.
 *
 * perf's call chains skip the caller of a function that has no frame. So the link register,
 * or on x86 the top of the user stack, is asked for too, and goes where the module puts it.
 */
#include <asm/perf_regs.h>
#include <string.h>
#include <time.h>

#include "lib/alloc.h"
#include "overflow.h"

/* Not PERF_SAMPLE_PERIOD, with which a software event samples every time. */
#define FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | \
		PERF_SAMPLE_REGS_USER)

struct overflow {
	struct perf_event_header header;
	int32_t pid, tid;
	uint64_t time_ns;
	struct event_count reading;
	uint64_t count, chain[];
};

/* Zero where there is none. */
struct links {
	uint64_t kernel, user;
};

#ifdef __aarch64__
#define ADDRESS_MASK ((1ULL << 48) - 1)

static void ask_for_links(struct perf_event_attr *attr)
{
	attr->sample_type |= PERF_SAMPLE_REGS_INTR;
	attr->sample_regs_user = 1ULL << PERF_REG_ARM64_LR;
	attr->sample_regs_intr = 1ULL << PERF_REG_ARM64_LR;
}

/* Each may have been signed in its upper bits, but for bit 55, which tells whose it is. */
static struct links parse_links(const uint64_t *after_user_abi, bool has_user)
{
	const uint64_t *intr = after_user_abi + has_user;

	return (struct links) {
		.kernel = intr[0] && intr[1] >> 55 & 1 ? intr[1] | ~ADDRESS_MASK : 0,
		.user = has_user ? *after_user_abi & ADDRESS_MASK : 0,
	};
}
#else
static void ask_for_links(struct perf_event_attr *attr)
{
	attr->sample_type |= PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = 1ULL << PERF_REG_X86_SP;
	attr->sample_stack_user = sizeof(uint64_t);
}

/* The stack comes as its size, its bytes, and how many of those could be read. */
static struct links parse_links(const uint64_t *after_user_abi, bool has_user)
{
	const uint64_t *stack = after_user_abi + has_user;

	return (struct links) { .user = stack[0] && stack[2] == stack[0] ? stack[1] : 0 };
}
#endif

void overflow_set_attr(struct perf_event_attr *attr)
{
	attr->sample_type = FIELDS;
	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			    PERF_FORMAT_LOST;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	ask_for_links(attr);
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

static void add_frames(struct nmiwatch_sample *sample, const struct overflow *overflow)
{
	const uint64_t *end = overflow->chain + overflow->count;
	struct links links = parse_links(end + 1, *end != PERF_SAMPLE_REGS_ABI_NONE);
	uint64_t side = 0;

	for (const uint64_t *at = overflow->chain; at < end; at++) {
		bool kernel = side == PERF_CONTEXT_KERNEL;
		__u8 *count = kernel ? &sample->nr_kernel : &sample->nr_user;

		if (!sample->nr_user && *at >= PERF_CONTEXT_MAX) {
			side = *at;
		} else if (!kernel && (side != PERF_CONTEXT_USER || !is_user_address(*at))) {
			break;
		} else if (*count) {
			push(sample, count, NMIWATCH_FRAME_RETURN, *at);
		} else {
			push(sample, count, NMIWATCH_FRAME_PC, *at);
			if (!kernel && *end != PERF_SAMPLE_REGS_ABI_64)
				break;
			if (kernel ? links.kernel && (at + 1 == end || links.kernel != at[1]) :
				     is_user_address(links.user))
				push(sample, count, NMIWATCH_FRAME_LINK,
				     kernel ? links.kernel : links.user);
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

struct nmiwatch_sample *overflow_parse(const uint64_t *record, struct event_count *reading)
{
	const struct overflow *overflow = (const void *)record;
	/* The chain's two marks leave room for the two links. */
	struct nmiwatch_sample *sample = xcalloc(1, sizeof(*sample) +
						    overflow->count * sizeof(*sample->frames));

	*reading = overflow->reading;
	sample->context = context_of(overflow);
	sample->time_ns = overflow->time_ns;
	/* A task has no ids for the last of its exit. */
	sample->pid = overflow->pid < 0 ? 0 : overflow->pid;
	sample->tid = overflow->tid;
	add_frames(sample, overflow);
	return sample;
}
