/* SPDX-License-Identifier: GPL-2.0 */
/* What processes have mapped as code. A file is held open, so that it can be read when gone. */
#ifndef SYMBOLS_IMAGE_H
#define SYMBOLS_IMAGE_H

#include <sys/stat.h>

#include "debug_info.h"
#include "symtab.h"

/**
 * struct map_info - a mapping of code, as the kernel describes it
 * @pid: whose
 * @parent: of @pid, which is likely to see the same files and to outlive it; or zero
 * @start: its first address
 * @end: the first after it
 * @offset: of @start in the file
 * @path: as the process sees it; or a name in brackets, or empty, where there is no file
 * @build_id: of the file, if the kernel gave it
 * @device: of the file, if not
 * @inode: likewise
 */
struct map_info {
	pid_t pid, parent;
	uint64_t start, end, offset;
	const char *path;
	struct build_id build_id;
	uint64_t device, inode;
};

enum image_kind { IMAGE_FILE, IMAGE_VDSO, IMAGE_ANONYMOUS };

/**
 * struct image - one version of one file, shared by all that map it
 * @kind: what is behind it
 * @serial: tells it from every other image
 * @path: without "(deleted)"
 * @name: the last part of @path
 * @build_id: from the kernel or, once it is loaded, from the file
 * @key: how the kernel told it from other files; @key.path is @path
 * @users: references
 * @listed: it is what @key stands for at present
 * @fd: -1 until the file is found, and after it is loaded
 * @info: of @fd, when it was opened
 * @loaded: an attempt was made, so @symtab is final
 * @symtab: NULL for what is not ELF
 * @debug: NULL unless it is loaded, and has debug information
 * @debug_is_apart: that is in a file of its own
 */
struct image {
	enum image_kind kind;
	uint64_t serial;
	char *path;
	const char *name;
	struct build_id build_id;
	struct map_info key;
	unsigned int users;
	bool listed;
	int fd;
	struct stat info;
	bool loaded;
	struct symtab *symtab;
	struct debug_info *debug;
	bool debug_is_apart;
};

/* Each of these gives a reference. */
struct image *image_get(const struct map_info *map);
struct image *image_share(struct image *image);

void image_put(struct image *image);

/* Loads it on first use. Debug files are looked for as we see them, and as @pid does. */
struct symtab *image_symtab(struct image *image, pid_t pid);

/* Opens anew the file of image->debug, which @pid has mapped from @start to @end; or gives -1. */
int image_debug_file(const struct image *image, pid_t pid, uint64_t start, uint64_t end);

#endif
