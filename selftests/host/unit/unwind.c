// SPDX-License-Identifier: GPL-2.0
/* The unwinder on this process itself, at every instruction, beside the compiler's own. */
#include <alloca.h>
#include <execinfo.h>
#include <search.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "symbols/walk.h"

#define TRAP_FLAG	0x100
#define RED_ZONE_BYTES	128
#define apart __attribute__((noipa, no_sanitize("address", "undefined")))

/* In DWARF's order. */
static const int gregs[] = {
	REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
	REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
};

static struct processes processes;
static struct process *self;
static struct rules *rules;
static uint64_t words[NMIWATCH_STACK_WORDS], registers[NMIWATCH_GROUP_WORDS], pc;
static struct stack_copy copy = { .words = words, .registers = registers };
static struct callers callers;
static unsigned int steps, agreed, in_libraries;
static uintptr_t stack_top;
static _Atomic bool stepping;

static apart void take_copy(const greg_t *context)
{
	const uint64_t *from = (void *)(context[REG_RSP] - RED_ZONE_BYTES);

	for (size_t i = 0; i < ARRAY_SIZE(gregs); i++)
		registers[i] = context[gregs[i]];
	pc = context[REG_RIP];
	copy.parts->start = (uintptr_t)from;
	copy.parts->bytes = stack_top - (uintptr_t)from;
	for (size_t i = 0; i < copy.parts->bytes / sizeof(*from); i++)
		words[i] = __atomic_load_n(&from[i], __ATOMIC_RELAXED);
}

static void walk(void)
{
	uint64_t sps[MAX_DEPTH];

	callers.list[0] = (struct caller) { pc, process_mapping(self, pc, true), true, false };
	callers.count = 1;
	walk_copy(rules, self, &copy, &callers, MAX_DEPTH, sps);
}

static void at_each_step(int number, siginfo_t *info, void *context)
{
	greg_t *state = ((ucontext_t *)context)->uc_mcontext.gregs;
	void *theirs[MAX_DEPTH];
	size_t count = backtrace(theirs, MAX_DEPTH), same = 0;

	state[REG_EFL] = stepping ? state[REG_EFL] | TRAP_FLAG : state[REG_EFL] & ~TRAP_FLAG;
	take_copy(state);
	walk();
	/* Theirs begins with this handler. */
	for (size_t i = 1; i <= callers.count && i <= count; i++)
		same += callers.list[callers.count - i].address == (uintptr_t)theirs[count - i];
	steps++;
	agreed += same == callers.count && callers.end == END_FIRST_FRAME;
	in_libraries += callers.list->mapping != callers.list[callers.count - 1].mapping;
}

static apart int compare(const void *left, const void *right)
{
	char aligned[32] __attribute__((__aligned__(64)));
	char *some = alloca(*(const int *)left + 1);

	__asm__ __volatile__("" : : "r"(aligned), "r"(some));
	return *(const int *)left - *(const int *)right;
}

/* Each first call of a library's function goes through the dynamic linker. None may allocate. */
static apart void work(void)
{
	int numbers[] = { 5, 3, 9, 1, 7, 2 };
	struct timespec now;
	char text[32];

	lfind(&(int) { 7 }, numbers, &(size_t) { ARRAY_SIZE(numbers) }, sizeof(int), compare);
	timespec_get(&now, TIME_UTC);
	strfromd(text, sizeof(text), "%f", 3.25);
}

static void set_up(void)
{
	static char aside[1 << 18];

	stack_top = (uintptr_t)environ;
	self = process_get(&processes, getpid());
	rules = rules_open();
	backtrace(&(void *) { NULL }, 1);
	sigaltstack(&(stack_t) { .ss_sp = aside, .ss_size = sizeof(aside) }, NULL);
	sigaction(SIGTRAP, &(struct sigaction) {
		.sa_sigaction = at_each_step, .sa_flags = SA_SIGINFO | SA_ONSTACK
	}, NULL);
}

TEST(each_instruction_has_the_callers_that_libgcc_finds)
{
	set_up();
	stepping = true;
	raise(SIGTRAP);
	work();
	stepping = false;
	EXPECT_GT(in_libraries, 2000);
	EXPECT_EQ(agreed, steps);
}

static apart void copy_here(void)
{
	ucontext_t context;

	getcontext(&context);
	take_copy(context.uc_mcontext.gregs);
}

TEST(a_copy_that_is_cut_anywhere_gives_the_inner_frames_and_says_so)
{
	struct callers whole;

	set_up();
	copy_here();
	walk();
	whole = callers;
	ASSERT_EQ(whole.end, END_FIRST_FRAME);
	copy.parts->flags = NMIWATCH_STACK_CUT;
	while (copy.parts->bytes > RED_ZONE_BYTES) {
		copy.parts->bytes -= sizeof(*words);
		walk();
		ASSERT_EQ(callers.end,
			  callers.count < whole.count ? END_TRUNCATED : END_FIRST_FRAME);
		ASSERT_EQ(callers.list[callers.count - 1].address,
			  whole.list[callers.count - 1].address);
	}
	EXPECT_EQ(callers.count, 1);
}

TEST(a_stack_of_garbage_is_never_taken_for_whole)
{
	unsigned int long_ones = 0;
	size_t count;

	set_up();
	copy_here();
	count = copy.parts->bytes / sizeof(*words);
	for (int round = 0; round < 20000; round++) {
		for (size_t i = 0; i < count; i++)
			words[i] = random() % 2 ? copy.parts->start + random() % count * 8 :
						  (uintptr_t)at_each_step + random() % 256 + 1;
		walk();
		ASSERT_EQ(callers.end, END_MISSING);
		long_ones += callers.count > 1;
	}
	EXPECT_GT(long_ones, 0);
}

TEST_HARNESS_MAIN
