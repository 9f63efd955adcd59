// SPDX-License-Identifier: GPL-2.0
/*
 * Calls getppid() again and again, and says how often and for how long. Under --icount, on a
 * CPU that is never idle, the time that is missing from that is what all else cost.
 *
 *   meter calls MS
 *   meter user MS                 spins in user space instead
 *   meter perf|nmiwatch MS HZ     while this CPU is sampled, into a ring that is read afterwards
 *   meter flat MS HZ              as nmiwatch, but in user space, so that all samples are alike
 *   meter beside COMMAND          until the shell has run that
 *   meter varied ARGUMENT...      any of those, with other system calls by many other paths
 */
#include <alloca.h>
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "nmiwatch_stack.h"

#define RING_BYTES	(4U << 20)
#define CALLS_PER_ROUND	100
#define SPINS_PER_ROUND	10000

/* As QEMU has it. */
#ifdef __x86_64__
#define COUNTER_HZ	2000000000
#else
#define COUNTER_HZ	1000000000
#endif

/* Whole samples are of this process, and have @landmark on their user stack. */
static uint64_t samples, whole, frames, bytes;
static uint64_t landmark;

static size_t page_bytes;
static bool stay_in_user, varied;
static int ended, zeros;

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void call_kernel(unsigned int which)
{
	struct stat status;
	char byte;

	if (which == 0)
		getppid();
	else if (which == 1)
		umask(022);
	else if (which == 2 ? fstat(zeros, &status) : read(zeros, &byte, 1) != 1)
		err(1, "/dev/zero");
}

/* Each bit of @path but its highest chooses a call site. */
static __attribute__((noinline)) void wander(unsigned int path, unsigned int which)
{
	if (path <= 1) {
		call_kernel(which);
	} else if (path % 2) {
		wander(path / 2, which);
		__asm__ __volatile__("nop");
	} else {
		wander(path / 2, which);
	}
	__asm__ __volatile__("");
}

static __attribute__((noinline)) void work(uint64_t start_ns, uint64_t ms)
{
	uint64_t rounds = 0, ns;

	landmark = (uintptr_t)__builtin_return_address(0);
	do {
		for (int i = 0; i < CALLS_PER_ROUND && !stay_in_user && !varied; i++)
			getppid();
		/* Each round starts with another of the same calls, or perf would keep step. */
		for (int i = 0; i < CALLS_PER_ROUND && varied; i++) {
			unsigned int call = (i + rounds * rounds / 7) % CALLS_PER_ROUND;

			wander(call * 37 % 256 >> call % 7, call % 4);
		}
		for (int i = 0; i < SPINS_PER_ROUND && stay_in_user; i++)
			__asm__ __volatile__("");
		rounds++;
		ns = now_ns() - start_ns;
	} while (ns / 1000000 < ms && !__atomic_load_n(&ended, __ATOMIC_RELAXED));
	printf("rounds=%lu ns=%lu", rounds, ns);
}

static void *map_ring(int fd, off_t offset)
{
	void *ring = mmap(NULL, page_bytes + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			  offset);

	if (ring == MAP_FAILED)
		err(1, "cannot map the ring");
	/* perf's pages are otherwise brought in by the first samples. */
	mlock(ring, page_bytes + RING_BYTES);
	return ring;
}

struct perf_sample {
	struct perf_event_header header;
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time_ns, cpu, period, count, chain[];
};

static void count_perf(const struct perf_sample *sample)
{
	bool found = false;

	if (sample->header.type != PERF_RECORD_SAMPLE)
		errx(1, "perf lost samples, or throttled them");
	for (uint64_t i = 0; i < sample->count; i++) {
		frames += sample->chain[i] < PERF_CONTEXT_MAX;
		found |= sample->chain[i] == landmark;
	}
	samples++;
	whole += found && sample->pid == (uint32_t)getpid();
}

static __always_inline void under_perf(uint64_t ms, unsigned int hz)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = COUNTER_HZ / hz,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN,
		.disabled = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1, 0);
	const struct perf_event_mmap_page *ring;
	uint64_t at = 0;

	if (fd < 0)
		err(1, "perf_event_open");
	ring = map_ring(fd, 0);
	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	work(now_ns(), ms);
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	for (bytes = ring->data_head; at < bytes;) {
		const struct perf_sample *sample = (const void *)ring + page_bytes + at;

		count_perf(sample);
		at += sample->header.size;
	}
}

static void count_ours(const struct nmiwatch_sample *sample)
{
	bool found = false;

	for (int i = 0; i < sample->nr_kernel + sample->nr_user; i++) {
		/* perf has none of these. */
		frames += nmiwatch_frame_kind(sample->frames[i]) != NMIWATCH_FRAME_LINK;
		found |= sample->frames[i] == landmark;
	}
	samples++;
	whole += found && sample->pid == (uint32_t)getpid();
}

