// SPDX-License-Identifier: GPL-2.0
/* The users of the core. */
#include "client.h"

#define MAX_USERS 2

const struct nw_user *nw_users[MAX_USERS + 1] __read_mostly;

void nw_add_user(const struct nw_user *user)
{
	static unsigned int count;

	if (!WARN_ON(count == MAX_USERS))
		WRITE_ONCE(nw_users[count++], user);
}
