// SPDX-License-Identifier: GPL-2.0
/*
 * x86-64: a spare comparator of the HPET as a dead-man timer.
 *
 * The kernel uses the first two. The last is led to the IO-APIC's pin 13, which was the 387's and
 * has no device, and that pin delivers an NMI. An HPET that cannot be led there says so.
 */
#include <linux/acpi.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/stop_machine.h>
#include <asm/apic.h>
#include <asm/cpu.h>
#include <asm/fixmap.h>
#include <asm/hpet.h>

#include "arch/deadman.h"

#define PIN		13
#define FIRST_SPARE	2
#define ROUTE		(PIN << HPET_TN_ROUTE_SHIFT)
/* Only a level-triggered comparator notes that it has fired. */
#define CONFIG_OURS	(ROUTE | HPET_TN_LEVEL | HPET_TN_ENABLE)
#define CONFIG_MASK	(HPET_TN_ROUTE | HPET_TN_LEVEL | HPET_TN_ENABLE | HPET_TN_PERIODIC | \
			 HPET_TN_32BIT | HPET_TN_FSB)
#define FS_PER_NS	1000000
#define ARM_TRIES	4
/* A CPU may be held up for this long between reading the counter and setting the comparator. */
#define CLOSE_NS	(20 * NSEC_PER_MSEC)

/* The IO-APIC's two windows, and the registers of a pin. */
#define IOAPIC_INDEX	0x00
#define IOAPIC_DATA	0x10
#define ENTRY_LOW	(0x10 + 2 * PIN)
#define ENTRY_HIGH	(ENTRY_LOW + 1)
#define ENTRY_DESTINATION_SHIFT	56

static void __iomem *hpet;
static unsigned int timer;
static u32 tick_fs;
static u32 upper_half;	/* of the comparator */
/* Whichever of ours and the kernel's is not in the IO-APIC. */
static u64 other_entry;

static u32 exchange(unsigned int index, u32 value)
{
	void __iomem *ioapic = (void __iomem *)fix_to_virt(FIX_IO_APIC_BASE_0);
	u32 old;

	writel(index, ioapic + IOAPIC_INDEX);
	old = readl(ioapic + IOAPIC_DATA);
	writel(value, ioapic + IOAPIC_DATA);
	return old;
}

/* The IO-APIC's lock is not exported, but no CPU can hold it in stop_machine(). */
static int swap_entry(void *unused)
{
	u32 low = exchange(ENTRY_LOW, APIC_LVT_MASKED);
	u32 high = exchange(ENTRY_HIGH, upper_32_bits(other_entry));

	exchange(ENTRY_LOW, lower_32_bits(other_entry));
	other_entry = (u64)high << 32 | low;
	return 0;
}

static u32 config(void)
{
	return readl(hpet + HPET_Tn_CFG(timer)) & CONFIG_MASK;
}

/* A clockevent of the kernel's keeps our route, and /dev/hpet adds its own to it. */
static bool is_ours(u32 found)
{
	return (found & ~HPET_TN_ENABLE) == (CONFIG_OURS & ~HPET_TN_ENABLE);
}

/* The route that /dev/hpet meant is the first of its choices above the ISA pins. */
static void hand_over(u32 found)
{
	u32 choices = readl(hpet + HPET_Tn_CFG(timer) + 4) & ~GENMASK(NR_IRQS_LEGACY - 1, 0);
	u32 route = choices ? __ffs(choices) << HPET_TN_ROUTE_SHIFT : 0;

	if (!route || (found & HPET_TN_ROUTE) != (route | ROUTE))
		return;
	/* Once it is started, it has 32 bits. */
	found = found & HPET_TN_32BIT ? found & ~HPET_TN_ROUTE : 0;
	writel(found | route, hpet + HPET_Tn_CFG(timer));
}

