// SPDX-License-Identifier: GPL-2.0
/* Follows each process's mappings through fork, exec and mmap. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/lookup.h"
#include "process.h"
#include "procfs.h"

/* Unmapping is not reported, so old mappings pile up. /proc can have no more than this. */
#define MAX_MAPPINGS	65536
#define RESCAN_NS	NSEC_PER_SEC

static bool has_pid(const void *process, const void *pid)
{
	return ((const struct process *)process)->pid == *(const pid_t *)pid;
}

static __noinline struct process *new_process(struct processes *all, pid_t pid)
{
	struct process *process = xcalloc(1, sizeof(*process));

	process->pid = pid;
	process->followed = !all->root;
	hash_add(&all->table, hash_word(0, pid), process);
	LIST_INSERT_HEAD(&all->list, process, link);
	return process;
}

struct process *process_get(struct processes *all, pid_t pid)
{
	return hash_find(&all->table, hash_word(0, pid), &pid, has_pid) ?: new_process(all, pid);
}

static void drop_mappings(struct process *process)
{
	for (size_t i = 0; i < process->nr_mappings; i++)
		image_put(process->mappings[i].image);
	free(process->mappings);
	process->mappings = NULL;
	process->nr_mappings = 0;
	process->layout = next_serial();
}

void process_exec(struct process *process)
{
	drop_mappings(process);
	if (process->jit)
		jit_finish(process->jit);
	jit_put(process->jit);
	process->jit = NULL;
	process->scanned_ns = 0;
	process->copy_limit = (struct copy_limit) {};
}

static struct mapping copy_of(const struct mapping *mapping, uint64_t start, uint64_t end)
{
	struct mapping copy = { mapping->region, image_share(mapping->image) };

	copy.region.serial = next_serial();
	copy.region.offset += start - mapping->region.start;
	copy.region.start = start;
	copy.region.end = end;
	return copy;
}

void process_fork(struct processes *all, pid_t parent_pid, pid_t child_pid)
{
	const struct process *parent = process_get(all, parent_pid);
	struct process *child = process_get(all, child_pid);

	/* The id may have been another's. */
	process_exec(child);
	child->parent = parent_pid;
	child->gone_ns = 0;
	child->followed = parent->followed;
	child->mappings = xcalloc(parent->nr_mappings, sizeof(*child->mappings));
	for (size_t i = 0; i < parent->nr_mappings; i++) {
		const struct mapping *mapping = &parent->mappings[i];

		child->mappings[child->nr_mappings++] =
			copy_of(mapping, mapping->region.start, mapping->region.end);
	}
}

/* The index of the first mapping that ends after @address. */
static size_t first_after(const struct process *process, uint64_t address)
{
	size_t index = process->nr_mappings ?
		       count_up_to(&process->mappings->region.start, process->nr_mappings,
				   sizeof(struct mapping), address) : 0;

	return index - (index && process->mappings[index - 1].region.end > address);
}

/* Puts @new in the place of what it covers, and keeps the ends that stick out. */
static void insert(struct process *process, const struct mapping *new)
{
	uint64_t start = new->region.start, end = new->region.end;
	size_t first = first_after(process, start), last = first, count = 0, rest;
	struct mapping *old = process->mappings, pieces[3];

	while (last < process->nr_mappings && old[last].region.start < end)
		last++;
	if (first < last && old[first].region.start < start)
		pieces[count++] = copy_of(&old[first], old[first].region.start, start);
	pieces[count++] = *new;
	if (first < last && old[last - 1].region.end > end)
		pieces[count++] = copy_of(&old[last - 1], end, old[last - 1].region.end);
	for (size_t i = first; i < last; i++)
		image_put(old[i].image);

	rest = process->nr_mappings - last;
	process->mappings = xreallocarray(old, process->nr_mappings + 2, sizeof(*old));
	memmove(process->mappings + first + count, process->mappings + last, rest * sizeof(*old));
	memcpy(process->mappings + first, pieces, count * sizeof(*old));
	process->nr_mappings = first + count + rest;
	process->layout = next_serial();
}

