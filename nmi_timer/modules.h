/* SPDX-License-Identifier: GPL-2.0 */
/* Tells sessions the functions of each module that is loaded. All of these may sleep. */
#ifndef NW_MODULES_H
#define NW_MODULES_H

#include <linux/fs.h>

/* The modules that one reader has yet to hear of. modules.c writes it, under its lock. */
struct nw_module_queue {
	struct list_head link;
	unsigned int head, tail;	/* how many were put in, and taken out */
	bool overrun;			/* one could not be put in */
	struct nw_listing *listings[256];
};

void nw_modules_setup(void);
void nw_modules_shutdown(void);
void nw_module_queue_setup(struct nw_module_queue *queue);
void nw_module_queue_shutdown(struct nw_module_queue *queue);

/* It does not wait for a module. @to has NMIWATCH_MAX_MODULE_BYTES. */
ssize_t nw_module_queue_read(struct nw_module_queue *queue, const struct file *file,
			     void __user *to);

#endif
