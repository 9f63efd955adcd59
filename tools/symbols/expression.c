// SPDX-License-Identifier: GPL-2.0
/*
 * A stack machine for the expressions of PLTs, signal frames, realigned stacks and assembly code.
 * It has no branches, so no file can make it loop. libdw's own is not exported.
 */
#include <dwarf.h>

#include "expression.h"

#define MAX_VALUES 16

struct machine {
	uint64_t values[MAX_VALUES];
	size_t count;
};

static bool push(struct machine *machine, uint64_t value)
{
	if (machine->count == MAX_VALUES)
		return false;
	machine->values[machine->count++] = value;
	return true;
}

static bool pop(struct machine *machine, uint64_t *value)
{
	if (!machine->count)
		return false;
	*value = machine->values[--machine->count];
	return true;
}

static bool combine(struct machine *machine, unsigned int atom)
{
	uint64_t a, b;

	if (!pop(machine, &b) || !pop(machine, &a))
		return false;
	switch (atom) {
	case DW_OP_plus:
		return push(machine, a + b);
	case DW_OP_minus:
		return push(machine, a - b);
	case DW_OP_mul:
		return push(machine, a * b);
	case DW_OP_and:
		return push(machine, a & b);
	case DW_OP_or:
		return push(machine, a | b);
	case DW_OP_shl:
		return b < 64 && push(machine, a << b);
	case DW_OP_shr:
		return b < 64 && push(machine, a >> b);
	case DW_OP_ge:
		return push(machine, (int64_t)a >= (int64_t)b);
	default:
		return false;
	}
}

static bool run(struct machine *machine, const Dwarf_Op *op, struct registers *regs, uint64_t cfa)
{
	uint64_t value;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(machine, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(machine, op->number);
	case DW_OP_breg0 ... DW_OP_breg31:
		return read_register(regs, op->atom - DW_OP_breg0, &value) &&
		       push(machine, value + op->number);
	case DW_OP_bregx:
		return read_register(regs, op->number, &value) &&
		       push(machine, value + op->number2);
	case DW_OP_call_frame_cfa:
		return push(machine, cfa);
	case DW_OP_deref:
		return pop(machine, &value) && read_stack(regs, value, &value) &&
		       push(machine, value);
	case DW_OP_plus_uconst:
		return pop(machine, &value) && push(machine, value + op->number);
	case DW_OP_drop:
		return pop(machine, &value);
	case DW_OP_stack_value:
		return true;
	default:
		return combine(machine, op->atom);
	}
}

bool expression_value(const struct location *location, struct registers *regs, uint64_t cfa,
		      uint64_t *result)
{
	struct machine machine = {};

	for (size_t i = 0; i < location->nr_ops; i++) {
		if (!run(&machine, &location->ops[i], regs, cfa))
			return false;
	}
	return pop(&machine, result);
}

bool expression_is_value(const struct location *location)
{
	return location->ops[location->nr_ops - 1].atom == DW_OP_stack_value;
}
