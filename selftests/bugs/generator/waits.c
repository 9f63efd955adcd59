// SPDX-License-Identifier: GPL-2.0
/* The code of each way to wait, for the holder and the waiter. sleeps.c has those that sleep. */
#include "sleeps.h"
#include "text.h"
#include "waits.h"

const char *lock_type(const struct part *part)
{
	if (is_sleeping_lock(part->held))
		return sleeping_lock_type(part);
	switch (part->held) {
	case WAY_READ:
	case WAY_WRITE:
		return "rwlock_t";
	case WAY_SEQ:
		return "seqlock_t";
	case WAY_BIT:
		return "unsigned long";
	default:
		return part->raw ? "raw_spinlock_t" : "spinlock_t";
	}
}

static const char *spin_family(const struct part *holder)
{
	return holder->raw ? "raw_spin_" : "spin_";
}

void put_lock_init(const struct part *part)
{
	if (is_sleeping_lock(part->held))
		put_sleeping_lock_init(part);
	else if (part->held == WAY_READ || part->held == WAY_WRITE)
		put("\trwlock_init(&$L);\n");
	else if (part->held == WAY_SEQ)
		put("\tseqlock_init(&$L);\n");
	else if (part->held == WAY_BIT)
		put("\t$L = 0;\n");
	else
		put("\t%slock_init(&$L);\n", spin_family(part));
}

/* The way is named after the waiter, so the holder of an rwlock does the opposite. */
static const char *holders_family(const struct part *part)
{
	switch (part->held) {
	case WAY_READ:
		return "write_";
	case WAY_WRITE:
		return "read_";
	case WAY_SEQ:
		return "write_seq";
	default:
		return spin_family(part);
	}
}

static void put_lock(const char *family, enum variant variant, const char *lock, const char *flags)
{
	static const char * const endings[] = { "", "_irq", "_irqsave", "_bh" };

	put("\t%slock%s(&%s%s);\n", family, endings[variant], lock, variant == IRQSAVE ? flags : "");
}

static void put_unlock(const char *family, enum variant variant, const char *lock,
		       const char *flags)
{
	static const char * const endings[] = { "", "_irq", "_irqrestore", "_bh" };

	put("\t%sunlock%s(&%s%s);\n", family, endings[variant], lock,
	    variant == IRQSAVE ? flags : "");
}

void put_take(const struct part *part)
{
	if (part->masks)
		put("\tlocal_irq_save(state);\n");
	if (part->held == WAY_BIT)
		put("\tbit_spin_lock(%u, &$L);\n", part->style % 5);
	else if (is_lock(part->held))
		put_lock(holders_family(part), part->holds_by, "$L", ", flags");
	else
		put_sleeping_take(part);
	if (part->masks_inside)
		put("\tlocal_irq_save(state);\n");
}

void put_drop(const struct part *part)
{
	if (part->masks_inside)
		put("\tlocal_irq_restore(state);\n");
	if (part->held == WAY_BIT)
		put("\tbit_spin_unlock(%u, &$L);\n", part->style % 5);
	else if (is_lock(part->held))
		put_unlock(holders_family(part), part->holds_by, "$L", ", flags");
	else if (part->held == WAY_POLL)
		put("\tsmp_store_release(&dev->done$N, 1);\n");
	else
		put_sleeping_drop(part);
	if (part->masks)
		put("\tlocal_irq_restore(state);\n");
}

void put_wait_callee(const struct bug *bug, const struct part *part)
{
	enum way way = awaited_way(bug, part);

	if (way != WAY_CALL && way != WAY_CALL_ALL && way != WAY_STOP)
		return;
	put("static %s $C(void *data)\n{\n\tstruct $P_dev *dev = data;\n\n\tdev->events++;\n%s}\n\n",
	    way == WAY_STOP ? "int" : "void", way == WAY_STOP ? "\treturn 0;\n" : "");
}

static void put_section(const char *family, const struct part *part)
{
	put_lock(family, part->waits_by, "$W", ", inner");
	put("\tdev->bytes += arg;\n");
	put_unlock(family, part->waits_by, "$W", ", inner");
}

void put_wait(const struct bug *bug, const struct part *part)
{
	const struct part *holder = &bug->parts[part->awaits];
	const char *relax = part->style % 3 ? "cpu_relax()" : "udelay(2)";

	if (holder->held > WAY_NONE) {
		put_sleeping_wait(holder, part);
		return;
	}
	switch (holder->held) {
	case WAY_SPIN:
		put_section(spin_family(holder), part);
		break;
	case WAY_READ:
		put_section("read_", part);
		break;
	case WAY_WRITE:
		put_section("write_", part);
		break;
	case WAY_SEQ:
		put("\tdo {\n\t\ti = read_seqbegin(&$W);\n\t\targ = dev->bytes;\n"
		    "\t} while (read_seqretry(&$W, i));\n\tdev->config[0] = arg;\n");
		break;
	case WAY_TRY:
		put("\twhile (!%strylock(&$W))\n\t\t%s;\n", spin_family(holder), relax);
		put("\tdev->bytes += arg;\n\t%sunlock(&$W);\n", spin_family(holder));
		break;
	case WAY_BIT:
		put("\tbit_spin_lock(%u, &$W);\n\tdev->bytes += arg;\n", holder->style % 5);
		put("\tbit_spin_unlock(%u, &$W);\n", holder->style % 5);
		break;
	case WAY_TIMER:
		put("\tdel_timer_sync(&dev->job$A);\n");
		break;
	case WAY_HRTIMER:
		put("\thrtimer_cancel(&dev->job$A);\n");
		break;
	case WAY_TASKLET:
		put("\ttasklet_unlock_spin_wait(&dev->job$A);\n");
		break;
	case WAY_KILL:
		put("\ttasklet_kill(&dev->job$A);\n");
		break;
	case WAY_IRQ:
		put("\tsynchronize_irq(dev->irq);\n");
		break;
	case WAY_CALL:
		put("\tsmp_call_function_single(%d, $C, dev, 1);\n", holder->cpu);
		break;
	case WAY_CALL_ALL:
		put("\ton_each_cpu($C, dev, 1);\n");
		break;
	case WAY_STOP:
		put("\tstop_machine($C, dev, NULL);\n");
		break;
	default:
		if (part->style % 4)
			put("\twhile (!READ_ONCE(dev->done$A))\n\t\t%s;\n", relax);
		else
			put("\tsmp_cond_load_acquire(&dev->done$A, VAL);\n");
	}
}
