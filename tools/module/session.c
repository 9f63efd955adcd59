// SPDX-License-Identifier: GPL-2.0
/* Sets up a session on the device, and merges its CPUs' rings in order of time. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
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

struct ring {
	struct nmiwatch_ring *page;
	unsigned int cpu;
	uint64_t read_to, latest_ns;
	struct nmiwatch_reader reader;
};

/* A ring's updates must stay in their order, also where the clock has stepped back a little. */
struct pending {
	const struct nmiwatch_update *update;
	struct ring *ring;
	uint64_t time_ns, position;
};

struct session {
	int fd;
	unsigned int hz;
	size_t page_bytes, ring_bytes, nr_rings, nr_pending;
	struct ring *rings;
	struct pending *pending;
	struct nmiwatch_sample *sample;
	struct nmiwatch_module *module;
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
	if (errno == EPROTO)
		die("the loaded module does not speak version %d of the device ABI. Load the one that came with this command.",
		    NMIWATCH_ABI_VERSION);
	die("cannot set up a session: %m");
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
	for (size_t i = 0; i < session->nr_rings; i++)
		munmap(session->rings[i].page, session->page_bytes + session->ring_bytes);
	close(session->fd);
	free(session->rings);
	free(session->pending);
	free(session->sample);
	free(session->module);
	free(session);
}

static bool is_whole(const struct nmiwatch_record *record, size_t room)
{
	const struct nmiwatch_update *update = (const void *)record;

	if (!record->size || record->size % 8 || record->size > room)
		return false;
	if (record->type != NMIWATCH_RECORD_SAMPLE)
		return true;
	return record->size >= sizeof(*update) && update->context <= NMIWATCH_CONTEXT_GUEST &&
	       update->nr_kernel + update->nr_user <= NMIWATCH_MAX_STACK &&
	       update->new_kernel <= update->nr_kernel && update->new_user <= update->nr_user &&
	       record->size >= nmiwatch_update_bytes(update);
}

static void gather(struct session *session, struct ring *ring, uint64_t until_ns)
{
	/* Pairs with the module's release of the head: the records up to it are whole. */
	uint64_t head = __atomic_load_n(&ring->page->head, __ATOMIC_ACQUIRE);

	while (ring->read_to < head) {
		size_t offset = ring->read_to & (session->ring_bytes - 1);
		const void *at = (char *)ring->page + session->page_bytes + offset;
		const struct nmiwatch_update *update = at;

		if (!is_whole(at, session->ring_bytes - offset))
			die("a ring holds a damaged record");
		if (update->header.type == NMIWATCH_RECORD_SAMPLE) {
			if (update->time_ns > until_ns)
				return;
			ring->latest_ns = MAX(ring->latest_ns, update->time_ns);
			session->pending = grow(session->pending, session->nr_pending,
						sizeof(struct pending));
			session->pending[session->nr_pending++] =
				(struct pending) { update, ring, ring->latest_ns, ring->read_to };
		}
		ring->read_to += update->header.size;
	}
}

static int compare_times(const void *left, const void *right)
{
	const struct pending *a = left, *b = right;

	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns ? -1 : 1;
	return (a->position > b->position) - (a->position < b->position);
}

static void give_back(struct ring *ring, uint64_t position)
{
	/* Pairs with the module's acquire of the tail, after which it may overwrite. */
	__atomic_store_n(&ring->page->tail, position, __ATOMIC_RELEASE);
}

void session_drain(struct session *session, uint64_t until_ns, sample_fn *consume, void *arg)
{
	session->nr_pending = 0;
	for (size_t i = 0; i < session->nr_rings; i++)
		gather(session, &session->rings[i], until_ns);
	if (session->nr_pending)
		qsort(session->pending, session->nr_pending, sizeof(struct pending), compare_times);
	for (size_t i = 0; i < session->nr_pending; i++) {
		const struct pending *next = &session->pending[i];

		nmiwatch_read(&next->ring->reader, next->update, session->sample);
		/* A long batch must not keep the ring full until its end. */
		give_back(next->ring, next->position + next->update->header.size);
		session->sample->time_ns = next->time_ns;
		consume(arg, next->ring->cpu, session->sample);
	}
	for (size_t i = 0; i < session->nr_rings; i++)
		give_back(&session->rings[i], session->rings[i].read_to);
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
