// SPDX-License-Identifier: GPL-2.0
/* Sets up a session on the device, and merges its CPUs' rings in order of time. */
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/message.h"
#include "load.h"
#include "perf/open.h"
#include "session.h"

#define DEVICE		"/dev/nmiwatch"

/* A ring holds a few seconds of typical samples, unless that is more than this. */
#define BYTES_PER_HZ	512
#define MAX_RING_BYTES	(4U << 20)

/* A stack that is new to a ring can take 66 KiB, however low the rate. */
#define MIN_COPYING_RING_BYTES (256U << 10)

/**
 * struct ring - one CPU's
 * @page: followed by the records
 * @cpu: which
 * @read_to: where the next record is
 * @head: the module's, as this drain found it
 * @latest_ns: the time of the next sample, or of an earlier one if the clock has stepped back
 * @reader: what it has told of samples
 * @mirror: and of stacks
 */
struct ring {
	struct nmiwatch_ring *page;
	unsigned int cpu;
	uint64_t read_to, head, latest_ns;
	struct nmiwatch_reader reader;
	struct mirror mirror;
};

/* A ring whose next record is a sample. */
struct turn {
	uint64_t time_ns;
	struct ring *ring;
};

/* @turns is a heap, with the earliest on top. */
struct session {
	int fd;
	unsigned int hz;
	size_t page_bytes, ring_bytes, nr_rings, nr_turns;
	struct ring *rings;
	struct turn *turns;
	struct nmiwatch_sample *sample;
	struct nmiwatch_module *module;
	section_record_fn *consume_section;
	void *section_arg;
};

static int open_device(void)
{
	int fd;

	if (!module_instance())
		module_load_to_profile();
	fd = open(DEVICE, O_RDWR | O_CLOEXEC);
	if (fd < 0 && (errno == EACCES || errno == EPERM))
		die("cannot open " DEVICE ": %m. It needs root, or access to the file and CAP_PERFMON, and a kernel that is not locked down for confidentiality.");
	if (fd < 0 && errno == ENOENT && !access("/sys/class/misc", F_OK) &&
	    access("/sys/class/misc/nmiwatch", F_OK))
		die("the module was built without CONFIG_NMIWATCH_SAMPLER, which this needs");
	if (fd < 0)
		die("cannot open " DEVICE ": %m");
	return fd;
}

/* The module does not say which one it refuses. */
static void refuse_counters(const struct events *counters, int error)
{
	const char *names = counters->list->name, *some = counters->count > 1 ? "one of " : "";

	for (size_t i = 1; i < counters->count; i++)
		names = xasprintf("%s,%s", names, counters->list[i].name);
	if (error == ENOSPC)
		die("no room for '%s': all sessions and the counters knob share %d counters. End a session, or shorten /proc/sys/nmiwatch/counters.",
		    names, NMIWATCH_MAX_COUNTERS);
	if (error == EOPNOTSUPP)
		die("the module cannot read %s'%s' in an NMI", some, names);
	die("this machine lacks %s'%s'", some, names);
}

static void configure(struct session *session, const struct cpulist *cpus,
		      const struct events *events, unsigned int flags)
{
	struct nmiwatch_counter counters[NMIWATCH_MAX_COUNTERS];
	struct nmiwatch_setup setup = {
		.version = NMIWATCH_ABI_VERSION,
		.flags = flags,
		.hz = session->hz,
		.ring_bytes = session->ring_bytes,
		.cpus = (uintptr_t)cpus->bits,
		.cpus_bytes = sizeof(cpus->bits),
		.nr_counters = events->count,
		.counters = events->count ? (uintptr_t)counters : 0,
	};

	/* A mistake in them is refused before the module is loaded. */
	if (events->count)
		events_as_counters(events, counters);
	session->fd = open_device();
	if (!ioctl(session->fd, NMIWATCH_IOC_SETUP, &setup))
		return;
	if (events->count && (errno == ENOSPC || errno == EOPNOTSUPP || errno == ENOENT))
		refuse_counters(events, errno);
	if (errno == EBUSY)
		die("%d sessions are open already, which is the limit. End one.",
		    NMIWATCH_MAX_SESSIONS);
	if (errno == EPERM)
		die("the module copies stacks only for a reader with CAP_SYS_PTRACE outside any user namespace. Use --unwind fp.");
	if (errno == EINVAL && flags)
		die("the loaded module is older than this command. Load the one that came with it.");
	if (errno == EADDRINUSE)
		die("another nmiwatch latency is running, and there can only be one. End it.");
	if (errno == EPROTO)
		die("the loaded module does not speak version %d of the device ABI. Load the one that came with this command.",
		    NMIWATCH_ABI_VERSION);
	die("cannot set up a session: %m");
}

