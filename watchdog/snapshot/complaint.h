/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's earlier complaints that a spinning lock may have been left held. Any context. */
#ifndef NW_COMPLAINT_H
#define NW_COMPLAINT_H

#include <linux/types.h>

#include "wording.h"

#define NW_COMPLAINT_MESSAGES 320

struct nw_complaint {
	enum nw_complaint_kind kind;
	u32 pid;	/* 0 if it names none */
	u64 age_ns;	/* U64_MAX if the log has no time stamps */
	char text[120];	/* on one line, in printable ASCII */
};

/*
 * Searches the latest NW_COMPLAINT_MESSAGES, and returns how many complaints it has put in @found:
 * the newest of each pid, 0 included, and the newest first. @line is scratch space. A message that
 * does not fit there is missed; 1024 bytes are enough.
 */
unsigned int nw_find_complaints(struct nw_complaint *found, unsigned int max, u64 max_age_ns,
				char *line, size_t line_size);

#endif
