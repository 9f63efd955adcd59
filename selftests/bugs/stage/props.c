// SPDX-License-Identifier: GPL-2.0
/* The memory, queues, fake devices and lists that a bug's set-up asks for, in the controller. */
#include <linux/io.h>
#include <linux/ktime.h>
#include <linux/slab.h>

#include "compat.h"
#include "props.h"

#define NR_ITEMS	12
#define TRIAL_READS	100000

static void *blocks[32];
static unsigned int nr_blocks;
static struct workqueue_struct *queues[16];
static unsigned int nr_queues;
static u64 reads_per_ms;

void *stage_alloc(size_t size)
{
	void *block = kzalloc(size, GFP_KERNEL | __GFP_NOFAIL);

	if (!WARN_ON(nr_blocks == ARRAY_SIZE(blocks)))
		blocks[nr_blocks++] = block;
	return block;
}

struct workqueue_struct *stage_queue(bool ordered)
{
	struct workqueue_struct *queue = ordered ? alloc_ordered_workqueue("acme", 0) :
						   alloc_workqueue("acme", WQ_PERCPU, 0);

	if (!WARN_ON(!queue || nr_queues == ARRAY_SIZE(queues)))
		queues[nr_queues++] = queue;
	return queue;
}

void stage_free_all(void)
{
	while (nr_queues)
		destroy_workqueue(queues[--nr_queues]);
	while (nr_blocks)
		kfree(blocks[--nr_blocks]);
}

void __iomem *stage_registers(void)
{
	void __iomem *regs = (void __force __iomem *)stage_alloc(256);

	writel(STAGE_BUSY, regs + STAGE_STATUS);
	return regs;
}

/* The quickest trial is the one that the host disturbed least. */
void stage_calibrate(void)
{
	void __iomem *regs = stage_registers();
	u64 best = U64_MAX;

	for (int trial = 0; trial < 10; trial++) {
		u64 start = ktime_get_ns();

		for (int i = 0; i < TRIAL_READS && readl(regs + STAGE_STATUS); i++)
			;
		best = min(best, ktime_get_ns() - start + 1);
	}
	reads_per_ms = div64_u64((u64)TRIAL_READS * NSEC_PER_MSEC, best);
	stage_free_all();
}

unsigned int stage_reads_in(unsigned int us)
{
	return div_u64(reads_per_ms * us, USEC_PER_MSEC) + 1;
}

struct stage_item *stage_corrupt_list(struct list_head *head)
{
	struct stage_item *items = stage_alloc(NR_ITEMS * sizeof(*items));

	INIT_LIST_HEAD(head);
	for (int i = 0; i < NR_ITEMS; i++) {
		items[i].id = 100 + i;
		list_add_tail(&items[i].node, head);
	}
	items[NR_ITEMS - 1].node.next = &items[2].node;
	return items;
}

void stage_mend_list(struct list_head *head, struct stage_item *items)
{
	WRITE_ONCE(items[NR_ITEMS - 1].node.next, head);
}