bool session_may_copy_stacks(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(CAP_SYS_PTRACE)].effective & CAP_TO_MASK(CAP_SYS_PTRACE);
}

struct session *session_setup(unsigned int hz, const struct cpulist *cpus,
			      const struct events *counters, unsigned int flags)
{
	struct session *session = xcalloc(1, sizeof(*session));
	size_t map_bytes;

	session->hz = hz;
	session->sample = xcalloc(1, NMIWATCH_MAX_SAMPLE_BYTES);
	session->module = xcalloc(1, NMIWATCH_MAX_MODULE_BYTES);
	session->page_bytes = sysconf(_SC_PAGESIZE);
	session->ring_bytes = NMIWATCH_MIN_RING_BYTES;
	if (flags & NMIWATCH_SETUP_STACKS) {
		session->ring_bytes = MIN_COPYING_RING_BYTES;
		/* Others' stacks must not end up in a core dump of ours. */
		prctl(PR_SET_DUMPABLE, 0);
	}
	while (session->ring_bytes < (size_t)hz * BYTES_PER_HZ &&
	       session->ring_bytes < MAX_RING_BYTES)
		session->ring_bytes *= 2;
	configure(session, cpus, counters, flags);

	map_bytes = session->page_bytes + session->ring_bytes;
	for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++) {
		void *ring;

		if (!cpulist_has(cpus, cpu))
			continue;
		ring = mmap(NULL, map_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, session->fd,
			    (off_t)(cpu * map_bytes));
		if (ring == MAP_FAILED)
			die("cannot map the ring of cpu %u: %m", cpu);
		/* A child would keep the session open. */
		madvise(ring, map_bytes, MADV_DONTFORK);
		session->rings = grow(session->rings, session->nr_rings, sizeof(struct ring));
		session->rings[session->nr_rings++] = (struct ring) { .page = ring, .cpu = cpu };
	}
	session->turns = xcalloc(session->nr_rings, sizeof(*session->turns));
	return session;
}

void session_start(struct session *session)
{
	if (ioctl(session->fd, NMIWATCH_IOC_START))
		die("cannot start the session: %m");
}

void session_stop(struct session *session)
{
	if (ioctl(session->fd, NMIWATCH_IOC_STOP))
		die("cannot stop the session: %m");
}

void session_shutdown(struct session *session)
{
	for (size_t i = 0; i < session->nr_rings; i++) {
		munmap(session->rings[i].page, session->page_bytes + session->ring_bytes);
		mirror_free(&session->rings[i].mirror);
	}
	close(session->fd);
	free(session->rings);
	free(session->turns);
	free(session->sample);
	free(session->module);
	free(session);
}

static bool is_whole_section(const struct nmiwatch_section *section)
{
	return section->header.size >= sizeof(*section) && section->kind <= NMIWATCH_SECTION_NONE &&
	       section->context <= NMIWATCH_CONTEXT_GUEST && section->buddy < MAX_CPUS &&
	       section->nr_frames <= NMIWATCH_MAX_STACK &&
	       section->header.size >= sizeof(*section) + section->nr_frames * sizeof(__u64);
}

static bool is_whole(const struct nmiwatch_record *record, size_t room)
{
	const struct nmiwatch_update *update = (const void *)record;

	if (!record->size || record->size % 8 || record->size > room)
		return false;
	if (record->type == NMIWATCH_RECORD_SECTION)
		return is_whole_section((const void *)record);
	if (record->type != NMIWATCH_RECORD_SAMPLE)
		return true;
	return record->size >= sizeof(*update) && update->context <= NMIWATCH_CONTEXT_GUEST &&
	       update->nr_kernel + update->nr_user <= NMIWATCH_MAX_STACK &&
	       update->new_kernel <= update->nr_kernel && update->new_user <= update->nr_user &&
	       record->size >= nmiwatch_update_bytes(update);
}

static const void *next_record(const struct session *session, const struct ring *ring)
{
	return (char *)ring->page + session->page_bytes +
	       (ring->read_to & (session->ring_bytes - 1));
}

static void give_back(struct ring *ring, size_t bytes)
{
	ring->read_to += bytes;
	/* Pairs with the module's acquire of the tail, after which it may overwrite. */
	__atomic_store_n(&ring->page->tail, ring->read_to, __ATOMIC_RELEASE);
}

