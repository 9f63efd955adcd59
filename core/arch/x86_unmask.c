// SPDX-License-Identifier: GPL-2.0
/* x86-64: what can have kept an interrupt waiting. */
#include <linux/string.h>
#include <linux/uaccess.h>
#include <asm/cpufeature.h>

#include "arch/unmask.h"
#include "x86_parse.h"

#define STI		0xfb
#define BYTES_BEFORE	12
#define MAX_INSN_BYTES	15

/* After these opcodes, the same byte as STI's names RBX. */
#define TAKES_RBX	"\x39\x81\x83\x89\xc1"

/* STI lets one more instruction run. */
bool nw_has_just_unmasked(const struct pt_regs *regs)
{
	u8 code[BYTES_BEFORE + MAX_INSN_BYTES] = {};
	struct nw_x86_fields next;

	if (copy_from_kernel_nofault(code, (void *)regs->ip - BYTES_BEFORE, BYTES_BEFORE))
		return false;
	for (int length = 1; length <= BYTES_BEFORE - 2; length++) {
		const u8 *at = code + BYTES_BEFORE - length;

		if (at[-1] == STI && !memchr(TAKES_RBX, at[-2], strlen(TAKES_RBX)) &&
		    nw_x86_parse(&next, at, regs->ip - length) && next.length == length)
			return true;
	}
	return false;
}

bool nw_may_be_virtual(void)
{
	return boot_cpu_has(X86_FEATURE_HYPERVISOR);
}
