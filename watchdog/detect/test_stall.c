// SPDX-License-Identifier: GPL-2.0
/* What the selftest and the detectors tell each other of its stall. */
#include <linux/cache.h>
#include <linux/compiler.h>

#include "test_stall.h"

struct nw_test_stall nw_test_stall __read_mostly = { .running_on = -1, .spinning_on = -1 };

void nw_test_stall_begin(unsigned int cpu)
{
	nw_test_stall.length_ns = 0;
	nw_test_stall.samples = 0;
	nw_test_stall.stack.nr_frames = 0;
	WRITE_ONCE(nw_test_stall.missed, false);
	WRITE_ONCE(nw_test_stall.running_on, cpu);
}

void nw_test_stall_set_spinning(bool spinning)
{
	WRITE_ONCE(nw_test_stall.spinning_on, spinning ? nw_test_stall.running_on : -1);
}

void nw_test_stall_end(void)
{
	WRITE_ONCE(nw_test_stall.running_on, -1);
}

void nw_test_stall_seen(u64 length_ns, const struct nw_profile *profile)
{
	if (!profile->nr_stacks || length_ns < nw_test_stall.length_ns)
		return;
	nw_test_stall.length_ns = length_ns;
	nw_test_stall.samples = profile->samples;
	nw_test_stall.stack = profile->stacks[0].stack;
}

void nw_test_stall_missed(void)
{
	WRITE_ONCE(nw_test_stall.missed, true);
}