/* Takes in the records before the ring's next sample. Returns whether that is by @until_ns. */
static bool reach_sample(struct session *session, struct ring *ring, uint64_t until_ns)
{
	while (ring->read_to < ring->head) {
		const struct nmiwatch_record *record = next_record(session, ring);
		const struct nmiwatch_update *update = (const void *)record;

		if (!is_whole(record, session->ring_bytes -
				      (ring->read_to & (session->ring_bytes - 1))))
			die("a ring holds a damaged record");
		if (record->type == NMIWATCH_RECORD_SAMPLE) {
			if (update->time_ns > until_ns)
				return false;
			ring->latest_ns = MAX(ring->latest_ns, update->time_ns);
			return true;
		}
		if ((record->type == NMIWATCH_RECORD_WORDS ||
		     record->type == NMIWATCH_RECORD_STACK) &&
		    !mirror_update(&ring->mirror, record))
			die("a ring holds a damaged copy of a stack");
		if (record->type == NMIWATCH_RECORD_SECTION && session->consume_section)
			session->consume_section(session->section_arg, ring->cpu,
						 (const void *)record);
		give_back(ring, record->size);
	}
	return false;
}

/* Puts @turn in the heap, at @place or below it. */
static void sink(struct session *session, size_t place, struct turn turn)
{
	struct turn *turns = session->turns;

	for (size_t child; (child = 2 * place + 1) < session->nr_turns; place = child) {
		child += child + 1 < session->nr_turns &&
			 turns[child + 1].time_ns < turns[child].time_ns;
		if (turn.time_ns <= turns[child].time_ns)
			break;
		turns[place] = turns[child];
	}
	turns[place] = turn;
}

void session_drain(struct session *session, uint64_t until_ns, sample_fn *consume, void *arg)
{
	struct turn *turns = session->turns;

	for (size_t i = 0; i < session->nr_rings; i++) {
		struct ring *ring = &session->rings[i];

		/* Pairs with the module's release of the head: the records up to it are whole. */
		ring->head = __atomic_load_n(&ring->page->head, __ATOMIC_ACQUIRE);
		if (reach_sample(session, ring, until_ns))
			turns[session->nr_turns++] = (struct turn) { ring->latest_ns, ring };
	}
	for (size_t place = session->nr_turns / 2; place--;)
		sink(session, place, turns[place]);
	while (session->nr_turns) {
		struct ring *ring = turns->ring;
		const struct nmiwatch_update *update = next_record(session, ring);

		nmiwatch_read(&ring->reader, update, session->sample);
		give_back(ring, update->header.size);
		session->sample->time_ns = ring->latest_ns;
		consume(arg, ring->cpu, session->sample);
		ring->mirror.has_copy = false;
		if (reach_sample(session, ring, until_ns))
			sink(session, 0, (struct turn) { ring->latest_ns, ring });
		else
			sink(session, 0, turns[--session->nr_turns]);
	}
}

void session_on_section(struct session *session, section_record_fn *consume, void *arg)
{
	session->consume_section = consume;
	session->section_arg = arg;
}

const struct stack_copy *session_stack_copy(const struct session *session)
{
	const struct mirror *mirror = &session->turns->ring->mirror;

	return mirror->has_copy ? &mirror->copy : NULL;
}

void session_limit_copy(struct session *session, const struct nmiwatch_copy_limit *limit)
{
	if (ioctl(session->fd, NMIWATCH_IOC_LIMIT_COPY, limit))
		die("cannot tell the module which stacks to copy: %m");
}

uint64_t session_poll_ns(const struct session *session)
{
	return (session->hz > 2000 ? 25 : 100) * NSEC_PER_MSEC;
}

uint64_t session_lost(const struct session *session)
{
	uint64_t lost = 0;

	for (size_t i = 0; i < session->nr_rings; i++)
		lost += __atomic_load_n(&session->rings[i].page->lost, __ATOMIC_RELAXED);
	return lost;
}

unsigned int session_hz(const struct session *session)
{
	unsigned int lowest = session->hz;

	for (size_t i = 0; i < session->nr_rings; i++) {
		unsigned int hz = __atomic_load_n(&session->rings[i].page->hz, __ATOMIC_RELAXED);

		lowest = hz && hz < lowest ? hz : lowest;
	}
	return lowest;
}

static bool is_whole_listing(const struct nmiwatch_module *module, size_t bytes)
{
	if (bytes < sizeof(*module) || !memchr(module->name, '\0', sizeof(module->name)) ||
	    module->nr_functions > (bytes - sizeof(*module)) / sizeof(*module->functions))
		return false;
	for (size_t i = 0; i < module->nr_functions; i++) {
		size_t name = module->functions[i].name;

		if (name >= bytes || !memchr((const char *)module + name, '\0', bytes - name))
			return false;
	}
	return true;
}

const struct nmiwatch_module *session_next_module(struct session *session)
{
	ssize_t bytes = read(session->fd, session->module, NMIWATCH_MAX_MODULE_BYTES);

	if (bytes <= 0)
		return NULL;
	if (!is_whole_listing(session->module, bytes))
		die("the device gave a damaged list of a module's functions");
	return session->module;
}
