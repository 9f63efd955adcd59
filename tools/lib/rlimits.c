// SPDX-License-Identifier: GPL-2.0
/* Sets our own resource limits, and keeps the original ones for COMMAND. */
#include <stdbool.h>
#include <sys/resource.h>

#include "rlimits.h"

/* Profiles and symbols have budgets well below this. It is for what a library may be led to ask. */
#define MAX_DATA_BYTES (2UL << 30)

static struct rlimit other_files, other_data;
static bool are_set;

void rlimits_set(void)
{
	if (are_set || getrlimit(RLIMIT_NOFILE, &other_files) ||
	    getrlimit(RLIMIT_DATA, &other_data))
		return;
	other_files.rlim_cur = other_files.rlim_max;
	if (other_data.rlim_cur > MAX_DATA_BYTES)
		other_data.rlim_cur = MAX_DATA_BYTES;
	are_set = true;
	rlimits_swap();
}

void rlimits_swap(void)
{
	struct rlimit files = other_files, data = other_data;

	if (!are_set)
		return;
	prlimit(0, RLIMIT_NOFILE, &files, &other_files);
	prlimit(0, RLIMIT_DATA, &data, &other_data);
}
