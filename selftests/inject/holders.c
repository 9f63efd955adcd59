// SPDX-License-Identifier: GPL-2.0
/* Holders of a mutex that seem to be the cause where they are, and are not. */
#include <linux/mutex.h>

#include "holders.h"
#include "nap.h"

static DEFINE_MUTEX(inject_held_mutex);
static DEFINE_MUTEX(inject_writers_mutex);
static bool written;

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

const struct bug holder_bugs[] = {
	{ "holder_wait", inject_holder_wait },
	{ "holder_retry", inject_holder_retry },
	{ "holder_toil", inject_holder_toil },
	{ "holder_poll", inject_holder_poll },
	{ "writer", inject_writer },
	{ "writer_block", inject_writer_block },
	{}
};
