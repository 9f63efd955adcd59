// SPDX-License-Identifier: GPL-2.0
/*
 * usage: abuse ioctls|scribbles|races|stacks|memory
 * Bad input for /dev/nmiwatch, the same each time. abuse.sh runs it, and reads the kernel's log.
 */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "aimed.h"
#include "session.h"

#define MAP_BYTES	(page_bytes + RING_BYTES)
#define KERNEL_TOP	0xffffffffff000000
#define NON_CANONICAL	0x00f1234567890000

#define NR_SETUPS	600
#define NR_RACERS	3
#define NR_SHARED_FDS	3
#define FIRST_SHARED_FD	100

#define ONE_OF(...) ({								\
	const uint64_t choices[] = { __VA_ARGS__ };				\
										\
	choices[draw() % ARRAY_SIZE(choices)];					\
})

static __thread unsigned short seed[3] = { 1 };

static uint64_t draw(void)
{
	uint64_t high = (uint32_t)jrand48(seed);

	return high << 32 | nrand48(seed);
}

static void fill(void *memory, size_t bytes)
{
	for (size_t i = 0; i < bytes / sizeof(uint64_t); i++)
		((uint64_t *)memory)[i] = draw();
}

static char *pages(size_t count, int access)
{
	return mmap(NULL, count * page_bytes, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Those in Documentation/device.rst, and those that any system call has. */
static bool is_known(int error)
{
	static const int known[] = {
		0, EPROTO, ERANGE, EINVAL, ENODEV, EBUSY, ENOSPC, ENOENT, EOPNOTSUPP, EEXIST,
		EALREADY, ENXIO, EAGAIN, EFAULT, ENOTTY,
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (error == known[i])
			return true;
	}
	return false;
}

/* Every session is free again, and gives samples. */
static void check_aftermath(void)
{
	struct session s[NMIWATCH_MAX_SESSIONS];

	for (size_t i = 0; i < ARRAY_SIZE(s); i++)
		s[i] = begin(500);
	for (size_t i = 0; i < ARRAY_SIZE(s); i++) {
		spin_until(&s[i].ring->head, 500, &s[i], 1);
		end(&s[i]);
	}
}

/* @edge is where readable memory ends. */
static uint64_t wild_pointer(const char *edge)
{
	return ONE_OF(0, 8, KERNEL_TOP, NON_CANONICAL, ~0ULL, (uintptr_t)edge - draw() % 64);
}

static void spoil(struct nmiwatch_setup *setup, struct nmiwatch_counter *counters, char *edge)
{
	switch (draw() % 12) {
	case 0:
		((uint8_t *)setup->reserved)[draw() % sizeof(setup->reserved)] = draw();
		break;
	case 1:
		setup->version = ONE_OF(0, 2, draw());
		break;
	case 2:
		setup->flags = ONE_OF(1, 1, 2, draw());
		break;
	case 3:
		setup->hz = ONE_OF(0, 1, NMIWATCH_MAX_HZ, NMIWATCH_MAX_HZ + 1, draw());
		break;
	case 4:
		setup->ring_bytes = ONE_OF(0, 1, 2 * RING_BYTES, 1U << 31, draw());
		break;
	case 5:
		setup->cpus = wild_pointer(edge);
		break;
	case 6:
		setup->cpus_bytes = ONE_OF(0, 1, 7, 9, 8192, 8193, draw());
		break;
	case 7:
		setup->counters = wild_pointer(edge);
		setup->nr_counters = ONE_OF(1, 4, 5, 1U << 28, draw());
		break;
	default:
		setup->nr_counters = 1 + draw() % NMIWATCH_MAX_COUNTERS;
		for (size_t i = 0; i < NMIWATCH_MAX_COUNTERS; i++) {
			counters[i].type = ONE_OF(0, 1, draw() % 16, draw() % 16, draw());
			counters[i].flags = ONE_OF(0, 0, 0, draw() % 4, draw());
			counters[i].config = ONE_OF(0, draw() % 16, draw() % 16, draw());
		}
	}
}

static void use_wildly(int fd, char *edge)
{
	/* Commands of other types than ours would go to the file system. */
	unsigned int command = (draw() & ~0xff00) | 'N' << _IOC_TYPESHIFT;
	size_t bytes = ONE_OF(1, MAP_BYTES, MAP_BYTES, MAP_BYTES + 1, 2 * MAP_BYTES);
	off_t offset = ONE_OF(0, 1, draw() % 64, draw() >> 20) * ONE_OF(page_bytes, MAP_BYTES) &
		       INT64_MAX;
	int flags = ONE_OF(MAP_SHARED, MAP_SHARED, MAP_PRIVATE);
	char *ring = mmap(NULL, bytes, PROT_READ, flags, fd, offset);

	expect(ring == MAP_FAILED ? is_known(errno) || errno == EOVERFLOW :
	       bytes >= MAP_BYTES && flags == MAP_SHARED && !ring[bytes - 1]);
	if (ring != MAP_FAILED) {
		expect(mremap(ring, bytes, 4 * bytes, MREMAP_MAYMOVE) == MAP_FAILED);
		munmap(ring, bytes);
	}
	expect(error_of(fd, command, (void *)wild_pointer(edge)) == ENOTTY);
	expect(error_of(fd, NMIWATCH_IOC_SETUP, (void *)wild_pointer(edge)));
	expect(read(fd, (void *)wild_pointer(edge), ONE_OF(0, 1, NMIWATCH_MAX_MODULE_BYTES)) < 0);
	expect(write(fd, edge - 8, 8) < 0);
}

static void ioctls(void)
{
	char *edge = pages(2, PROT_READ | PROT_WRITE) + page_bytes;
	struct nmiwatch_counter counters[NMIWATCH_MAX_COUNTERS];
	int accepted = 0;

	mprotect(edge, page_bytes, PROT_NONE);
	for (int i = 0; i < NR_SETUPS && !failed; i++) {
		struct nmiwatch_setup setup = good_setup(100);
		int fd = open("/dev/nmiwatch", O_RDWR), error;

		setup.counters = (uintptr_t)counters;
		fill(edge - 64, 64);
		for (int faults = 1 + draw() % 3; faults; faults--)
			spoil(&setup, counters, edge);
		error = error_of(fd, NMIWATCH_IOC_SETUP, &setup);
		expect(is_known(error));
		accepted += !error;
		use_wildly(fd, edge);
		if (error || accepted % 16 == 0)
			expect(error_of(fd, NMIWATCH_IOC_START, NULL) == (error ? ENXIO : 0));
		close(fd);
	}
	expect(accepted > NR_SETUPS / 100 && accepted < NR_SETUPS / 2);
}

static void await_sample(struct session *s)
{
	/* The second began after whatever we have just stored. */
	for (int i = 0; i < 2; i++) {
		__atomic_store_n(&s->ring->taken, 0, __ATOMIC_SEQ_CST);
		spin_until(&s->ring->taken, 1, NULL, 0);
	}
}

static void scribbles(void)
{
	struct session s = begin(2000);
	uint64_t head = 0;

	/* Round the ring, with tails that are just right, just wrong, and far off. */
	while (head < RING_BYTES * 5 / 4 && !failed) {
		fill(s.ring, ONE_OF(sizeof(*s.ring), sizeof(*s.ring), page_bytes, MAP_BYTES));
		s.ring->tail = ONE_OF(draw(), head + draw() % 512,
				      head - RING_BYTES + draw() % 512);
		await_sample(&s);

		/* Only a sample that fits brings the true head back. */
		s.ring->head = 0;
		for (uint64_t tail = head; !s.ring->head && !failed; tail += RING_BYTES / 2) {
			expect(tail < head + 4 * RING_BYTES);
			s.ring->tail = tail;
			await_sample(&s);
		}
		s.ring->tail = s.ring->head;
		spin_until(&s.ring->head, s.ring->tail + 1024, NULL, 0);
		expect(s.ring->head > head && s.ring->head % 8 == 0);
		head = s.ring->head;
	}
	s.ring->tail = head;
	spin_until(&s.ring->head, head + 8192, &s, 1);
	expect(s.samples);
	end(&s);
}

enum { OPEN, SET_UP, START, STOP, MAP, FORK, NR_MOVES };

static unsigned int successes[NR_MOVES];

/* The ring outlasts its file, and half of it the other half. */
static int map_and_close(int fd)
{
	char *ring = map(fd, MAP_BYTES, 0);

	if (ring == MAP_FAILED)
		return errno;
	if (draw() % 4 == 0)
		close(fd);
	munmap(ring, page_bytes);
	fill(ring + page_bytes, page_bytes);
	return munmap(ring + page_bytes, RING_BYTES);
}

static int fork_and_kill(int fd)
{
	pid_t child = fork();

	while (!child) {
		ioctl(fd, NMIWATCH_IOC_START);
		ioctl(fd, NMIWATCH_IOC_STOP);
	}
	if (child < 0)
		return errno;
	usleep(draw() % 2000);
	kill(child, SIGKILL);
	return waitpid(child, NULL, 0) < 0 ? errno : 0;
}

static int make_move(int move, int fd)
{
	struct nmiwatch_setup setup = good_setup(500);
	int fresh;

	switch (move) {
	case OPEN:
		fresh = open("/dev/nmiwatch", O_RDWR);
		return dup2(fresh, fd) < 0 || close(fresh) ? errno : 0;
	case SET_UP:
		return error_of(fd, NMIWATCH_IOC_SETUP, &setup);
	case START:
		return error_of(fd, NMIWATCH_IOC_START, NULL);
	case STOP:
		return error_of(fd, NMIWATCH_IOC_STOP, NULL);
	case MAP:
		return map_and_close(fd);
	default:
		return fork_and_kill(fd);
	}
}

static bool has_raced_enough(void)
{
	for (int move = 0; move < NR_MOVES; move++) {
		if (__atomic_load_n(&successes[move], __ATOMIC_RELAXED) < 15)
			return false;
	}
	return true;
}

static void *race(void *cpu)
{
	cpu_set_t cpus = {};

	seed[1] = (uintptr_t)cpu;
	CPU_SET((uintptr_t)cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	for (int moves = 0; !has_raced_enough() && !failed; moves++) {
		int move = ONE_OF(OPEN, OPEN, SET_UP, SET_UP, SET_UP, START, START, STOP, STOP, MAP,
				  MAP, FORK);
		int error = make_move(move, FIRST_SHARED_FD + draw() % NR_SHARED_FDS);

		expect(is_known(error) || error == EBADF);
		expect(moves < 1000000);
		__atomic_add_fetch(&successes[move], !error, __ATOMIC_RELAXED);
	}
	return NULL;
}

static void races(void)
{
	pthread_t racers[NR_RACERS];

	for (uintptr_t i = 0; i < NR_RACERS; i++)
		expect(!pthread_create(&racers[i], NULL, race, (void *)i));
	for (int i = 0; i < NR_RACERS; i++)
		pthread_join(racers[i], NULL);
	for (int i = 0; i < NR_SHARED_FDS; i++)
		close(FIRST_SHARED_FD + i);
}

/**
 * struct aim - where a sampled program's registers point
 * @what: for messages
 * @sp: its stack pointer
 * @fp: its frame pointer
 * @returns: how many return addresses are to be found from there, or ENDLESS.
 *	DEVICE is for memory that may hold anything, and must not be copied.
 */
struct aim {
	const char *what;
	uint64_t sp, fp;
	int returns;
};

#define ENDLESS		(-1)
#define DEVICE		(-2)
#define CALLER		0x123450

static const struct nmiwatch_stack *last_copy;
static const struct aim *aim;
static pid_t aimer;
static __u64 seen;

static void check_frames(const struct nmiwatch_sample *sample)
{
	const __u64 *frames = sample->frames + sample->nr_kernel;
	int returns = 0;

	if (sample->pid != (uint32_t)aimer || sample->nr_kernel ||
	    nmiwatch_user_frame_address(*frames) != (uintptr_t)aimed_loop)
		return;
	for (int i = 1; i < sample->nr_user && aim->returns != DEVICE; i++) {
		expect(nmiwatch_user_frame_address(frames[i]) == CALLER);
		returns += nmiwatch_frame_kind(frames[i]) == NMIWATCH_FRAME_RETURN;
	}
	if (aim->returns == ENDLESS)
		expect(returns > 1 && sample->flags & NMIWATCH_SAMPLE_TRUNCATED);
	else if (aim->returns != DEVICE)
		expect(returns == aim->returns);
	else
		expect(last_copy->holes >> (aim->sp / NMIWATCH_PIECE_BYTES -
					    last_copy->start / NMIWATCH_PIECE_BYTES) & 1);
	seen++;
}

/* Links @count frame records, and returns the first. The last leads to @last. */
static uint64_t chain(void *memory, int count, uint64_t last)
{
	uint64_t (*records)[2] = memory;

	for (int i = 0; i < count; i++) {
		records[i][0] = i + 1 < count ? (uintptr_t)records[i + 1] : last;
		records[i][1] = CALLER;
	}
	return (uintptr_t)memory;
}

/* The number that starts the first line of @path that has @word, or else @otherwise. */
static uint64_t address_in(const char *path, const char *word, uint64_t otherwise)
{
	FILE *file = fopen(path, "r");
	char line[1024];

	while (file && fgets(line, sizeof(line), file)) {
		if (strstr(line, word)) {
			otherwise = strtoull(line, NULL, 16) ?: otherwise;
			break;
		}
	}
	if (file)
		fclose(file);
	return otherwise;
}

static void sample_with(struct session *s, const struct aim *this, char *chains)
{
	aim = this;
	seen = 0;
	aimer = fork();
	if (!aimer) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		/* fork() leaves pages old, and on some CPUs the first access is then a fault. */
		for (int i = 0; i < 2; i++)
			__atomic_store_n(chains + (i + 1) * page_bytes - 1, 0, __ATOMIC_RELAXED);
		spin_with(aim->sp, aim->fp);
	}
	spin_until(&seen, 10, s, 1);
	/* It has not been sent a signal. */
	expect(aimer > 0 && !waitpid(aimer, NULL, WNOHANG) && !kill(aimer, SIGKILL));
	wait(NULL);
	if (failed)
		ksft_exit_fail_msg("with registers that point at %s\n", aim->what);
}

static void stacks(void)
{
	struct session s = begin_with(1000, NMIWATCH_SETUP_STACKS);
	char *good = pages(3, PROT_READ | PROT_WRITE), *none = good + 2 * page_bytes;
	uint64_t low = (uintptr_t)good, ring = (uintptr_t)s.ring->reserved;
	/* Its value would pass for a return address. Not every kernel lists its variables. */
	uint64_t kernel = address_in("/proc/kallsyms", " jiffies_64\n", KERNEL_TOP);
	uint64_t vvar = address_in("/proc/self/maps", "[vvar]", low);
	uint64_t past_end = (uintptr_t)mmap(NULL, page_bytes, PROT_READ, MAP_SHARED,
					    memfd_create("empty", 0), 0);
	uint64_t barred = chain(none, 3, 0);
	const struct aim aims[] = {
		{ "a good chain", low, chain(good + 64, 3, 0), 3 },
		{ "an endless chain", low, chain(good + page_bytes, 200, 0), ENDLESS },
		{ "a loop", low, chain(good + 128, 2, low + 128), 2 },
		{ "a record that leads to itself", low, chain(good + 192, 1, low + 192), 1 },
		{ "a chain into the kernel", low, chain(good + 256, 2, kernel - 8), 2 },
		{ "a chain below the stack", low + 512, low + 64, 0 },
#ifdef __aarch64__
		{ "a chain that begins as Go's does", low + 72, low + 64, 3 },
#endif
		{ "a misaligned chain", low + 1, chain(good + 321, 3, 0), 0 },
		{ "nothing", 0, 0, 0 },
		{ "unmapped memory", 4096, 8192, 0 },
		{ "PROT_NONE memory", barred, barred, 0 },
		{ "the edge of that", barred - 4, barred - 8, 0 },
		{ "the end of a file", past_end, past_end, 0 },
		{ "the kernel", kernel, kernel, 0 },
		{ "a record in the kernel", low, kernel - 8, 0 },
		{ "no canonical address", NON_CANONICAL, NON_CANONICAL, 0 },
		{ "the last address", -8, -8, 0 },
		{ "the device's own ring", ring, ring, 0 },
		{ "the vDSO's data, which is mapped as a device's is", vvar, vvar, DEVICE },
	};

	mprotect(none, page_bytes, PROT_NONE);
	s.visit = check_frames;
	last_copy = &s.copy;
	for (size_t i = 0; i < ARRAY_SIZE(aims); i++)
		sample_with(&s, &aims[i], good);
	end(&s);
}

/* In a cgroup that has room for small rings, but not for the largest. */
static void memory(void)
{
	struct nmiwatch_setup large = good_setup(100);
	struct session s[NMIWATCH_MAX_SESSIONS];
	int fd = open("/dev/nmiwatch", O_RDWR);

	large.ring_bytes = NMIWATCH_MAX_RING_BYTES;
	expect(error_of(fd, NMIWATCH_IOC_SETUP, &large) == ENOMEM);
	for (size_t i = 0; i < ARRAY_SIZE(s); i++)
		s[i] = begin(10);
	expect(error_of(fd, NMIWATCH_IOC_SETUP, &large) == EBUSY);
	for (size_t i = 0; i < ARRAY_SIZE(s); i++)
		end(&s[i]);
	close(fd);
}

int main(int argc, char **argv)
{
	const char *what = argc == 2 ? argv[1] : "";

	page_bytes = sysconf(_SC_PAGESIZE);
	if (!strcmp(what, "ioctls"))
		ioctls();
	else if (!strcmp(what, "scribbles"))
		scribbles();
	else if (!strcmp(what, "races"))
		races();
	else if (!strcmp(what, "stacks"))
		stacks();
	else if (!strcmp(what, "memory"))
		memory();
	else
		ksft_exit_fail_msg("usage: abuse ioctls|scribbles|races|stacks|memory\n");
	check_aftermath();
	return failed;
}
