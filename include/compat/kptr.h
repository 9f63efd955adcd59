/* SPDX-License-Identifier: GPL-2.0 */
/* kptr_restrict is not exported, but %pK obeys it. */
#ifndef NW_KPTR_H
#define NW_KPTR_H

#include <linux/kernel.h>
#include <linux/sched.h>
#include <linux/string.h>

/* Whether the present task may know where anything is in the kernel. */
static inline bool nw_may_see_addresses(void)
{
	char text[2 * sizeof(void *) + 1];

	snprintf(text, sizeof(text), "%pK", current);
	return text[strspn(text, "0")];
}

#endif
