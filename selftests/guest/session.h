/* SPDX-License-Identifier: GPL-2.0 */
/* For the tests of /dev/nmiwatch: a session that samples CPU 0, and checks what it reads. */
#ifndef SESSION_H
#define SESSION_H

#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

#include "kselftest.h"
#include "nmiwatch_stack.h"

#define RING_BYTES	NMIWATCH_MIN_RING_BYTES
#define PATIENCE_NS	60000000000ULL

#define expect(condition) check(condition, #condition, __FILE__, __LINE__)

struct session {
	int fd;
	struct nmiwatch_ring *ring;
	uint64_t samples, own, weight_ns, first_ns, last_ns, light, heavy;
	unsigned int hz;
	struct nmiwatch_reader reader;
	void (*visit)(const struct nmiwatch_sample *sample);
	uint64_t copies;
	struct nmiwatch_stack copy;
};

static const uint64_t cpu_0 = 1;
static size_t page_bytes;
static bool failed;

static inline void check(bool holds, const char *text, const char *file, int line)
{
	if (holds)
		return;
	ksft_print_msg("%s:%d: %s (errno %d)\n", file, line, text, errno);
	failed = true;
}

static inline uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static inline struct nmiwatch_setup good_setup(unsigned int hz)
{
	return (struct nmiwatch_setup) {
		.version = NMIWATCH_ABI_VERSION, .hz = hz, .ring_bytes = RING_BYTES,
		.cpus = (uintptr_t)&cpu_0, .cpus_bytes = sizeof(cpu_0),
	};
}

static inline int error_of(int fd, unsigned long command, const void *arg)
{
	return ioctl(fd, command, arg) ? errno : 0;
}

static inline void *map(int fd, size_t bytes, unsigned int cpu)
{
	return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
		    (off_t)(cpu * (page_bytes + RING_BYTES)));
}

static inline struct session begin_with(unsigned int hz, unsigned int flags)
{
	struct session s = { .fd = open("/dev/nmiwatch", O_RDWR), .hz = hz };
	struct nmiwatch_setup setup = good_setup(hz);

	setup.flags = flags;
	expect(!error_of(s.fd, NMIWATCH_IOC_SETUP, &setup));
	s.ring = map(s.fd, page_bytes + RING_BYTES, 0);
	if (s.ring == MAP_FAILED)
		ksft_exit_fail_perror("mmap");
	expect(!s.ring->taken && !error_of(s.fd, NMIWATCH_IOC_START, NULL));
	return s;
}

static inline struct session begin(unsigned int hz)
{
	return begin_with(hz, 0);
}

static inline void end(struct session *s)
{
	munmap(s->ring, page_bytes + RING_BYTES);
	close(s->fd);
}

static inline void count(struct session *s, const struct nmiwatch_update *update)
{
	struct nmiwatch_sample *sample = alloca(NMIWATCH_MAX_SAMPLE_BYTES);
	uint64_t period_ns = 1000000000 / s->hz;

	expect(update->header.size == nmiwatch_update_bytes(update));
	nmiwatch_read(&s->reader, update, sample);
	expect(sample->nr_user || sample->context != NMIWATCH_CONTEXT_USER);
	/* The clock that an NMI reads can be off by a little, as at a change of clocksource. */
	expect(sample->time_ns + 10000000 >= s->last_ns &&
	       sample->time_ns <= now_ns() + 10000000);
	expect(!sample->nr_kernel == (sample->context == NMIWATCH_CONTEXT_USER));
	s->first_ns = s->first_ns ?: sample->time_ns;
	s->last_ns = sample->time_ns;
	s->samples++;
	s->own += sample->pid == (uint32_t)getpid() && !strcmp(sample->comm, "device");
	s->weight_ns += sample->weight_ns;
	s->light += sample->weight_ns < period_ns * 9 / 10;
	s->heavy += sample->weight_ns > period_ns * 11 / 10;
	if (s->visit)
		s->visit(sample);
}

static inline void drain(struct session *s)
{
	uint64_t head = __atomic_load_n(&s->ring->head, __ATOMIC_ACQUIRE), tail = s->ring->tail;

	while (tail < head && !failed) {
		const void *at = (char *)s->ring + page_bytes + tail % RING_BYTES;
		const struct nmiwatch_record *record = at;

		expect(record->size && tail % RING_BYTES + record->size <= RING_BYTES);
		if (record->type == NMIWATCH_RECORD_SAMPLE)
			count(s, at);
		if (record->type == NMIWATCH_RECORD_STACK) {
			s->copy = *(const struct nmiwatch_stack *)at;
			s->copies++;
		}
		tail += record->size;
	}
	__atomic_store_n(&s->ring->tail, tail, __ATOMIC_RELEASE);
}

/* Spins until @counter reaches @value, draining the first @n of @sessions. */
static inline void spin_until(const __u64 *counter, uint64_t value, struct session *sessions, int n)
{
	uint64_t deadline = now_ns() + PATIENCE_NS;

	while (__atomic_load_n(counter, __ATOMIC_RELAXED) < value && !failed) {
		expect(now_ns() < deadline);
		for (int i = 0; i < n; i++)
			drain(&sessions[i]);
	}
}

#endif
