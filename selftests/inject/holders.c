// SPDX-License-Identifier: GPL-2.0
/* Holders of a mutex that seem to be the cause where they are, and are not. */
#include <linux/klist.h>
#include <linux/mempool.h>
#include <linux/mm.h>
#include <linux/mutex.h>

#include "holders.h"
#include "nap.h"

static DEFINE_MUTEX(inject_held_mutex);
static DEFINE_MUTEX(inject_writers_mutex);
static bool written;
static unsigned int requests;
static DEFINE_KLIST(used_list, NULL, NULL);
static struct klist_node used_node;

static noinline void inject_holder_wait(const struct fault *fault)
{
	inject_begun();
	mutex_lock(&inject_held_mutex);
	mutex_unlock(&inject_held_mutex);
}

static noinline bool inject_ask_once(const struct fault *fault)
{
	DECLARE_COMPLETION_ONSTACK(answer);

	return wait_for_completion_timeout(&answer, HZ) || fault_is_over(fault);
}

/* Each try takes a second, and does end. */
static noinline void inject_holder_retry(const struct fault *fault)
{
	mutex_lock(&inject_held_mutex);
	inject_begun();
	while (!inject_ask_once(fault))
		cpu_relax();
	mutex_unlock(&inject_held_mutex);
}

/* For another task to keep from its CPU. */
static noinline void inject_holder_toil(const struct fault *fault)
{
	mutex_lock(&inject_held_mutex);
	inject_begun();
	while (!fault_is_over(fault)) {
		burn();
		cond_resched();
	}
	mutex_unlock(&inject_held_mutex);
}

/* Start "writer_block" first, and then "writer", which ends this. */
static noinline void inject_holder_poll(const struct fault *fault)
{
	mutex_lock(&inject_held_mutex);
	inject_begun();
	while (!READ_ONCE(written))
		msleep(20);
	mutex_unlock(&inject_held_mutex);
}

static noinline void inject_writer(const struct fault *fault)
{
	WRITE_ONCE(written, false);
	inject_begun();
	mutex_lock(&inject_writers_mutex);
	WRITE_ONCE(written, true);
	mutex_unlock(&inject_writers_mutex);
}

static noinline void inject_writer_block(const struct fault *fault)
{
	mutex_lock(&inject_writers_mutex);
	inject_begun();
	sleep_until_over(fault);
	mutex_unlock(&inject_writers_mutex);
}

/* The pool has one element, and gets no other until the bug is over. */
static void *make_element(gfp_t flags, void *fault)
{
	return !requests++ || fault_is_over(fault) ? &requests : NULL;
}

static void drop_element(void *element, void *fault)
{
}

/* The kernel's function waits for the element, which this one has. */
static noinline void inject_holder_alloc(const struct fault *fault)
{
	mempool_t *pool;
	void *first;

	requests = 0;
	pool = mempool_create(1, make_element, drop_element, (void *)fault);
	if (!pool)
		return;
	first = mempool_alloc(pool, GFP_KERNEL);
	mutex_lock(&inject_held_mutex);
	inject_begun();
	mempool_free(mempool_alloc(pool, GFP_KERNEL), pool);
	mutex_unlock(&inject_held_mutex);
	mempool_free(first, pool);
	mempool_destroy(pool);
}

static void inject_use_node(const struct fault *fault)
{
	struct klist_iter iter;

	klist_add_tail(&used_node, &used_list);
	klist_iter_init_node(&used_list, &iter, &used_node);
	inject_begun();
	idle_until_over(fault);
	klist_iter_exit(&iter);
}

/* It must follow "use_node", and calls the kernel's function that waits as if it were a driver. */
static noinline void inject_holder_remove(const struct fault *fault)
{
	void (*remove)(struct klist_node *node) = klist_remove;

	OPTIMIZER_HIDE_VAR(remove);
	mutex_lock(&inject_held_mutex);
	inject_begun();
	remove(&used_node);
	mutex_unlock(&inject_held_mutex);
}

/* The kernel's function takes the lock again. The release kills the task. */
static noinline void inject_relock_by_helper(const struct fault *fault)
{
	struct nap nap;

	lockdep_off();
	mmap_write_lock(current->mm);
	inject_begun();
	if (nap_begin(&nap, fault, current))
		vm_munmap(0, PAGE_SIZE);
	nap_end(&nap);
	mmap_write_unlock(current->mm);
	lockdep_on();
}

const struct bug holder_bugs[] = {
	{ "holder_wait", inject_holder_wait },
	{ "holder_retry", inject_holder_retry },
	{ "holder_toil", inject_holder_toil },
	{ "holder_poll", inject_holder_poll },
	{ "holder_alloc", inject_holder_alloc },
	{ "use_node", inject_use_node },
	{ "holder_remove", inject_holder_remove },
	{ "relock_by_helper", inject_relock_by_helper },
	{ "writer", inject_writer },
	{ "writer_block", inject_writer_block },
	{}
};
