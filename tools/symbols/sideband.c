// SPDX-License-Identifier: GPL-2.0
/*
 * Reads perf's records of what processes and the kernel map, from a dummy event on each CPU.
 *
 * Opening or closing an event spins until its CPU answers, so neither is done to a
 * CPU that is known to be stuck.
 */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/message.h"
#include "module/stuck_cpus.h"
#include "sideband.h"

/* Room for about 400 programs to start between two fetches. */
#define RING_BYTES (256 << 10)

/**
 * struct ring - one CPU's event
 * @cpu: which
 * @fd: -1 if it has none
 * @page: followed by the ring
 * @generation: the cpu_generation() of the CPU when it was opened, or when that was last refused
 */
struct ring {
	unsigned int cpu;
	int fd;
	struct perf_event_mmap_page *page;
	ino_t generation;
};

struct sideband {
	struct ring *rings;
	size_t nr_rings, page_bytes;
	int epoll;
	pid_t closer, old_closer;
	bool told, told_of_loss, missed;
	struct change *changes;
	size_t nr_changes, next;
};

/* Each record ends with its time. */
union record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		uint32_t pid, parent, tid, parent_tid;
	} task;
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		char name[8];
	} comm;
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		uint64_t start, bytes, offset;
		union {
			struct {
				uint32_t major, minor;
				uint64_t inode, generation;
			};
			struct {
				uint8_t id_size, reserved[3], id[MAX_BUILD_ID_BYTES];
			};
		};
		uint32_t prot, flags;
		char path[8];
	} map;
	struct {
		struct perf_event_header header;
		uint64_t start;
		uint32_t bytes;
		uint16_t type, flags;
		char name[8];
	} ksymbol;
	uint64_t words[(1 << 16) / 8];
};

static void close_ring(const struct sideband *sideband, struct ring *ring)
{
	if (ring->page)
		munmap(ring->page, sideband->page_bytes + RING_BYTES);
	if (ring->fd >= 0)
		close(ring->fd);
	ring->page = NULL;
	ring->fd = -1;
}

static void open_ring(struct sideband *sideband, struct ring *ring)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.mmap = 1, .mmap2 = 1, .build_id = 1,
		.comm = 1, .comm_exec = 1, .task = 1, .ksymbol = 1,
		.use_clockid = 1, .clockid = CLOCK_MONOTONIC,
		.watermark = 1, .wakeup_watermark = 1,
	};
	void *page = MAP_FAILED;

	ring->fd = (int)syscall(SYS_perf_event_open, &attr, -1, ring->cpu, -1,
				PERF_FLAG_FD_CLOEXEC);
	if (ring->fd >= 0)
		page = mmap(NULL, sideband->page_bytes + RING_BYTES, PROT_READ | PROT_WRITE,
			    MAP_SHARED, ring->fd, 0);
	if (page != MAP_FAILED) {
		ring->page = page;
		epoll_ctl(sideband->epoll, EPOLL_CTL_ADD, ring->fd,
			  &(struct epoll_event) { .events = EPOLLIN });
		return;
	}
	if (errno == ENODEV) {
		/* It is on its way up or down. */
		ring->generation = 0;
	} else if (!sideband->told) {
		note("perf will not report new processes (%m), so short-lived ones go unnamed, and -p misses new children. See kernel.perf_event_paranoid.");
		sideband->told = true;
	}
	close_ring(sideband, ring);
}

/* Even after SIGKILL, our own close must not be the one that waits for a stuck CPU. */
static void replace_closer(struct sideband *sideband)
{
	struct held_event *held = xcalloc(sideband->nr_rings, sizeof(*held));
	size_t count = 0;

	for (size_t i = 0; i < sideband->nr_rings; i++) {
		const struct ring *ring = &sideband->rings[i];

		if (ring->fd >= 0)
			held[count++] = (struct held_event) { ring->fd, ring->cpu };
	}
	if (sideband->old_closer)
		waitpid(sideband->old_closer, NULL, WNOHANG);
	sideband->old_closer = sideband->closer;
	sideband->closer = defer_close(held, count);
	if (sideband->old_closer)
		kill(sideband->old_closer, SIGKILL);
	free(held);
}

void sideband_refresh(struct sideband *sideband)
{
	struct cpulist stalled = {};
	bool asked = false, opened = false;

	for (size_t i = 0; i < sideband->nr_rings; i++) {
		struct ring *ring = &sideband->rings[i];
		ino_t generation = cpu_generation(ring->cpu);

		if (!generation || generation == ring->generation)
			continue;
		if (!asked)
			stalled = stuck_cpus();
		asked = true;
		if (cpulist_has(&stalled, ring->cpu))
			continue;
		close_ring(sideband, ring);
		ring->generation = generation;
		open_ring(sideband, ring);
		sideband->missed = true;
		opened |= ring->fd >= 0;
	}
	if (opened)
		replace_closer(sideband);
}

struct sideband *sideband_open(void)
{
	struct sideband *sideband = xcalloc(1, sizeof(*sideband));
	struct cpulist present;

