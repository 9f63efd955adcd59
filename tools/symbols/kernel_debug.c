// SPDX-License-Identifier: GPL-2.0
/* Knows where distributions and builds keep the kernel's debug files, and where it is loaded. */
#include <dirent.h>
#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "debug_file.h"
#include "kernel_debug.h"
#include "module/kmod.h"

/* Something goes between the two. */
struct place {
	const char *before, *after;
};

/* With the release. */
static const struct place vmlinux_places[] = {
	{ "/usr/lib/debug/boot/vmlinux-", "" },
	{ "/usr/lib/debug/boot/vmlinux-", ".debug" },
	{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
	{ "/usr/lib/debug/usr/lib/modules/", "/vmlinux" },
	{ "/usr/lib/debug/usr/lib/modules/", "/vmlinux.debug" },
	{ "/usr/lib/debug/vmlinux-", "" },
	{ "/lib/modules/", "/build/vmlinux" },
	{ "/lib/modules/", "/vmlinux" },
	{ "/boot/vmlinux-", "" },
};

/* With the path of the installed module, from /lib on and up to its .ko. */
static const struct place module_places[] = {
	{ "/usr/lib/debug", "" },
	{ "/usr/lib/debug", ".debug" },
	{ "/usr/lib/debug/usr", "" },
	{ "/usr/lib/debug/usr", ".debug" },
	{ "", "" },
	{ "/usr", "" },
};

static int search(const struct place *places, size_t count, const char *middle,
		  const struct build_id *id)
{
	int fd = -1;

	for (size_t i = 0; i < count && fd < 0; i++) {
		char *path = xasprintf("%s%s%s", places[i].before, middle, places[i].after);

		fd = debug_file_at(path, id, 0);
		free(path);
	}
	return fd;
}

/* A build tree has the modules that were stripped, or compressed, as they were installed. */
static int search_build_tree(const char *installed, const struct build_id *id)
{
	const char *within = strstr(installed, "/kernel/");
	char *path;
	int fd;

	if (!within)
		return -1;
	path = xasprintf("%.*s/build%s", (int)(within - installed), installed,
			 within + strlen("/kernel"));
	fd = debug_file_at(path, id, 0);
	free(path);
	return fd;
}

static int find_module(const struct region *region)
{
	char *installed = module_file(region->name);
	char *ending = installed ? strstr(basename(installed), ".ko") : NULL;
	int fd = -1;

	if (ending) {
		ending[strlen(".ko")] = '\0';
		fd = search(module_places, ARRAY_SIZE(module_places),
			    strstr(installed, "/lib/modules/") ?: installed, region->build_id);
		if (fd < 0)
			fd = search_build_tree(installed, region->build_id);
	}
	free(installed);
	return fd;
}

int kernel_debug_file(const struct region *region)
{
	int fd = debug_file_by_id(region->build_id, 0);
	struct utsname machine;

	if (fd >= 0 || !region->build_id->size)
		return fd;
	if (region->kind == REGION_MODULE)
		return find_module(region);
	uname(&machine);
	return search(vmlinux_places, ARRAY_SIZE(vmlinux_places), machine.release,
		      region->build_id);
}

static uint64_t read_address(DIR *directory, const char *name)
{
	int fd = openat(dirfd(directory), name, O_RDONLY | O_CLOEXEC);
	char text[32] = "";

	if (fd < 0)
		return 0;
	if (read(fd, text, sizeof(text) - 1) < 0)
		*text = '\0';
	close(fd);
	return strtoull(text, NULL, 16);
}

/* Returns how many. None, if the module that has its name now is not the one of @region. */
static size_t read_sections(const struct region *region, struct anchor **anchors)
{
	char *path = xasprintf("/sys/module/%s/sections", region->name);
	DIR *directory = opendir(path);
	struct dirent *entry;
	bool same = false;
	size_t count = 0;

	free(path);
	if (!directory)
		return 0;
	while ((entry = readdir(directory))) {
		uint64_t address = read_address(directory, entry->d_name);

		if (!address)
			continue;
		same |= address == region->start;
		*anchors = grow(*anchors, count, sizeof(**anchors));
		(*anchors)[count++] = (struct anchor) { xstrdup(entry->d_name), address };
	}
	closedir(directory);
	while (!same && count)
		free((*anchors)[--count].name);
	return count;
}

struct debug_info *kernel_debug_open(const struct region *region)
{
	int fd = region->start ? kernel_debug_file(region) : -1;
	struct anchor *anchors = NULL;
	struct debug_info *info;
	size_t count = 1;

	if (fd < 0)
		return NULL;
	if (region->kind == REGION_MODULE) {
		count = read_sections(region, &anchors);
	} else {
		anchors = xcalloc(1, sizeof(*anchors));
		*anchors = (struct anchor) { xstrdup("_stext"), region->start };
	}
	if (!count) {
		free(anchors);
		close(fd);
		return NULL;
	}
	info = debug_info_new(region->name, region->build_id, anchors, count);
	debug_info_give_file(info, fd, 0);
	return info;
}
