// SPDX-License-Identifier: GPL-2.0
/* Finds the file behind a mapping, checks that it is the same one, and loads its symbols. */
#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "debug_file.h"
#include "files.h"
#include "image.h"
#include "lib/alloc.h"
#include "lib/lookup.h"
#include "lib/text.h"

#define DELETED " (deleted)"

/* The images that are listed. */
static void *tree;

static int compare_images(const void *left, const void *right)
{
	const struct map_info *a = &((const struct image *)left)->key;
	const struct map_info *b = &((const struct image *)right)->key;

	if (a->inode != b->inode)
		return a->inode < b->inode ? -1 : 1;
	if (a->device != b->device)
		return a->device < b->device ? -1 : 1;
	return strcmp(a->build_id.hex, b->build_id.hex) ?: strcmp(a->path, b->path);
}

static bool is_the_file(int fd, const struct map_info *map)
{
	struct elf_file file;
	struct stat info;
	bool same;

	/* On btrfs and overlayfs, stat() gives other devices and high bits than a mapping has. */
	if (!map->build_id.size)
		return !fstat(fd, &info) && (uint32_t)info.st_ino == (uint32_t)map->inode;
	same = elf_file_open(&file, fd) && !strcmp(file.build_id.hex, map->build_id.hex);
	elf_file_close(&file);
	return same;
}

static int open_if_same(int handle, const struct map_info *map)
{
	int fd = file_open(handle);

	if (fd < 0 || is_the_file(fd, map))
		return fd;
	close(fd);
	return -1;
}

/* The process may have gone, and its file been replaced. Whatever is found is checked. */
static int find_file(const struct map_info *map)
{
	pid_t tid = living_thread(map->pid);
	char mapped[80], program[32];
	int fd;

	snprintf(mapped, sizeof(mapped), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid,
		 map->start, map->end);
	snprintf(program, sizeof(program), "/proc/%d/exe", tid);
	fd = open_if_same(open(mapped, O_PATH | O_CLOEXEC), map);
	if (fd < 0)
		fd = open_if_same(file_locate(map->pid, map->path), map);
	if (fd < 0)
		fd = open_if_same(open(program, O_PATH | O_CLOEXEC), map);
	if (fd < 0 && map->parent)
		fd = open_if_same(file_locate(map->parent, map->path), map);
	if (fd < 0)
		fd = open_if_same(file_locate(0, map->path), map);
	return fd;
}

static void unlist(struct image *image)
{
	if (image->listed)
		tdelete(image, &tree, compare_images);
	image->listed = false;
}

static enum image_kind kind_of(const struct map_info *map)
{
	/* A 32-bit process has another vdso than ours. */
	if (!strcmp(map->path, "[vdso]") && map->start > UINT32_MAX)
		return IMAGE_VDSO;
	return map->inode || map->build_id.size ? IMAGE_FILE : IMAGE_ANONYMOUS;
}

static struct image *new_image(const struct image *like)
{
	struct image *image = xcalloc(1, sizeof(*image));

	*image = *like;
	image->serial = next_serial();
	image->path = xstrdup(like->path);
	image->key.path = image->path;
	image->name = (strrchr(image->path, '/') ?: image->path - 1) + 1;
	image->build_id = like->key.build_id;
	image->fd = -1;
	image->listed = true;
	tree_add(image, &tree, compare_images);
	return image;
}

static char *tidy_path(const struct map_info *map, enum image_kind kind)
{
	char *path;

	if (kind == IMAGE_ANONYMOUS)
		return xstrdup("[anon]");
	path = xstrdup(map->path);
	if (ends_with(path, DELETED))
		path[strlen(path) - strlen(DELETED)] = '\0';
	return path;
}

struct image *image_get(const struct map_info *map)
{
	struct image like = { .kind = kind_of(map), .key = *map }, *image, **found;
	int fd = -1;

	like.path = tidy_path(map, like.kind);
	like.key.path = like.path;
	found = tfind(&like, &tree, compare_images);
	image = found ? *found : NULL;
	/* Only a build id vouches for the content: an inode can be written over, or used again. */
	if (like.kind == IMAGE_FILE &&
	    !(image && map->build_id.size && (image->symtab || image->fd >= 0)))
		fd = find_file(&like.key);
	if (image && fd >= 0 && !file_is_unchanged(fd, &image->info)) {
		unlist(image);
		image = NULL;
	}
	if (!image) {
		image = new_image(&like);
		if (fd >= 0 && !fstat(fd, &image->info))
			image->fd = fd;
	}
	if (fd >= 0 && fd != image->fd)
		close(fd);
	free(like.path);
	return image_share(image);
}

struct image *image_share(struct image *image)
{
	image->users++;
	return image;
}

static void close_file(struct image *image)
{
	if (image->fd >= 0)
		close(image->fd);
	image->fd = -1;
}

void image_put(struct image *image)
{
	if (--image->users)
		return;
	unlist(image);
	close_file(image);
	symtab_free(image->symtab);
	debug_info_disown(image->debug);
	free(image->path);
	free(image);
}

/* A build id outlasts a touch, but nothing may change while the file is read. */
static bool is_as_mapped(struct image *image)
{
	if (image->key.build_id.size)
		return !fstat(image->fd, &image->info) && is_the_file(image->fd, &image->key);
	return file_is_unchanged(image->fd, &image->info);
}

static struct symtab *load(struct image *image, pid_t pid)
{
	struct elf_file code, debug = {};
	struct symtab *symtab;
	int fd;

	if (image->kind == IMAGE_VDSO ? !elf_file_open_vdso(&code) :
	    image->fd < 0 || !is_as_mapped(image) || !elf_file_open(&code, image->fd))
		return NULL;
	image->build_id = code.build_id;
	fd = debug_file_with_symbols(&debug, &code.build_id, pid);
	symtab = symtab_load(&code, &debug);
	if (image->kind != IMAGE_VDSO && !file_is_unchanged(image->fd, &image->info)) {
		symtab_free(symtab);
		symtab = NULL;
	} else if (debug.has_dwarf || (code.has_dwarf && image->fd >= 0)) {
		int source = debug.has_dwarf ? fd : image->fd;

		image->debug_is_apart = debug.has_dwarf;
		image->debug = debug_info_new(image->path, &image->build_id, NULL, 0);
		debug_info_give_file(image->debug, fcntl(source, F_DUPFD_CLOEXEC, 0), pid);
	}
	if (fd >= 0)
		close(fd);
	return symtab;
}

struct symtab *image_symtab(struct image *image, pid_t pid)
{
	if (image->loaded)
		return image->symtab;
	image->loaded = true;
	image->symtab = load(image, pid);
	close_file(image);
	/* It was gone, or written over. The next to map this version may have a copy. */
	if (!image->symtab && image->key.build_id.size)
		unlist(image);
	return image->symtab;
}

int image_debug_file(const struct image *image, pid_t pid, uint64_t start, uint64_t end)
{
	struct map_info map = image->key;
	int fd;

	if (image->debug_is_apart)
		return debug_file_by_id(&image->build_id, pid);
	map.pid = pid;
	map.start = start;
	map.end = end;
	map.build_id = image->build_id;
	fd = find_file(&map);
	if (fd < 0 || map.build_id.size || file_is_unchanged(fd, &image->info))
		return fd;
	close(fd);
	return -1;
}
