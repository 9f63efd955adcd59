/* SPDX-License-Identifier: GPL-2.0 */
/* How the kernel words its complaints about a lock that may have been left held. */
#ifndef NW_WORDING_H
#define NW_WORDING_H

#include <linux/types.h>

enum nw_complaint_kind {
	NW_COMPLAINT_NONE,
	NW_COMPLAINT_SLEPT,	/* a task slept, or might have, in atomic context */
	NW_COMPLAINT_EXITED,	/* a task exited in atomic context */
	NW_COMPLAINT_LEAKED,	/* a callback or a system call returned in it, or with a lock */
};

#define NW_NR_COMPLAINT_KINDS (NW_COMPLAINT_LEAKED + 1)

enum nw_complaint_part {
	NW_PART_WHOLE,
	NW_PART_OPENING,	/* the pid is in a later message */
	NW_PART_SEQUEL,		/* that later message */
};

struct nw_wording {
	enum nw_complaint_kind kind;
	enum nw_complaint_part part;
	u32 pid;	/* 0 if it names none */
};

/* @text is one message without its prefixes. Returns all zeros if that is no complaint. */
struct nw_wording nw_parse_complaint(const char *text);

#endif
