// SPDX-License-Identifier: GPL-2.0
/*
 * A look runs in an NMI, on a machine that may be corrupt. So whatever the code, the registers and
 * the symbols are, it has to end soon and stay in its room. The sanitizers watch the latter.
 */
#include "analysis/loops.h"
#include "analysis/resume.h"
#include "kselftest_harness.h"
#include "stepper.h"

#define TEXT		0xffffffff81000000ULL
#define TEXT_BYTES	0x1000
#define RAM_BYTES	(3 * TEXT_BYTES)

#define PROGRAMS	60
#define LOOKS		25

/* The most that a look may do. */
#define MAX_DECODES	10000
#define MAX_READS	(4 * MAX_DECODES)
#define MAX_LOOKUPS	(2 * MAX_DECODES)

static const struct nw_isa *real_isa;
static struct nw_isa isa;
static u8 ram[RAM_BYTES + NW_INSN_BYTES];
static u64 starts[TEXT_BYTES], salt;
static unsigned int nr_starts, function_bytes, failing_percent;
static unsigned int decodes, reads, lookups;

static bool one_in(unsigned int count)
{
	return !(random() % count);
}

static u64 random_pc(void)
{
	return one_in(50) ? random64() : starts[random() % nr_starts];
}

static u64 random_word(void)
{
	if (one_in(4))
		return one_in(2) ? random64() : random() % 5 - 2;
	return one_in(3) ? random_pc() : TEXT + TEXT_BYTES + random() % (RAM_BYTES / 12) * 8;
}

static void decode(struct nw_insn *insn, const u8 *code, u64 address)
{
	decodes++;
	real_isa->decode(insn, code, address);
}

/* One that fails may have copied a part. */
static bool read_ram(void *to, u64 address, unsigned int size)
{
	reads++;
	memset(to, 0xa5, size);
	return address - TEXT <= RAM_BYTES - size && random() % 100 >= failing_percent &&
	       memcpy(to, ram + (address - TEXT), size);
}

static void describe(struct nw_function *function, u64 address)
{
	static const enum nw_role roles[16] = { NW_ROLE_LOCK, NW_ROLE_CALL, NW_ROLE_HELPER };
	u64 start = address - address % function_bytes, dice = nw_mix(salt, start) >> 32;

	lookups++;
	*function = (struct nw_function) { .range.start = address };
	if (address - TEXT >= TEXT_BYTES || dice % 37 == 1)
		return;
	*function = (struct nw_function) {
		.range = { start, function_bytes },
		.role = roles[dice % 16],
		.callee = dice % 3 ? NW_CALLEE_PLAIN : dice % (NW_CALLEE_RETURN + 1),
		.in_module = dice % 5 < 2,
		.cold = dice % 11 == 1,
		.waits = dice % 13 == 1,
		.calls_back = dice % 17 == 1,
		.outermost = dice % 31 == 1,
	};
}

static bool may_lock(u64 address)
{
	return !one_in(4);
}

static u64 strip(u64 address)
{
	return address;
}

static const struct nw_code_ops ops = {
	&isa, read_ram, describe, may_lock, strip, TEXT + TEXT_BYTES,
};

/* Returns its length. Any bytes soon end in a trap, so a @tame one goes on, or jumps nearby. */
static unsigned int invent_insn(unsigned int at, bool tame)
{
	bool jumps = one_in(5);

	for (;;) {
		u64 bytes[2] = { random64(), random64() };
		const struct nw_step *last;
		struct nw_insn insn;

		/* Where each architecture has the distance of a jump or a call. */
		if (jumps && real_isa == &nw_x86_isa)
			bytes[0] = (bytes[0] & 0xff) | (random() % 1024 - 512) * 256;
		else if (jumps)
			bytes[0] = (bytes[0] & 0xfc000000) | ((random() % 2048 - 1024) &
							      (one_in(2) ? 0xffffff : 0x3ffffff));
		memcpy(ram + at, bytes, NW_INSN_BYTES);
		real_isa->decode(&insn, ram + at, TEXT + at);
		last = insn.nr_steps ? &insn.steps[insn.nr_steps - 1] : NULL;
		if (!tame || (last && !jumps && last->op < NW_OP_BRANCH) ||
		    (last && jumps && last->op >= NW_OP_BRANCH && last->op != NW_OP_TRAP &&
		     (last->b != NW_REG_NONE || last->constant - TEXT < TEXT_BYTES)))
			return insn.length;
	}
}

