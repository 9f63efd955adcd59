// SPDX-License-Identifier: GPL-2.0
/* x86: memory that is to outlive a reset. */
#include <linux/kernel.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <asm/cacheflush.h>
#include <asm/e820/api.h>

#include "arch/persist.h"
#include "compat/boot.h"

void nw_write_back(void *start, unsigned int bytes)
{
	clflush_cache_range(start, bytes);
}

/* @list has entries between commas. SIZE!ADDRESS makes a disk, of which no part is taken. */
static bool reserves(char *list, phys_addr_t start, size_t bytes)
{
	for (char *entry; (entry = strsep(&list, ","));) {
		u64 size = memparse(entry, &entry), address;

		if (*entry != '#' && *entry != '$' && *entry != '!')
			continue;
		address = memparse(entry + 1, NULL);
		if (address <= start && bytes <= size && start - address <= size - bytes &&
		    (*entry != '!' || bytes == size))
			return true;
	}
	return false;
}

/* The kernel's map does not tell what memmap= has reserved from what the firmware has. */
const char *nw_why_not_set_aside(phys_addr_t start, size_t bytes)
{
	char *line = nw_command_line(), *rest = line, *word;
	bool found = false;

	if (!line)
		return "/proc/cmdline cannot be read";
	while (!found && (word = strsep(&rest, " \t\n\"")) && strcmp(word, "--"))
		found = strstarts(word, "memmap=") && reserves(strchr(word, '=') + 1, start, bytes);
	kfree(line);
	if (!found)
		return "no memmap=SIZE#ADDRESS on the kernel's command line sets it aside";
	for (phys_addr_t at = start; at < start + bytes; at += PAGE_SIZE) {
		if (!nw_may_be_ram(at, at + PAGE_SIZE))
			return "the firmware does not list it as memory";
	}
	return NULL;
}
