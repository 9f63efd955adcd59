// SPDX-License-Identifier: GPL-2.0
/* A copy of the latest report on a flood. With a stand-in beside the printer, it may lack lines. */
#include <linux/kmsg_dump.h>

#include "copy.h"
#include "log.h"
#include "report.h"

static const void *its_owner;
static bool copying;
static u64 first_seq;
/* Each line ends with a NUL, and the last byte is always one. */
static char lines[NW_REPORT_BYTES];
static size_t used;

void nw_copy_begin(const void *owner)
{
	struct kmsg_dump_iter iter;

	kmsg_dump_rewind(&iter);
	first_seq = iter.next_seq;
	its_owner = owner;
	used = 0;
	copying = true;
}

void nw_copy_line(const char *line)
{
	size_t at = READ_ONCE(used), len = strlen(line) + 1;

	if (!copying || at + len >= sizeof(lines))
		return;
	memcpy(lines + at, line, len);
	WRITE_ONCE(used, at + len);
}

void nw_copy_end(void)
{
	copying = false;
}

static bool is_lost(void)
{
	struct kmsg_dump_iter iter;

	kmsg_dump_rewind(&iter);
	/* Somebody has read and cleared it. */
	if (iter.cur_seq > first_seq)
		return false;
	/* This moves on from the oldest record that is left. */
	iter.cur_seq = first_seq;
	return kmsg_dump_get_line(&iter, false, NULL, 0, NULL) && iter.cur_seq > first_seq + 1;
}

void nw_say_copy_if_lost(const void *owner)
{
	if (cmpxchg(&its_owner, owner, NULL) != owner || !is_lost())
		return;
	nw_log(KERN_CRIT, "the flood has overwritten this report, so here it is again");
	for (size_t at = 0; at < READ_ONCE(used); at += strlen(lines + at) + 1)
		nw_printk(KERN_CRIT "%s\n", lines + at);
}
