// SPDX-License-Identifier: GPL-2.0
/* Stands in for a kernel and for a module. The test finds the lines by their comments. */
int ready;

void acme_poll(void)
{			/* entry */
	while (!ready)
		;
}

static inline __attribute__((__always_inline__)) void acme_wait(void)
{
	acme_poll();	/* inlined */
}

void acme_reset(void)
{
	acme_wait();	/* call */
	ready = 0;
}
