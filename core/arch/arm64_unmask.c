// SPDX-License-Identifier: GPL-2.0
/* arm64: what can have kept an interrupt waiting. */
#include <linux/uaccess.h>
#include <asm/virt.h>

#include "arch/unmask.h"

/* A core need not take the interrupt at once. */
#define INSNS_BEFORE	4

#define MSR_DAIFCLR_I	0xd50342ff
#define OTHER_DAIF_BITS	0xd00
#define MSR_DAIF	0xd51b4220
#define MSR_ICC_PMR	0xd5184600
#define REGISTER_BITS	0x1f

bool nw_has_just_unmasked(const struct pt_regs *regs)
{
	__le32 code[INSNS_BEFORE];

	if (copy_from_kernel_nofault(code, (void *)regs->pc - sizeof(code), sizeof(code)))
		return false;
	for (int i = 0; i < INSNS_BEFORE; i++) {
		u32 insn = le32_to_cpu(code[i]);

		if ((insn & ~OTHER_DAIF_BITS) == MSR_DAIFCLR_I ||
		    (insn & ~REGISTER_BITS) == MSR_DAIF || (insn & ~REGISTER_BITS) == MSR_ICC_PMR)
			return true;
	}
	return false;
}

bool nw_may_be_virtual(void)
{
	return !is_kernel_in_hyp_mode();
}
