/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_H
#define INJECT_H

#include <linux/timekeeping.h>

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

struct bug {
	const char *name;
	void (*run)(const struct fault *fault);
};

/* Each list ends with an empty entry. */
extern const struct bug console_bugs[];
extern const struct bug excused_bugs[];
extern const struct bug hardware_bugs[];
extern const struct bug lock_bugs[];
extern const struct bug masked_bugs[];
extern const struct bug probe_bugs[];
extern const struct bug storm_bugs[];
extern const struct bug work_bugs[];
extern const struct bug write_bugs[];

extern atomic_t inject_releases;

/* As in linux/nmiwatch.h; this module also builds apart from that. */
void nmiwatch_excuse_begin(void);
void nmiwatch_excuse_end(void);

/* Count a bug as being in place. Context: Any. */
void inject_begun(void);

/* Run a bug in a kernel thread on this CPU, until it returns or dies. */
void inject_in_thread(void (*run)(const struct fault *fault), const struct fault *fault);

/* Lockdep would report our deadlocks, and then turn itself off. */
void inject_hide_locks(void);

/* Whether a CPU has come to wait for one of our spinlocks. Context: Any. */
bool inject_has_waiter(void);

/* Unlock what deadlocked or dead holders cannot. */
void inject_rescue(void);

/* Add or remove an idle driver that can freeze the tick. */
int inject_idle_driver(bool wanted);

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
