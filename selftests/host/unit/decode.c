// SPDX-License-Identifier: GPL-2.0
/* The instruction decoders, against objdump and against this machine's own results. */
#include <fnmatch.h>
#include <glob.h>

#include "analysis/insn.h"
#include "decode_sample.h"
#include "kselftest_harness.h"
#include "stepper.h"

#define NO_FLOW	NW_OP_OTHER

static const struct arch {
	const struct nw_isa *isa;
	const char *name, *objdump, *libc;
	u8 arguments[4];
	/* Patterns for the mnemonics of NW_OP_BRANCH and of the operations after it. */
	const char *flow[5];
} x86 = {
	&nw_x86_isa, "x86", "objdump", "/lib/x86_64-linux-gnu/libc.so.6", { 7, 6, 2, 1 },
	{ "@(j!(mp*)|loop*)", "jmp*", "call*", "ret*",
	  "@(ud[012]|int*|iret*|sys*|lret*|ljmp*|lcall*|rsm)" },
}, arm64 = {
	&nw_arm64_isa, "arm64", "aarch64-linux-gnu-objdump", "/usr/aarch64-linux-gnu/lib/libc.so.6",
	{ 0, 1, 2, 3 },
	{ "@(b.*|[ct]b?(n)z)", "b?(r|ra[ab]*)", "bl?(r*)", "ret*", "@(brk|hlt|udf|eret*)" },
};

static enum nw_op flow_of(const struct nw_insn *insn)
{
	u8 op = insn->nr_steps ? insn->steps[insn->nr_steps - 1].op : NO_FLOW;

	return op >= NW_OP_BRANCH ? op : NO_FLOW;
}

/* Whether the decoder agrees with objdump's @bytes and @text. */
static bool agrees(const struct arch *arch, u64 address, char *bytes, char *text)
{
	char *mnemonic = strtok(text, " \t\n"), *operands, *target, *end;
	u8 code[2 * NW_INSN_BYTES] = {};
	enum nw_op flow = NO_FLOW;
	const struct nw_step *last;
	unsigned int length, i;
	struct nw_insn insn;

	for (length = 0; *bytes && *bytes != ' '; bytes = end + 1) {
		u32 unit = strtoul(bytes, &end, 16);

		memcpy(code + length, &unit, sizeof(unit));
		length += (end - bytes) / 2;
	}
	/* objdump joins fwait to the next instruction. */
	i = arch == &x86 && code[0] == 0x9b && length > 1;
	arch->isa->decode(&insn, code + i, address + i);

	while (mnemonic && !fnmatch("@(notrack|bnd|rep*|[cd]s|data16|addr32|rex*)", mnemonic,
				    FNM_EXTMATCH))
		mnemonic = strtok(NULL, " \t\n");
	if (!mnemonic || insn.length + i != length)
		return false;
	for (i = 0; i < ARRAY_SIZE(arch->flow); i++)
		if (!fnmatch(arch->flow[i], mnemonic, FNM_EXTMATCH))
			flow = NW_OP_BRANCH + i;
	if (flow != flow_of(&insn))
		return false;
	if (flow == NO_FLOW || flow >= NW_OP_RETURN)
		return true;

	/* The target is the last operand. */
	last = &insn.steps[insn.nr_steps - 1];
	operands = strtok(NULL, "</#\n");
	if (!fnmatch("tb*", mnemonic, 0))
		operands = strtok(NULL, "</\n");
	target = strrchr(operands, ',') ?: operands - 1;
	address = strtoull(target + 1, &end, 16);
	if (strchr(operands, '*') || end == target + 1)
		return last->b != NW_REG_NONE;
	return last->b == NW_REG_NONE && last->constant == address;
}

/* Returns how many instructions objdump lists, and prints those that the decoder gets wrong. */
static int compare_listing(const struct arch *arch, const char *arguments, int *wrong)
{
	char line[1024], copy[1024], bytes[64];
	int count = 0, text;
	FILE *listing;
	u64 address;

	snprintf(line, sizeof(line), "%s -dw %s", arch->objdump, arguments);
	listing = popen(line, "r");
	while (fgets(line, sizeof(line), listing)) {
		if (sscanf(line, "%llx:\t%63[0-9a-f ]%n", &address, bytes, &text) != 2)
			continue;
		count++;
		memcpy(copy, line, sizeof(copy));
		if (!agrees(arch, address, bytes, copy + text) && ++*wrong < 100)
			printf("# %s", line);
	}
	return pclose(listing) ? 0 : count;
}

