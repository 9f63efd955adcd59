// SPDX-License-Identifier: GPL-2.0
/*
 * x86-64: the PIT as a dead-man timer.
 *
 * Its channel 0 leads to the PIC's IRQ 0, and the PIC to CPU 0's LINT0, which can deliver an NMI.
 * A kernel that has a local APIC's timer and an IO-APIC uses none of the three. An HPET that is
 * running cuts the PIT off.
 */
#include <linux/i8253.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <asm/apic.h>
#include <asm/i8259.h>

#include "arch/deadman.h"

/* Channel 0's modes. In ours, one byte sets it and is the high one of the count. */
#define MODE_OURS	0x20
#define MODE_STOPPED	0x30
#define MODE_PERIODIC	0x34
#define MODE_SQUARE	0x02
#define MODE_MASK	0x3f
#define READ_COUNT	0x00
#define READ_STATUS	0xe2
#define STEP_NS		(256 * NSEC_PER_SEC / PIT_TICK_RATE)
#define MAX_STEPS	255

#define PIC_POLL	0x0c
#define PIC_END_IRQ0	0x60
#define ALL_MASKED	0xff

static u32 usual_lint0;
static bool connected;

static u8 pit_mode(void)
{
	outb(READ_STATUS, PIT_MODE);
	return inb(PIT_CH0) & MODE_MASK;
}

/* Whether the PIC is unused. The PIT is looked at each time. */
static bool take(void)
{
	struct irq_data *keyboard = irq_get_irq_data(1);

	return nr_legacy_irqs() && keyboard && keyboard->chip != legacy_pic->chip &&
	       (inb(PIC_MASTER_IMR) | BIT(PIC_CASCADE_IR)) == ALL_MASKED;
}

static void give_back(void)
{
}

/* The kernel writes its own mask again whenever it starts an ISA interrupt. */
static void unmask_irq0(void)
{
	outb(ALL_MASKED & ~BIT(0), PIC_MASTER_IMR);
}

static bool has_fired(void)
{
	if (!(inb(PIC_MASTER_CMD) & BIT(0)))
		return false;
	unmask_irq0();
	outb(PIC_POLL, PIC_MASTER_CMD);
	inb(PIC_MASTER_CMD);
	outb(PIC_END_IRQ0, PIC_MASTER_CMD);
	return true;
}

/* It waits for long meanwhile, so that only what came before is acknowledged. */
static void connect(void)
{
	outb(MAX_STEPS, PIT_CH0);
	usual_lint0 = apic->read(APIC_LVT0);
	apic->write(APIC_LVT0, APIC_DM_NMI | APIC_LVT_MASKED);
	has_fired();
	apic->write(APIC_LVT0, APIC_DM_NMI);
	connected = true;
}

/*
 * The kernel sets a mode before any use, and with no handler for IRQ 0 it never has. Firmware sets
 * one after a suspend, which counts down from higher than any tick of the kernel's.
 */
static bool is_the_kernels(u8 mode)
{
	unsigned int count;

	if (mode == MODE_OURS || mode == MODE_STOPPED || !irq_has_action(0))
		return false;
	if ((mode & ~MODE_SQUARE) != MODE_PERIODIC)
		return true;
	outb(READ_COUNT, PIT_MODE);
	count = inb(PIT_CH0);
	return (count | inb(PIT_CH0) << 8) <= PIT_LATCH;
}

static bool load(u8 steps)
{
	u8 mode = pit_mode();

	if (is_the_kernels(mode))
		return false;
	if (mode != MODE_OURS)
		outb(MODE_OURS, PIT_MODE);
	if (!connected)
		connect();
	unmask_irq0();
	outb(steps, PIT_CH0);
	return true;
}

static bool arm(u64 ns)
{
	bool ours;

	/* It then fires early, or the heartbeat that this NMI has interrupted arms it. */
	if (!raw_spin_trylock(&i8253_lock))
		return connected;
	ours = load(clamp_t(u64, DIV_ROUND_UP_ULL(ns, STEP_NS), 1, MAX_STEPS));
	raw_spin_unlock(&i8253_lock);
	return ours;
}

/* A count that is left runs out unseen. */
static void disarm(void)
{
	if (!connected)
		return;
	connected = false;
	apic->write(APIC_LVT0, APIC_DM_NMI | APIC_LVT_MASKED);
	has_fired();
	outb(ALL_MASKED, PIC_MASTER_IMR);
	apic->write(APIC_LVT0, usual_lint0);
	if (!raw_spin_trylock(&i8253_lock))
		return;
	if (pit_mode() == MODE_OURS)
		outb(MODE_STOPPED, PIT_MODE);
	raw_spin_unlock(&i8253_lock);
}

const struct nw_deadman_device nw_pit = {
	.name = "pit",
	.longest_ns = MAX_STEPS * STEP_NS,
	.take = take,
	.give_back = give_back,
	.arm = arm,
	.disarm = disarm,
	.has_fired = has_fired,
};
