// SPDX-License-Identifier: GPL-2.0
/* arm64: registers and code as text. */
#include <linux/ptrace.h>
#include <linux/uaccess.h>
#include <asm/pointer_auth.h>

#include "arch/dump.h"

void nw_format_code(const struct pt_regs *regs, char *buf, size_t size)
{
	__le32 code[5];

	*buf = '\0';
	if (!copy_from_kernel_nofault(code, (__le32 *)regs->pc - 4, sizeof(code)))
		snprintf(buf, size, " %08x %08x %08x %08x (%08x)", le32_to_cpu(code[0]),
			 le32_to_cpu(code[1]), le32_to_cpu(code[2]), le32_to_cpu(code[3]),
			 le32_to_cpu(code[4]));
}

bool nw_format_regs(const struct pt_regs *regs, unsigned int line, char *buf, size_t size)
{
	size_t len = 0;

	switch (line) {
	case 0:
		snprintf(buf, size, "pstate: %08llx", regs->pstate);
		return true;
	case 1:
		snprintf(buf, size, "pc : %pS", (void *)regs->pc);
		return true;
	case 2:
		snprintf(buf, size, "lr : %pS",
			 (void *)ptrauth_strip_kernel_insn_pac(regs->regs[30]));
		return true;
	case 3:
		snprintf(buf, size, "sp : %016llx", regs->sp);
		return true;
	}
	for (int first = 29 - (line - 4) * 3, i = first; i > first - 3 && i >= 0; i--)
		len += scnprintf(buf + len, size - len, "%sx%-2d: %016llx", len ? " " : "", i,
				 regs->regs[i]);
	return len;
}
