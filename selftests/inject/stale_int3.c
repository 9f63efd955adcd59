// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps an x86 guest alive while it patches its own code, in a QEMU that lacks
 * ../vm/qemu/int3.patch.
 */
#include <linux/kdebug.h>
#include <linux/module.h>
#include <asm/text-patching.h>

static unsigned int mended;
module_param(mended, uint, 0444);
MODULE_PARM_DESC(mended, "How many stale breakpoints were met");

/* Any store has QEMU translate it again. write_cr0() would refuse to allow this one. */
static void store_unchanged(u8 *text)
{
	unsigned long cr0 = native_read_cr0();

	asm volatile("mov %1, %%cr0; lock orb $0, %0; mov %2, %%cr0"
		     : "+m" (*text) : "r" (cr0 & ~X86_CR0_WP), "r" (cr0) : "cc");
}

static int on_die(struct notifier_block *block, unsigned long event, void *data)
{
	struct pt_regs *regs = ((struct die_args *)data)->regs;
	u8 *text;

	if (event != DIE_INT3 || user_mode(regs))
		return NOTIFY_DONE;
	text = (u8 *)regs->ip - INT3_INSN_SIZE;
	if (READ_ONCE(*text) == INT3_INSN_OPCODE)
		return NOTIFY_DONE;
	store_unchanged(text);
	regs->ip = (unsigned long)text;
	mended++;
	return NOTIFY_STOP;
}

static struct notifier_block notifier = { .notifier_call = on_die };

static int __init stale_int3_init(void)
{
	return register_die_notifier(&notifier);
}

module_init(stale_int3_init);

MODULE_DESCRIPTION("Works round a race in QEMU's x86 emulation");
MODULE_LICENSE("GPL");