/* Often at or next to a value where a flag changes. */
static u64 random_operand(void)
{
	static const u64 edges[] = { 0, 0x80, 1ULL << 31, 1ULL << 32, 1ULL << 63, -4095ULL };

	return random() % 2 ? random64() : edges[random() % ARRAY_SIZE(edges)] + random() % 3 - 1;
}

static bool runs_as_natively(const struct arch *arch, u64 address, unsigned int which)
{
	const u64 top = MEMORY_END - 128;
	u64 arguments[] = { random_operand(), random_operand(), top, which }, result;
	const struct nw_isa *isa = arch->isa;
	union sample_memory native;
	u64 before[NW_REGS];
	int i;

	for (i = 0; i < ARRAY_SIZE(native.u64); i++)
		native.u64[i] = random_operand();
	memcpy(memory_at(top), &native, sizeof(native));
	result = sample(arguments[0], arguments[1], &native, which);

	for (i = 0; i < NW_REGS; i++)
		registers[i] = random64();
	for (i = 0; i < ARRAY_SIZE(arguments); i++)
		registers[arch->arguments[i]] = arguments[i];
	registers[isa->sp] = top;
	memcpy(before, registers, sizeof(before));
	link_to(isa, 0);
	while (address)
		address = run_one(isa, address);

	for (i = 0; i < NW_REG_FLAGS; i++)
		if (isa->preserved >> i & 1 && registers[i] != before[i])
			return false;
	return registers[isa->result] == result &&
	       !memcmp(memory_at(top), &native, sizeof(native));
}

static bool is_well_formed(const struct nw_insn *insn)
{
	if (!insn->length || insn->length > NW_INSN_BYTES || insn->nr_steps > NW_MAX_STEPS)
		return false;
	for (int i = 0; i < insn->nr_steps; i++) {
		const struct nw_step *step = &insn->steps[i];

		/* A trap after other steps stands for those that did not fit. */
		if (step->op > NW_OP_TRAP || (step->op == NW_OP_TRAP && i) ||
		    (step->op >= NW_OP_BRANCH && i != insn->nr_steps - 1) ||
		    step->size > 8 || __builtin_popcount(step->size) != 1 ||
		    step->a > NW_REG_NONE || step->b > NW_REG_NONE ||
		    step->to > (step->op < NW_OP_STORE ? NW_REGS - 1 : NW_REG_NONE))
			return false;
	}
	return true;
}

FIXTURE(decoder) {};

FIXTURE_VARIANT(decoder) {
	const struct arch *arch;
};

FIXTURE_VARIANT_ADD(decoder, x86) { &x86 };
FIXTURE_VARIANT_ADD(decoder, arm64) { &arm64 };

FIXTURE_SETUP(decoder)
{
}

FIXTURE_TEARDOWN(decoder)
{
}

TEST_F(decoder, lengths_and_jumps_are_those_of_objdump)
{
	int wrong = 0;

	EXPECT_GT(compare_listing(variant->arch, variant->arch->libc, &wrong), 100000);
	EXPECT_EQ(wrong, 0);
}

TEST_F(decoder, steps_compute_what_the_compiled_code_does)
{
	char pattern[1024];
	glob_t builds;

	snprintf(pattern, sizeof(pattern), "%s/sample-%s-*", BUILD_DIR, variant->arch->name);
	ASSERT_EQ(glob(pattern, 0, NULL, &builds), 0);
	for (char **path = builds.gl_pathv; *path; path++) {
		u64 entry = load(*path);

		for (int i = 0; i < 200 * NR_SAMPLES; i++) {
			ASSERT_TRUE(runs_as_natively(variant->arch, entry, i % NR_SAMPLES))
				TH_LOG("sample %d of %s", i % NR_SAMPLES, *path);
		}
	}
	globfree(&builds);
}

