// SPDX-License-Identifier: GPL-2.0
/* Times at which only the slow clock runs: suspend, a reboot, an oops, and our own printing. */
#include <linux/irq_work.h>

#include "grace.h"
#include "system.h"
#include "thread.h"

/* Or what we print about a harmless stall could panic the machine. Each CPU writes its own. */
static DEFINE_PER_CPU(bool, printing);

/*
 * What oops_in_progress is when none is: arm64 leaves it raised after a fault.
 * The CPU that has oopsed writes it.
 */
static int resting_level;

static void after_oops(struct irq_work *work)
{
	WRITE_ONCE(resting_level, READ_ONCE(oops_in_progress));
}

static struct irq_work aftermath = IRQ_WORK_INIT_HARD(after_oops);

bool nw_in_own_work(void)
{
	return this_cpu_read(printing) || nw_in_thread();
}

/* A panic raises the level too, and tells its notifiers only after much printing. */
bool nw_in_oops(void)
{
	return READ_ONCE(oops_in_progress) > READ_ONCE(resting_level);
}

bool nw_grace_applies(void)
{
	return nw_in_oops() || nw_system_in_transition() || nw_in_own_work();
}

void nw_grace_for_oops(void)
{
	irq_work_queue(&aftermath);
}

void nw_grace_for_printing(bool begins)
{
	this_cpu_write(printing, begins);
}

void nw_grace_setup(void)
{
	after_oops(NULL);
}

void nw_grace_shutdown(void)
{
	irq_work_sync(&aftermath);
}
