// SPDX-License-Identifier: GPL-2.0
/* Counts the memory that symbols take. */
#include "budget.h"
#include "lib/message.h"

static size_t taken;

bool budget_take(size_t bytes)
{
	static bool told;

	if (bytes <= BUDGET_BYTES - taken) {
		taken += bytes;
		return true;
	}
	if (!told)
		note("symbols would take more than %lu MiB, so some functions go unnamed. -p records fewer programs.",
		     BUDGET_BYTES >> 20);
	told = true;
	return false;
}

void budget_return(size_t bytes)
{
	taken -= bytes;
}

size_t budget_left(void)
{
	return BUDGET_BYTES - taken;
}
