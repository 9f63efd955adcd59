/* SPDX-License-Identifier: GPL-2.0 */
/* The selftest's stall, which is on purpose. There is one at a time; ../selftest.c causes it. */
#ifndef NW_TEST_STALL_H
#define NW_TEST_STALL_H

#include "watchdog/incident/profile.h"

struct nw_test_stall {
	/* The selftest's task writes these. Each is a CPU, or -1. */
	int running_on;		/* its limits are the selftest's */
	int spinning_on;	/* the stall that ends next there is the selftest's */
	/* That CPU writes these as the stall ends. */
	u64 length_ns;
	u32 samples;
	struct nw_stack stack;	/* the commonest */
	/* Its buddy writes this. */
	bool missed;
};

/* Only test_stall.c writes it. */
extern struct nw_test_stall nw_test_stall;

static inline bool nw_is_test_stall(unsigned int cpu)
{
	return READ_ONCE(nw_test_stall.spinning_on) == cpu;
}

/* For the selftest. Beginning forgets the last result. */
void nw_test_stall_begin(unsigned int cpu);
void nw_test_stall_set_spinning(bool spinning);
void nw_test_stall_end(void);

/* For the detectors. */
void nw_test_stall_seen(u64 length_ns, const struct nw_profile *profile);
void nw_test_stall_missed(void);

#endif