static void invent_program(unsigned int number)
{
	nr_starts = 0;
	for (unsigned int at = 0; at < TEXT_BYTES; at += invent_insn(at, number % 4))
		starts[nr_starts++] = TEXT + at;
	for (unsigned int at = TEXT_BYTES; at < RAM_BYTES; at += sizeof(u64))
		memcpy(ram + at, &(u64) { random_word() }, sizeof(u64));
}

static void invent_context(struct nw_context *context, bool remote)
{
	*context = (struct nw_context) {
		.known = remote ? 0 : one_in(4) ? random64() : ~0U,
		.pc = random_pc(),
		.returned = one_in(3),
		.interrupted = !remote && one_in(5),
		.cut = one_in(2),
		.from_memory = remote,
		.unwinds = !remote && one_in(4),
		.doubtful = one_in(4) ? random64() : 0,
	};
	context->nr_callers = context->unwinds ? 0 : random() % (NW_MAX_CALLERS + 1);
	for (unsigned int i = 0; i < context->nr_callers; i++)
		context->callers[i] = random_pc();
	for (unsigned int i = 0; i < NW_REG_FLAGS; i++)
		context->regs[i] = random_word();
}

static bool resume(struct nw_look *look)
{
	u64 records[look->context.nr_callers + 1];

	for (unsigned int i = 0; i < ARRAY_SIZE(records); i++)
		records[i] = random_word();
	return nw_resume(look, records, &(struct nw_entry_point) {});
}

/* Returns whether it has resumed. A look's room comes with whatever the last one left there. */
static bool look_once(struct nw_look *look, bool remote)
{
	bool resumed;

	salt = random64();
	function_bytes = 32 << random() % 8;
	failing_percent = one_in(3) ? random() % 101 : 0;
	decodes = 0;
	reads = 0;
	lookups = 0;
	nw_look_begin(look, &ops, (struct nw_range) { TEXT + 2 * TEXT_BYTES, TEXT_BYTES });
	invent_context(&look->context, remote);
	resumed = remote && resume(look);
	if (resumed || !remote)
		nw_look_at_context(look);
	while (one_in(3)) {
		invent_context(&look->context, false);
		nw_look_at_context(look);
	}
	return resumed;
}

static void expect_bounds(struct __test_metadata *_metadata, const struct nw_isa *of)
{
	unsigned int spent = 0, resumed = 0, owned = 0;
	static struct nw_loops loops;
	static struct nw_look look;
	struct nw_owner owner;

	real_isa = of;
	isa = *of;
	isa.decode = decode;
	for (unsigned int i = 0; i < PROGRAMS * LOOKS; i++) {
		if (!(i % LOOKS))
			invent_program(i / LOOKS);
		resumed += look_once(&look, i % 2);
		ASSERT_LE(decodes, MAX_DECODES);
		ASSERT_LE(reads, MAX_READS);
		ASSERT_LE(lookups, MAX_LOOKUPS);
		ASSERT_LE(look.nr_levels, NW_MAX_LEVELS);
		ASSERT_LE(look.outlook.nr_writes, NW_MAX_WRITES);
		ASSERT_LE(look.context.nr_callers, NW_MAX_CALLERS);
		spent += decodes == MAX_DECODES;
		nw_loops_add_look(&loops, look.levels, look.nr_levels, i + 1);
		owned += !!nw_find_owner(&loops, i + 1, &owner);
	}
	/* Or the programs would be too tame to show anything. */
	EXPECT_GT(spent, 10);
	if (isa.link != NW_REG_NONE)
		EXPECT_GT(resumed, 10);
	EXPECT_GT(owned, 0);
}

TEST(a_look_at_any_x86_code_ends_within_its_budget)
{
	expect_bounds(_metadata, &nw_x86_isa);
}

TEST(so_does_one_at_any_arm64_code)
{
	expect_bounds(_metadata, &nw_arm64_isa);
}

TEST_HARNESS_MAIN
