/* SPDX-License-Identifier: GPL-2.0 */
/* A child process that looks up some addresses in one file's debug information, and ends. */
#ifndef SYMBOLS_DEBUG_READER_H
#define SYMBOLS_DEBUG_READER_H

#include <stdint.h>
#include <sys/types.h>

/* Where a section of a module has been loaded, or a symbol of the kernel's. */
struct anchor {
	char *name;
	uint64_t address;
};

/**
 * struct debug_input - what is read
 * @fd: has DWARF
 * @shared_fd: dwz's file for that, or -1
 * @anchors: if there are none, addresses are the file's own
 * @nr_anchors: how many
 */
struct debug_input {
	int fd, shared_fd;
	struct anchor *anchors;
	size_t nr_anchors;
};

/*
 * Returns the child, or -1. For each address in turn it writes to @out a byte that counts the
 * lines, and then for each line, from the innermost, three strings with their terminators: the
 * inlined function, the file and the line's number. The last line's function is empty, and so is a
 * file that is not known. It takes at most @bytes of memory, and may end anywhere.
 */
pid_t debug_reader_start(const struct debug_input *input, const uint64_t *addresses, size_t count,
			 int out, size_t bytes);

#endif
