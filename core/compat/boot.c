// SPDX-License-Identifier: GPL-2.0
/* The command line and the boot's id, from /proc. */
#include <linux/fs.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <asm/setup.h>

#include "compat/boot.h"

static bool read_line(const char *path, char *buf, size_t size)
{
	struct file *file = filp_open(path, O_RDONLY, 0);
	ssize_t len = -1;
	loff_t pos = 0;

	if (!IS_ERR(file)) {
		len = kernel_read(file, buf, size - 1, &pos);
		filp_close(file, NULL);
	}
	buf[max_t(ssize_t, len, 0)] = '\0';
	*strchrnul(buf, '\n') = '\0';
	return len >= 0;
}

char *nw_command_line(void)
{
#ifdef MODULE
	/* A boot configuration adds to what the loader has passed. */
	size_t size = 4 * COMMAND_LINE_SIZE;
	char *line = kmalloc(size, GFP_KERNEL);

	if (line && read_line("/proc/cmdline", line, size))
		return line;
	kfree(line);
	return NULL;
#else
	return kstrdup(saved_command_line, GFP_KERNEL);
#endif
}

void nw_boot_id(char *buf, size_t size)
{
	*buf = '\0';
	/* The first reader makes the id, and must not spoil it for the others. */
	if (__is_defined(MODULE) && rng_is_initialized())
		read_line("/proc/sys/kernel/random/boot_id", buf, size);
}
