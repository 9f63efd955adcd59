// SPDX-License-Identifier: GPL-2.0
/* The clients of the core. */
#include "client.h"

#define MAX_CLIENTS 2

const struct nw_client *nw_clients[MAX_CLIENTS + 1] __read_mostly;

void nw_add_client(const struct nw_client *client)
{
	static unsigned int count;

	if (!WARN_ON(count == MAX_CLIENTS))
		WRITE_ONCE(nw_clients[count++], client);
}
