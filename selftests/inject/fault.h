/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_FAULT_H
#define INJECT_FAULT_H

#include <linux/ktime.h>

/**
 * struct fault - one run of a bug
 * @end_ns: when it ends by itself
 * @releases: the value of inject_releases at its start
 * @arg: the bug's own argument
 */
struct fault {
	u64 end_ns;
	int releases;
	unsigned int arg;
};

/* Each file offers a list of these, which ends with an empty entry. */
struct bug {
	const char *name;
	void (*run)(const struct fault *fault);
};

/* Only fault.c writes it. Reading it inline keeps a stuck CPU's samples in the bug. */
extern atomic_t inject_releases;

/* End every fault that has started. */
void inject_release(void);

/* Count a bug as being in place. Context: Any. */
void inject_begun(void);

/* How many bugs have got into place since the module was loaded. */
int inject_nr_begun(void);

/* Run a bug in a kernel thread on this CPU, until it returns or dies. */
void inject_in_thread(void (*run)(const struct fault *fault), const struct fault *fault);

/* The next @ms of @fault, or all of it if that is zero. */
static inline struct fault fault_within(const struct fault *fault, unsigned int ms)
{
	struct fault part = *fault;

	if (ms)
		part.end_ns = min(part.end_ns, ktime_get_mono_fast_ns() + (u64)ms * NSEC_PER_MSEC);
	return part;
}

static __always_inline bool fault_is_over(const struct fault *fault)
{
	return atomic_read(&inject_releases) != fault->releases ||
	       ktime_get_mono_fast_ns() >= fault->end_ns;
}

/* Keeps most samples in the caller, rather than in the clock that it reads. */
static __always_inline void burn(void)
{
	for (int i = 0; i < 10000; i++)
		barrier();
}

static __always_inline void burn_until_over(const struct fault *fault)
{
	while (!fault_is_over(fault))
		burn();
}

#endif
