/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNIT_LINUX_KMSG_DUMP_H
#define UNIT_LINUX_KMSG_DUMP_H

#include <linux/types.h>

struct kmsg_dump_iter {
	u64 cur_seq;
	u64 next_seq;
};

void kmsg_dump_rewind(struct kmsg_dump_iter *iter);
bool kmsg_dump_get_line(struct kmsg_dump_iter *iter, bool syslog, char *line, size_t size,
			size_t *len);

#endif