TEST_F(decoder, any_bytes_give_steps_within_bounds)
{
	static const u8 prefixes[] = { 0x0f, 0x0f, 0x48, 0x65, 0x66, 0x67, 0xf0, 0xf3 };
	u8 code[NW_INSN_BYTES];
	struct nw_insn insn;

	for (int i = 0; i < 200000; i++) {
		int nr_prefixes = variant->arch != &x86 ? 0 : i % 64 ? i % 4 : random() % 16;

		for (int j = 0; j < NW_INSN_BYTES; j++)
			code[j] = j < nr_prefixes ? prefixes[random() % 8] : random();
		variant->arch->isa->decode(&insn, code, random64());
		ASSERT_TRUE(is_well_formed(&insn));
	}
}

static struct nw_insn decoded(const struct arch *arch, u64 bytes)
{
	u8 code[NW_INSN_BYTES] = {};
	struct nw_insn insn;

	memcpy(code, &bytes, sizeof(bytes));
	arch->isa->decode(&insn, code, 0);
	return insn;
}

/* Whether one step writes register 1, and adds a constant to it or subtracts one. */
static bool counts(struct nw_insn insn)
{
	int writes = 0, changes = 0;

	for (struct nw_step *step = insn.steps; step < insn.steps + insn.nr_steps; step++) {
		writes += step->to == 1;
		changes += step->to == 1 && step->a == 1 && step->b == NW_REG_NONE &&
			   (step->op == NW_OP_ADD || step->op == NW_OP_SUBTRACT);
	}
	return writes == 1 && changes == 1;
}

TEST(a_counter_changes_in_one_step)
{
	EXPECT_TRUE(counts(decoded(&x86, 0xc9ff)));		/* dec %ecx */
	EXPECT_TRUE(counts(decoded(&x86, 0x04c18348)));		/* add $4, %rcx */
	EXPECT_TRUE(counts(decoded(&x86, 0xff498d)));		/* lea -1(%rcx), %ecx */
	EXPECT_TRUE(counts(decoded(&arm64, 0x71000421)));	/* subs w1, w1, #1 */
	EXPECT_TRUE(counts(decoded(&arm64, 0xb1000421)));	/* adds x1, x1, #1 */
}

static int atomic_steps(struct nw_insn insn)
{
	int count = 0;

	for (int i = 0; i < insn.nr_steps; i++)
		count += insn.steps[i].atomic;
	return count;
}

TEST(both_halves_of_an_atomic_update_are_marked)
{
	EXPECT_EQ(atomic_steps(decoded(&x86, 0x07ff)), 0);		/* incl (%rdi) */
	EXPECT_EQ(atomic_steps(decoded(&x86, 0x07fff0)), 2);		/* lock incl (%rdi) */
	EXPECT_EQ(atomic_steps(decoded(&x86, 0x0787)), 2);		/* xchg %eax, (%rdi) */
	EXPECT_EQ(atomic_steps(decoded(&x86, 0x17b10f)), 2);		/* cmpxchg %edx, (%rdi) */
	EXPECT_EQ(atomic_steps(decoded(&arm64, 0x88dffc01)), 0);	/* ldar w1, [x0] */
	EXPECT_EQ(atomic_steps(decoded(&arm64, 0x885ffc01)), 1);	/* ldaxr w1, [x0] */
	EXPECT_EQ(atomic_steps(decoded(&arm64, 0x88e17c02)), 2);	/* casa w1, w2, [x0] */
}

TEST(clocks_and_values_from_outside_are_told_apart)
{
	struct nw_insn per_cpu = decoded(&x86, 0x078b65);		/* mov %gs:(%rdi), %eax */

	EXPECT_EQ(per_cpu.steps[0].op, NW_OP_OTHER);
	EXPECT_EQ(per_cpu.steps[0].a, NW_REG_NONE);
	EXPECT_EQ(decoded(&x86, 0x078965).nr_steps, 0);			/* mov %eax, %gs:(%rdi) */
	EXPECT_EQ(decoded(&x86, 0xf9010f).steps[0].op, NW_OP_CLOCK);	/* rdtscp */
	EXPECT_EQ(decoded(&arm64, 0xd53be0c0).steps[0].op, NW_OP_CLOCK);	/* cntvctss_el0 */
	EXPECT_EQ(decoded(&arm64, 0xd53be000).steps[0].op, NW_OP_OTHER);	/* cntfrq_el0 */
}

TEST_HARNESS_MAIN
