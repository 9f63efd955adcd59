// SPDX-License-Identifier: GPL-2.0
/* While it is loaded, it spends some time in inlined functions, in each of three sections. */
#include <linux/ktime.h>
#include <linux/module.h>

/* By the time that this CPU runs, so that a busy host cannot take all of it away. */
#define spend_time() do {						\
	for (u64 spent = 0; spent < 100 * NSEC_PER_MSEC;) {		\
		u64 start = ktime_get_ns();				\
									\
		for (int i = 0; i < 100000; i++)			\
			barrier();					\
		spent += min_t(u64, ktime_get_ns() - start, NSEC_PER_MSEC); \
		cond_resched();						\
	}								\
} while (0)

static __always_inline void within_text(void)
{
	spend_time();
}

static __always_inline void within_unlikely(void)
{
	spend_time();
}

static __always_inline void within_init(void)
{
	spend_time();
}

static noinline void in_text(void)
{
	within_text();
}

static noinline __section(".text.unlikely") void in_unlikely(void)
{
	within_unlikely();
}

static __always_inline void call_others(void)
{
	in_text();
	in_unlikely();
}

static int __init inlined_init(void)
{
	call_others();
	within_init();
	return 0;
}

static void __exit inlined_exit(void)
{
}

module_init(inlined_init);
module_exit(inlined_exit);

MODULE_DESCRIPTION("Runs inlined functions, to test nmiwatch's names for them");
MODULE_LICENSE("GPL");
