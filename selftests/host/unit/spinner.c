// SPDX-License-Identifier: GPL-2.0
/*
 * x86-64 code runs on this CPU with the trap flag set, and a signal's context gives its registers
 * after each instruction. arm64 code runs as its decoder's steps. Neither depends on time.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spinner.h"
#include "stepper.h"

#define STACK_BYTES	0x4000
#define TRAP_FLAG	0x100

struct acme *const acme = (void *)(MEMORY_END - 4 * STACK_BYTES);
u64 returns[NW_MAX_CALLERS];
unsigned int nr_returns;

static struct nw_code_ops ops;
static u64 pc, flags, nr_run;

/* Each signal changes over between the test and the driver. */
static void change_over(int signal, siginfo_t *info, void *context)
{
	static const int numbered[] = {
		REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
		REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
	};
	greg_t *live = ((ucontext_t *)context)->uc_mcontext.gregs;
	static gregset_t of_test;

	if (live[REG_EFL] & TRAP_FLAG) {
		for (int i = 0; i < 16; i++)
			registers[i] = live[numbered[i]];
		pc = live[REG_RIP];
		flags = live[REG_EFL];
		memcpy(live, of_test, sizeof(of_test));
		return;
	}
	memcpy(of_test, live, sizeof(of_test));
	for (int i = 0; i < 16; i++)
		live[numbered[i]] = registers[i];
	live[REG_RIP] = pc;
	live[REG_EFL] = flags | TRAP_FLAG;
}

static void catch_traps(void)
{
	static char room[1 << 16];
	struct sigaction action = {
		.sa_sigaction = change_over, .sa_flags = SA_SIGINFO | SA_ONSTACK,
	};
	stack_t stack = { .ss_sp = room, .ss_size = sizeof(room) };

	if (sigaltstack(&stack, NULL) || sigaction(SIGTRAP, &action, NULL))
		abort();
}

void run(unsigned int instructions)
{
	while (instructions--) {
		struct nw_insn insn;

		ops.isa->decode(&insn, memory_at(pc), pc);
		if (insn.nr_steps && insn.steps[insn.nr_steps - 1].op == NW_OP_CALL)
			returns[nr_returns++] = pc + insn.length;
		if (ops.isa == &nw_x86_isa)
			raise(SIGTRAP);
		else
			pc = run_one(ops.isa, pc);
		if (nr_returns && pc == returns[nr_returns - 1] && insn.nr_steps &&
		    insn.steps[insn.nr_steps - 1].op == NW_OP_RETURN)
			nr_returns--;
		*(u64 *)ops.jiffies = ++nr_run / JIFFY_INSNS;
	}
}

struct nw_range symbol(const char *name)
{
	struct nw_range range;
	const char *found;

	for (unsigned int i = 0; (found = symbol_number(i, &range)); i++) {
		if (!strcmp(found, name))
			return range;
	}
	abort();
}

bool is_running(const char *function)
{
	return nw_is_in(symbol(function), pc);
}

static bool read_ram(void *to, u64 address, unsigned int size)
{
	return address >= MEMORY_START && address <= MEMORY_END - size &&
	       memcpy(to, (void *)address, size);
}

static void describe(struct nw_function *function, u64 address)
{
	struct nw_range range;
	const char *name;

	*function = (struct nw_function) { .range.start = address };
	for (unsigned int i = 0; (name = symbol_number(i, &range)); i++) {
		if (!nw_is_in(range, address))
			continue;
		*function = (struct nw_function) {
			.range = range,
			.role = nw_role_of(name),
			.callee = nw_callee_of(name, nw_role_of(name)),
			.in_module = nw_name_is(name, "acme_*"),
			.cold = nw_is_cold(name),
			.waits = nw_role_of(name) == NW_ROLE_LOCK,
			.outermost = nw_is_outermost(name),
		};
	}
}

static bool may_lock(u64 address)
{
	struct nw_function function;

	describe(&function, address);
	return !function.in_module;
}

static u64 strip(u64 address)
{
	return address;
}

void start(const char *build, const char *function)
{
	const struct nw_isa *isa = strstr(build, "x86") ? &nw_x86_isa : &nw_arm64_isa;
	char path[1024];

	snprintf(path, sizeof(path), "%s/spinner-%s", BUILD_DIR, build);
	pc = load(path);
	ops = (struct nw_code_ops) {
		isa, read_ram, describe, may_lock, strip, symbol("jiffies").start,
	};
	for (int i = 0; i < NW_REGS; i++)
		registers[i] = random64();
	registers[isa->argument] = symbol(function).start;
	/* The second argument is in %rsi or x1. */
	registers[isa == &nw_x86_isa ? 6 : 1] = (u64)acme;
	registers[isa->sp] = MEMORY_END - 16;
	link_to(isa, 0);
	nr_returns = 0;
	catch_traps();
}

const struct nw_look *look_at_it(bool unwinds)
{
	static struct nw_look look;
	struct nw_context *context = &look.context;

	nw_look_begin(&look, &ops, (struct nw_range) { MEMORY_END - STACK_BYTES, STACK_BYTES });
	*context = (struct nw_context) {
		.known = ops.isa == &nw_x86_isa ? 0xffff : ~0U, .pc = pc, .unwinds = unwinds,
	};
	memcpy(context->regs, registers, sizeof(context->regs));
	for (unsigned int i = nr_returns; i && !unwinds; i--)
		context->callers[context->nr_callers++] = returns[i - 1];
	nw_look_at_context(&look);
	return &look;
}
