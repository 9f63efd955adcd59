// SPDX-License-Identifier: GPL-2.0
/* One bug under many names, for more culprits than the metrics have labels. */
#include <linux/irqflags.h>

#include "many.h"

static unsigned int latest;

/* The store makes each differ, so that the compiler keeps them apart. */
#define CULPRIT(nr)								\
static noinline void inject_culprit_##nr(const struct fault *fault)		\
{										\
	WRITE_ONCE(latest, nr);							\
	burn_until_over(fault);							\
}

CULPRIT(0) CULPRIT(1) CULPRIT(2) CULPRIT(3) CULPRIT(4) CULPRIT(5)
CULPRIT(6) CULPRIT(7) CULPRIT(8) CULPRIT(9) CULPRIT(10) CULPRIT(11)
CULPRIT(12) CULPRIT(13) CULPRIT(14) CULPRIT(15) CULPRIT(16) CULPRIT(17)

/* Spins with interrupts off, in inject_culprit_ARG(). */
static void inject_one_of_many(const struct fault *fault)
{
	static void (*const culprits[])(const struct fault *fault) = {
		inject_culprit_0, inject_culprit_1, inject_culprit_2, inject_culprit_3,
		inject_culprit_4, inject_culprit_5, inject_culprit_6, inject_culprit_7,
		inject_culprit_8, inject_culprit_9, inject_culprit_10, inject_culprit_11,
		inject_culprit_12, inject_culprit_13, inject_culprit_14, inject_culprit_15,
		inject_culprit_16, inject_culprit_17,
	};

	local_irq_disable();
	inject_begun();
	culprits[fault->arg % ARRAY_SIZE(culprits)](fault);
	local_irq_enable();
}

const struct bug many_bugs[] = {
	{ "one_of_many", inject_one_of_many },
	{}
};
