/* SPDX-License-Identifier: GPL-2.0 */
/* A task's registers and stack at one instant. They can be studied at leisure, while it runs on. */
#ifndef NW_HUNG_IMAGE_H
#define NW_HUNG_IMAGE_H

#include "analysis/insn.h"
#include "compat/sleeper.h"
#include "watchdog/incident/profile.h"

/* The scheduler's and an interrupt's, above those of a task that was preempted. */
#define NW_SPARE_FRAMES 10

/**
 * struct nw_image - a task at one instant
 * @in_user: it was in user space; nothing else is valid then
 * @state: its __state; TASK_RUNNING also if it has only been preempted
 * @in_iowait: the kernel counts its sleep as one for I/O
 * @in_spinlock: it waits for one that sleeps
 * @switches: how often it had left a CPU
 * @entry: the function of its work item, or else of its kernel thread; or zero
 * @stack: its frames. If an interrupt has preempted it, those under that.
 * @regs: its registers at the first
 * @known: a bit for each of them that is valid
 * @outer_regs: where on its stack an exception has saved others, or zero
 * @base: the lowest address of its stack
 * @sleeper: the part of that which is in use
 * @frames: scratch
 * @words: what @sleeper points to, and then @regs
 */
struct nw_image {
	bool in_user;
	unsigned int state;
	bool in_iowait;
	bool in_spinlock;
	unsigned long switches;
	u64 entry;
	struct nw_stack stack;
	u64 regs[NW_REG_FLAGS];
	u32 known;
	unsigned long outer_regs;
	u64 base;
	struct nw_sleeper sleeper;
	u64 frames[NW_STACK_DEPTH + NW_SPARE_FRAMES];
	u64 words[THREAD_SIZE / sizeof(u64) + NW_REG_FLAGS];
};

/* Where @address of the task's stack is in the copy. NULL unless all of @size bytes are. */
static inline const void *nw_in_image(const struct nw_image *image, u64 address, size_t size)
{
	if (!nw_is_on_stack(&image->sleeper, address) ||
	    !nw_is_on_stack(&image->sleeper, address + size - 1))
		return NULL;
	return (const void *)image->words + (address - image->sleeper.sp);
}

/* Fails if the task is gone, does not keep still, or its CPU takes no interrupt. May sleep. */
bool nw_take_image(struct nw_image *image, u32 tid);

int nw_image_setup(void);

#endif