	sideband->page_bytes = sysconf(_SC_PAGESIZE);
	sideband->epoll = epoll_create1(EPOLL_CLOEXEC);
	cpulist_of_machine(&present, "present");
	for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (!cpulist_has(&present, cpu))
			continue;
		sideband->rings = grow(sideband->rings, sideband->nr_rings, sizeof(struct ring));
		sideband->rings[sideband->nr_rings++] = (struct ring) { .cpu = cpu, .fd = -1 };
	}
	sideband_refresh(sideband);
	sideband->missed = false;
	return sideband;
}

int sideband_fd(const struct sideband *sideband)
{
	return sideband->epoll;
}

static struct map_info parse_map(const union record *record)
{
	struct map_info map = {
		.pid = (pid_t)record->map.pid,
		.start = record->map.start,
		.end = record->map.start + record->map.bytes,
		.offset = record->map.offset,
		.path = record->map.path,
	};

	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		map.build_id = build_id_of(record->map.id, record->map.id_size);
	} else {
		map.device = (uint64_t)record->map.major << 32 | record->map.minor;
		map.inode = record->map.inode;
	}
	return map;
}

/* Returns false for a record that changes no name. */
static bool parse(const union record *record, struct change *change)
{
	switch (record->header.type) {
	case PERF_RECORD_FORK:
		change->kind = CHANGE_FORK;
		change->what.pid = (pid_t)record->task.pid;
		change->what.parent = (pid_t)record->task.parent;
		change->tid = (pid_t)record->task.tid;
		change->parent_tid = (pid_t)record->task.parent_tid;
		return true;
	case PERF_RECORD_COMM:
		change->kind = record->header.misc & PERF_RECORD_MISC_COMM_EXEC ? CHANGE_EXEC :
										  CHANGE_COMM;
		change->what.pid = (pid_t)record->comm.pid;
		change->what.path = record->comm.name;
		change->tid = (pid_t)record->comm.tid;
		return true;
	case PERF_RECORD_MMAP2:
		change->kind = CHANGE_MAP;
		change->what = parse_map(record);
		return change->what.pid;
	case PERF_RECORD_KSYMBOL:
		change->kind = record->ksymbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER ?
			       CHANGE_KERNEL_CODE_GONE : CHANGE_KERNEL_CODE;
		change->what.start = record->ksymbol.start;
		change->what.end = record->ksymbol.start + record->ksymbol.bytes;
		change->what.path = record->ksymbol.name;
		return true;
	default:
		change->kind = CHANGE_MISSED;
		return record->header.type == PERF_RECORD_LOST;
	}
}

static void add_change(struct sideband *sideband, struct change change)
{
	change.what.path = xstrdup(change.what.path ?: "");
	sideband->changes = grow(sideband->changes, sideband->nr_changes, sizeof(change));
	sideband->changes[sideband->nr_changes++] = change;
}

static void fetch_ring(struct sideband *sideband, struct ring *ring, uint64_t until_ns)
{
	const uint64_t *data = (void *)((char *)ring->page + sideband->page_bytes);
	/* Pairs with the barrier before perf_output_put_handle() moves the head. */
	uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = ring->page->data_tail;
	static union record record;

	for (; tail < head; tail += record.header.size) {
		struct change change = {};
		size_t words = 0;

		do {
			record.words[words] = data[(tail / 8 + words) % (RING_BYTES / 8)];
		} while (++words < record.header.size / 8);
		change.time_ns = record.words[words - 1];
		if (change.time_ns > until_ns || !record.header.size)
			break;
		if (parse(&record, &change))
			add_change(sideband, change);
		if (record.header.type == PERF_RECORD_LOST && !sideband->told_of_loss) {
			note("processes and mappings came faster than they could be read, so some short-lived programs may show as [unknown]");
			sideband->told_of_loss = true;
		}
	}
	/* Pairs with the read of the tail in perf_output_begin(), which may then overwrite. */
	__atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
}

static void drop_changes(struct sideband *sideband)
{
	while (sideband->nr_changes)
		free((char *)sideband->changes[--sideband->nr_changes].what.path);
	sideband->next = 0;
}

/* On a coarse clock, a process's changes can have one time. They then come in this order. */
static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns ? -1 : 1;
	return (int)a->kind - (int)b->kind;
}

void sideband_fetch(struct sideband *sideband, uint64_t until_ns)
{
	drop_changes(sideband);
	if (sideband->missed)
		add_change(sideband, (struct change) { .kind = CHANGE_MISSED });
	sideband->missed = false;
	for (size_t i = 0; i < sideband->nr_rings; i++) {
		if (sideband->rings[i].page)
			fetch_ring(sideband, &sideband->rings[i], until_ns);
	}
	if (sideband->nr_changes)
		qsort(sideband->changes, sideband->nr_changes, sizeof(struct change),
		      compare_changes);
}

const struct change *sideband_next(struct sideband *sideband, uint64_t until_ns)
{
	if (sideband->next == sideband->nr_changes ||
	    sideband->changes[sideband->next].time_ns > until_ns)
		return NULL;
	return &sideband->changes[sideband->next++];
}

void sideband_close(struct sideband *sideband)
{
	for (size_t i = 0; i < sideband->nr_rings; i++)
		close_ring(sideband, &sideband->rings[i]);
	drop_changes(sideband);
	close(sideband->epoll);
	free(sideband->changes);
	free(sideband->rings);
	free(sideband);
}