static bool has_spare_comparator(void)
{
	bool routed;

	timer = (readl(hpet + HPET_ID) & HPET_ID_NUMBER) >> HPET_ID_NUMBER_SHIFT;
	tick_fs = readl(hpet + HPET_PERIOD);
	/* With hpet=disable it is not running. /dev/hpet gives a comparator a route for good. */
	if (!(readl(hpet + HPET_CFG) & HPET_CFG_ENABLE) || timer < FIRST_SPARE || !tick_fs ||
	    !(readl(hpet + HPET_Tn_CFG(timer)) & HPET_TN_64BIT_CAP) || config())
		return false;
	writel(ROUTE, hpet + HPET_Tn_CFG(timer));
	routed = config() == ROUTE;
	writel(0, hpet + HPET_Tn_CFG(timer));
	return routed;
}

/* The interrupt is never enabled: having it only keeps the kernel away from the pin. */
static bool reserve_pin(void)
{
	struct irq_data *irq = irq_get_irq_data(PIN);

	/* With remapping, it is "IR-IO-APIC", whose entries have another form. */
	return irq && irq->chip && !strcmp(irq->chip->name, "IO-APIC") && irq->hwirq == PIN &&
	       cpu_physical_id(0) < U8_MAX &&
	       !request_irq(PIN, no_action, IRQF_NO_AUTOEN | IRQF_NOBALANCING | IRQF_NO_THREAD,
			    "nmiwatch", NULL);
}

static bool take(void)
{
	struct acpi_table_header *table;

	if (ACPI_FAILURE(acpi_get_table(ACPI_SIG_HPET, 0, &table)))
		return false;
	hpet = ioremap(((struct acpi_table_hpet *)table)->address.address, HPET_MMAP_SIZE);
	acpi_put_table(table);
	if (!hpet)
		return false;
	if (!has_spare_comparator() || !reserve_pin()) {
		iounmap(hpet);
		return false;
	}
	other_entry = (u64)cpu_physical_id(0) << ENTRY_DESTINATION_SHIFT | APIC_DM_NMI;
	stop_machine(swap_entry, NULL, NULL);
	return true;
}

static void give_back(void)
{
	stop_machine(swap_entry, NULL, NULL);
	free_irq(PIN, NULL);
	iounmap(hpet);
}

static bool has_fired(void)
{
	if (!(readl(hpet + HPET_STATUS) & BIT(timer)) || !is_ours(config()))
		return false;
	writel(BIT(timer), hpet + HPET_STATUS);
	return true;
}

static bool arm(u64 ns)
{
	u64 ticks = div_u64(ns * FS_PER_NS, tick_fs), due;
	u32 found = config();

	if (found && !is_ours(found))
		return false;
	for (int try = 0; try < ARM_TRIES; try++) {
		due = readq(hpet + HPET_COUNTER) + ticks;
		/* In this order it is never in the past. */
		if (found != CONFIG_OURS || upper_32_bits(due) != upper_half)
			writel(upper_32_bits(due), hpet + HPET_Tn_CMP(timer) + 4);
		upper_half = upper_32_bits(due);
		writel(lower_32_bits(due), hpet + HPET_Tn_CMP(timer));
		if (found != CONFIG_OURS)
			writel(CONFIG_OURS, hpet + HPET_Tn_CFG(timer));
		if (ns > CLOSE_NS || readq(hpet + HPET_COUNTER) < due)
			break;
	}
	return true;
}

static void disarm(void)
{
	u32 found = config();

	if (!is_ours(found)) {
		hand_over(found);
		return;
	}
	writel(CONFIG_OURS & ~HPET_TN_ENABLE, hpet + HPET_Tn_CFG(timer));
	has_fired();
	writel(0, hpet + HPET_Tn_CFG(timer));
}

const struct nw_deadman_device nw_hpet = {
	.name = "hpet",
	.longest_ns = 60 * NSEC_PER_SEC,
	.take = take,
	.give_back = give_back,
	.arm = arm,
	.disarm = disarm,
	.has_fired = has_fired,
};
