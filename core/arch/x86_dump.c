// SPDX-License-Identifier: GPL-2.0
/* x86-64: registers and code as text. */
#include <linux/ptrace.h>
#include <linux/uaccess.h>

#include "arch/dump.h"

/* As in an oops, for scripts/decodecode. */
#define CODE_BYTES	64
#define CODE_BEFORE	42

void nw_format_code(const struct pt_regs *regs, char *buf, size_t size)
{
	u8 code[CODE_BYTES];
	size_t len = 0;

	*buf = '\0';
	if (copy_from_kernel_nofault(code, (void *)regs->ip - CODE_BEFORE, sizeof(code)))
		return;
	for (int i = 0; i < CODE_BYTES; i++)
		len += scnprintf(buf + len, size - len, i == CODE_BEFORE ? " <%02x>" : " %02x",
				 code[i]);
}

bool nw_format_regs(const struct pt_regs *regs, unsigned int line, char *buf, size_t size)
{
	static const struct {
		char name[4];
		unsigned int offset;
	} table[] = {
#define REG(name, field) { name, offsetof(struct pt_regs, field) }
		REG("RAX", ax), REG("RBX", bx), REG("RCX", cx),
		REG("RDX", dx), REG("RSI", si), REG("RDI", di),
		REG("RBP", bp), REG("R08", r8), REG("R09", r9),
		REG("R10", r10), REG("R11", r11), REG("R12", r12),
		REG("R13", r13), REG("R14", r14), REG("R15", r15),
#undef REG
	};
	size_t len = 0;

	if (line == 0) {
		snprintf(buf, size, "RIP: %04x:%pS", (u16)regs->cs, (void *)regs->ip);
		return true;
	}
	if (line == 1) {
		snprintf(buf, size, "RSP: %04x:%016lx EFLAGS: %08lx", (u16)regs->ss, regs->sp,
			 regs->flags);
		return true;
	}
	for (unsigned int i = (line - 2) * 3; i < (line - 1) * 3 && i < ARRAY_SIZE(table); i++)
		len += scnprintf(buf + len, size - len, "%s%s: %016lx", len ? " " : "",
				 table[i].name, *(const unsigned long *)((const void *)regs +
									 table[i].offset));
	return len;
}