void process_map(struct process *process, const struct map_info *map)
{
	struct map_info with_parent = *map;
	struct image *image;

	if (!process->followed || map->end <= map->start)
		return;
	if (process->nr_mappings > MAX_MAPPINGS)
		drop_mappings(process);
	with_parent.parent = process->parent;
	image = image_get(&with_parent);
	insert(process, &(struct mapping) {
		.region = {
			.kind = REGION_USER,
			.serial = next_serial(),
			.start = map->start,
			.end = map->end,
			.offset = image->kind == IMAGE_ANONYMOUS ? map->start :
				  image->kind == IMAGE_FILE ? map->offset : 0,
			.name = image->path,
			.build_id = &image->build_id,
		},
		.image = image,
	});
	/* Above user space there is only x86's vsyscall page, which every process has. */
	if (image->kind == IMAGE_ANONYMOUS && !process->jit && (int64_t)map->start > 0)
		process->jit = jit_get(process->pid);
}

static void add_mapping(void *process, const struct map_info *map)
{
	process_map(process, map);
}

static void scan(struct process *process)
{
	procfs_mappings(process->pid, add_mapping, process);
	process->scanned_ns = monotonic_ns();
}

static const struct mapping *find_mapping(const struct process *process, uint64_t address)
{
	size_t index = first_after(process, address);

	return index < process->nr_mappings && process->mappings[index].region.start <= address ?
	       &process->mappings[index] : NULL;
}

const struct mapping *process_search(struct process *process, uint64_t address, bool certain)
{
	const struct mapping *mapping = find_mapping(process, address);

	if (!mapping && certain &&
	    (!process->scanned_ns || monotonic_ns() > process->scanned_ns + RESCAN_NS)) {
		scan(process);
		mapping = find_mapping(process, address);
	}
	if (mapping)
		*process_hint(process, address) = mapping - process->mappings;
	return mapping;
}

static void follow_descendants(struct processes *all, const pid_t *pids, size_t count)
{
	struct task_ids ids;
	bool more = true;

	for (size_t i = 0; i < count; i++) {
		if (procfs_task_ids(pids[i], &ids))
			process_get(all, pids[i])->parent = ids.parent;
	}
	process_get(all, all->root)->followed = true;
	while (more) {
		more = false;
		for (size_t i = 0; i < count; i++) {
			struct process *process = process_get(all, pids[i]);

			if (!process->followed && process_get(all, process->parent)->followed) {
				process->followed = true;
				more = true;
			}
		}
	}
}

void processes_scan(struct processes *all)
{
	size_t count;
	pid_t *pids = procfs_processes(&count);

	if (all->root)
		follow_descendants(all, pids, count);
	for (size_t i = 0; i < count; i++) {
		struct process *process = process_get(all, pids[i]);

		if (process->followed)
			scan(process);
	}
	free(pids);
}

static void free_process(void *process)
{
	process_exec(process);
	free(process);
}

/* Unlike process_is_alive(), it counts a zombie, and is cheap enough to ask of every process. */
static bool exists(pid_t pid)
{
	return pid > 0 && (!kill(pid, 0) || errno != ESRCH);
}

void processes_sweep(struct processes *all, uint64_t named_ns)
{
	for (struct process *process = LIST_FIRST(&all->list), *next; process; process = next) {
		next = LIST_NEXT(process, link);
		if (!process->gone_ns && !exists(process->pid))
			process->gone_ns = monotonic_ns();
		if (process->gone_ns && process->gone_ns < named_ns) {
			LIST_REMOVE(process, link);
			hash_remove(&all->table, hash_word(0, process->pid), process);
			free_process(process);
		}
	}
}

bool processes_any_followed(const struct processes *all)
{
	for (struct process *at = LIST_FIRST(&all->list); at; at = LIST_NEXT(at, link)) {
		if (at->followed && !at->gone_ns && process_is_alive(at->pid))
			return true;
	}
	return false;
}

void processes_free(struct processes *all)
{
	hash_free(&all->table, free_process);
}
