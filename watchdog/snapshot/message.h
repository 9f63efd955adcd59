/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the kernel's log, without a lock. Any context. */
#ifndef NW_MESSAGE_H
#define NW_MESSAGE_H

#include <linux/kmsg_dump.h>
#include <linux/types.h>

struct nw_message {
	char *text;	/* its lines without their prefixes, and without the last newline */
	u64 time_ns;	/* by local_clock() */
	bool has_time;	/* not with printk.time=0 */
	bool from_user;	/* written to /dev/kmsg */
};

/* Sets @iter to the latest @count messages. */
void nw_seek_latest(struct kmsg_dump_iter *iter, unsigned int count);

/* Returns false at the end. The text is kept in @line, and lacks the lines that do not fit. */
bool nw_next_message(struct kmsg_dump_iter *iter, struct nw_message *message, char *line,
		     size_t size);

#endif
