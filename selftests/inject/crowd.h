/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_CROWD_H
#define INJECT_CROWD_H

#include <linux/atomic.h>

/**
 * struct crowd - kernel threads named "inject_crowd" that each call a function once, and exit
 * @run: that function
 * @data: its argument
 * @threads: a reference to each
 * @size: how many there are
 * @started: how many have got to @run
 * @finished: how many are past it
 */
struct crowd {
	void (*run)(void *data);
	void *data;
	struct task_struct **threads;
	unsigned int size;
	atomic_t started;
	atomic_t finished;
};

/* Returns once all have started: whether there are as many as @size. */
bool crowd_start(struct crowd *crowd, unsigned int size, void (*run)(void *data), void *data);

/* Waits, without looking blocked, until all have exited. */
void crowd_join(struct crowd *crowd);

#endif
