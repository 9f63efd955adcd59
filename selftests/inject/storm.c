// SPDX-License-Identifier: GPL-2.0
/* Short interrupts that come back at once. */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/of.h>
#include <linux/of_irq.h>

#include "storm.h"

/* The parallel port's. */
#define SPARE_ISA_IRQ 7

/* How far a starved task gets between two interrupts. */
#define CRAWL_US 50

struct storm {
	struct irq_work work;
	const struct fault *fault;
	bool done;
};

static __always_inline bool goes_on(struct storm *storm)
{
	burn();
	WRITE_ONCE(storm->done, fault_is_over(storm->fault));
	return !storm->done;
}

static void await_end(const struct storm *storm)
{
	while (!READ_ONCE(storm->done))
		msleep(20);
}

static void raise_line(int irq)
{
	struct irq_data *data = irq_get_irq_data(irq);

	data->chip->irq_retrigger(data);
}

static noinline irqreturn_t inject_storm_handler(int irq, void *storm)
{
	if (goes_on(storm))
		raise_line(irq);
	return IRQ_HANDLED;
}

static int spare_irq(void)
{
	struct device_node *gpio = of_find_compatible_node(NULL, NULL, "arm,pl061");
	int irq = gpio ? irq_of_parse_and_map(gpio, 0) : 0;

	of_node_put(gpio);
	return IS_ENABLED(CONFIG_X86) ? SPARE_ISA_IRQ : irq;
}

/* A device's interrupt, which the timer's gets past. */
static void inject_storm(const struct fault *fault)
{
	struct storm storm = { .fault = fault };
	int irq = spare_irq();

	if (!irq || irq_set_affinity(irq, cpumask_of(raw_smp_processor_id())) ||
	    request_irq(irq, inject_storm_handler, IRQF_SHARED, KBUILD_MODNAME, &storm)) {
		pr_err("no interrupt line to spare\n");
		inject_begun();
		return;
	}
	local_irq_disable();
	raise_line(irq);
	inject_begun();
	local_irq_enable();
	await_end(&storm);
	free_irq(irq, &storm);
}

static noinline void inject_ipi_handler(struct irq_work *work)
{
	if (goes_on(container_of(work, struct storm, work)))
		irq_work_queue(work);
	/* Or it is a tail call. */
	barrier();
}

/* An interrupt that outranks the timer's. */
static void inject_ipi_storm(const struct fault *fault)
{
	struct storm storm = { IRQ_WORK_INIT_HARD(inject_ipi_handler), fault };

	inject_begun();
	irq_work_queue(&storm.work);
	await_end(&storm);
	irq_work_sync(&storm.work);
}

static noinline void inject_slow_handler(struct irq_work *work)
{
	mdelay(2);
	barrier();
}

/* Its task has a fortieth of the CPU, and would give way every 10 ms. */
static void inject_crawl(const struct fault *fault)
{
	struct irq_work work = IRQ_WORK_INIT_HARD(inject_slow_handler);

	inject_begun();
	while (!fault_is_over(fault)) {
		for (int i = 0; i < 5; i++) {
			irq_work_queue(&work);
			udelay(CRAWL_US);
		}
		cond_resched();
	}
	irq_work_sync(&work);
}

const struct bug storm_bugs[] = {
	{ "crawl", inject_crawl },
	{ "storm", inject_storm },
	{ "ipi_storm", inject_ipi_storm },
	{}
};
