/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_PROPS_H
#define BUGS_PROPS_H

#include <linux/list.h>
#include <linux/types.h>
#include <linux/workqueue.h>

#define STAGE_COMMAND	0x10
#define STAGE_STATUS	0x24
#define STAGE_BUSY	0x4
#define STAGE_BUFFER	4096

struct stage_item {
	unsigned int id, age;
	struct list_head node;
};

/* Zeroed memory, and a queue that is ordered or per CPU. They last until stage_free_all(). */
void *stage_alloc(size_t size);
struct workqueue_struct *stage_queue(bool ordered);
void stage_free_all(void);

/* Those of a device that is busy. */
void __iomem *stage_registers(void);
/* How often a loop can read one in that time. stage_calibrate() measures it. */
unsigned int stage_reads_in(unsigned int us);
void stage_calibrate(void);

/* Returns the items of a list that never leads back to its head. */
struct stage_item *stage_corrupt_list(struct list_head *head);
void stage_mend_list(struct list_head *head, struct stage_item *items);

#endif