/* As record does once it has seen frame pointers: no more copies of this process's stack. */
static void do_without_copies(int fd, const struct nmiwatch_ring *ring)
{
	struct nmiwatch_sample *sample = alloca(NMIWATCH_MAX_SAMPLE_BYTES);
	struct nmiwatch_copy_limit limit = { .pid = getpid() };
	static struct nmiwatch_reader reader;

	for (uint64_t at = 0; reader.task.pid != limit.pid;) {
		const struct nmiwatch_record *record = (const void *)ring + page_bytes + at;

		if (at == __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE))
			continue;
		at += record->size;
		if (record->type == NMIWATCH_RECORD_STACK)
			limit.program = ((const struct nmiwatch_stack *)record)->program;
		else if (record->type == NMIWATCH_RECORD_SAMPLE)
			nmiwatch_read(&reader, (const void *)record, sample);
	}
	if (ioctl(fd, NMIWATCH_IOC_LIMIT_COPY, &limit))
		err(1, "cannot limit the copy");
}

static __always_inline void under_nmiwatch(uint64_t ms, unsigned int hz)
{
	uint64_t cpus = 1ULL << sched_getcpu(), first, last;
	struct nmiwatch_setup setup = {
		.version = NMIWATCH_ABI_VERSION, .hz = hz, .ring_bytes = RING_BYTES,
		.flags = NMIWATCH_SETUP_STACKS,
		.cpus = (uintptr_t)&cpus, .cpus_bytes = sizeof(cpus),
	};
	int fd = open("/dev/nmiwatch", O_RDWR);
	struct nmiwatch_sample *sample = alloca(NMIWATCH_MAX_SAMPLE_BYTES);
	static struct nmiwatch_reader reader;
	const struct nmiwatch_ring *ring;

	if (ioctl(fd, NMIWATCH_IOC_SETUP, &setup))
		err(1, "cannot set up a session");
	ring = map_ring(fd, sched_getcpu() * (page_bytes + RING_BYTES));
	if (ioctl(fd, NMIWATCH_IOC_START))
		err(1, "cannot start the session");
	do_without_copies(fd, ring);
	first = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);
	work(now_ns(), ms);
	last = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);
	if (ioctl(fd, NMIWATCH_IOC_STOP) || ring->lost || ring->hz)
		errx(1, "nmiwatch lost samples, or lowered their rate");
	for (uint64_t at = 0; at < last;) {
		const struct nmiwatch_update *update = (const void *)ring + page_bytes + at;

		if (update->header.type == NMIWATCH_RECORD_SAMPLE) {
			nmiwatch_read(&reader, update, sample);
			if (at >= first)
				count_ours(sample);
		}
		at += update->header.size;
	}
	bytes = last - first;
}

static void note_end(int signal_number)
{
	__atomic_store_n(&ended, signal_number, __ATOMIC_RELAXED);
}

static void beside(const char *command)
{
	uint64_t start_ns = now_ns();
	struct rusage usage;
	int status;

	signal(SIGCHLD, note_end);
	if (!fork())
		_exit(execlp("sh", "sh", "-c", command, NULL));
	/* Or the command would take twice as long. */
	setpriority(PRIO_PROCESS, 0, 19);
	work(start_ns, UINT64_MAX);
	if (wait3(&status, 0, &usage) < 0 || status)
		errx(1, "failed: %s", command);
	printf(" peak_kb=%ld", usage.ru_maxrss);
}

int main(int argc, char **argv)
{
	page_bytes = sysconf(_SC_PAGESIZE);
	varied = argc > 1 && !strcmp(argv[1], "varied");
	argc -= varied;
	argv += varied;
	zeros = open("/dev/zero", O_RDONLY);
	stay_in_user = argc > 1 && (!strcmp(argv[1], "user") || !strcmp(argv[1], "flat"));
	if (argc == 3 && (!strcmp(argv[1], "user") || !strcmp(argv[1], "calls")))
		work(now_ns(), atoi(argv[2]));
	else if (argc == 3 && !strcmp(argv[1], "beside"))
		beside(argv[2]);
	else if (argc == 4 && !strcmp(argv[1], "perf"))
		under_perf(atoi(argv[2]), atoi(argv[3]));
	else if (argc == 4 && (!strcmp(argv[1], "nmiwatch") || !strcmp(argv[1], "flat")))
		under_nmiwatch(atoi(argv[2]), atoi(argv[3]));
	else
		errx(2, "usage: meter calls|user MS | perf|nmiwatch|flat MS HZ | beside COMMAND");
	printf(" samples=%lu whole=%lu frames=%lu bytes=%lu\n", samples, whole, frames, bytes);
	return 0;
}
