// SPDX-License-Identifier: GPL-2.0
/*
 * Opens a perf event and a ring for each event and CPU, and merges their samples.
 *
 * No event here is pinned, so none can take the pulse's counter; where the PMU is short
 * of room, perf gives them turns. No call is made on a CPU that is known to be stuck.
 */
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "event_sampler.h"
#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/message.h"
#include "module/stuck_cpus.h"
#include "perf/open.h"
#include "perf/overflow.h"
#include "perf/period.h"

/* An event that samples every time comes in bursts, and so do copies of stacks. */
#define RING_BYTES	(1024U << 10)
#define BURST_RING_BYTES (4096U << 10)
#define MIN_RING_BYTES	(64U << 10)

#define REFRESH_NS		NSEC_PER_SEC

/**
 * struct ring - one event on one CPU
 * @event: its index
 * @cpu: which
 * @generation: the cpu_generation() when it was opened
 * @fd: only good while there is a @page
 * @page: followed by the ring; NULL while it is not open
 * @sampled: as of its last sample
 * @latest: the same, or as it was read at the end
 * @weight: of its last sample
 * @throttled: since its last sample
 */
struct ring {
	size_t event;
	unsigned int cpu;
	ino_t generation;
	int fd;
	struct perf_event_mmap_page *page;
	struct event_count sampled, latest;
	uint64_t weight;
	bool throttled;
};

struct pending {
	struct nmiwatch_sample *sample;
	struct stack_copy *copy;
	const struct ring *ring;
};

/* @samplings lack the counts of the rings that are open. */
struct event_sampler {
	const struct events *events;
	struct sampling *samplings;
	struct ring *rings;
	struct pending *pending;
	size_t nr_rings, nr_pending, page_bytes;
	uint64_t refreshed_ns;
	bool copies, running;
};

static void open_ring(struct event_sampler *sampler, struct ring *ring)
{
	const struct event *event = &sampler->events->list[ring->event];
	struct perf_event_attr attr = sampler->samplings[ring->event].attr;
	bool bursts = sampler->copies || (!attr.freq && attr.sample_period == 1);
	size_t bytes = bursts ? BURST_RING_BYTES : RING_BYTES;
	void *page = MAP_FAILED;

	overflow_set_attr(&attr, sampler->copies);
	attr.disabled = !sampler->running;
	*ring = (struct ring) { .event = ring->event, .cpu = ring->cpu };
	ring->fd = event_open(event, &attr, -1, (int)ring->cpu);
	if (ring->fd < 0)
		return;
	for (; page == MAP_FAILED && bytes >= MIN_RING_BYTES; bytes /= 2)
		page = mmap(NULL, sampler->page_bytes + bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
			    ring->fd, 0);
	if (page == MAP_FAILED)
		die("cannot map a ring for the event '%s' on cpu %u: %m. See kernel.perf_event_mlock_kb.",
		    event->name, ring->cpu);
	ring->page = page;
	ring->generation = cpu_generation(ring->cpu);
	ring->weight = attr.freq ? 0 : attr.sample_period;
}

static void read_count(struct ring *ring)
{
	struct event_count reading;

	if (read(ring->fd, &reading, sizeof(reading)) == sizeof(reading))
		ring->latest = reading;
}

static void add_reading(struct sampling *sampling, const struct event_count *reading)
{
	sampling->count += reading->count;
	sampling->enabled_ns += reading->enabled_ns;
	sampling->running_ns += reading->running_ns;
	sampling->lost += reading->lost;
}

static void close_ring(struct event_sampler *sampler, struct ring *ring)
{
	if (!ring->page)
		return;
	add_reading(&sampler->samplings[ring->event], &ring->latest);
	munmap(ring->page, sampler->page_bytes + ring->page->data_size);
	close(ring->fd);
	ring->page = NULL;
}

/* Takes up the CPUs that have come online, or out of a stall. */
static void refresh(struct event_sampler *sampler)
{
	/* The first time, a stuck CPU can end the program, so it is given time to recover. */
	struct cpulist stuck = sampler->refreshed_ns ? stuck_cpus() : stuck_cpus_after_wait();

	for (size_t i = 0; i < sampler->nr_rings; i++) {
		struct ring *ring = &sampler->rings[i];
		const struct event *event = &sampler->events->list[ring->event];
		ino_t generation = cpu_generation(ring->cpu);
		int blocker;

		if (!generation || generation == ring->generation)
			continue;
		blocker = event_blocker(event, (int)ring->cpu, &stuck);
		if (blocker >= 0 && !sampler->refreshed_ns && event_is_hook(&event->attr))
			die("cpu %d is stuck, and the event '%s' cannot be set up until it recovers. cpu-clock and hardware events can.",
			    blocker, event->name);
		if (blocker >= 0 || sampler->running)
			sampler->samplings[ring->event].late = true;
		if (blocker >= 0)
			continue;
		if (ring->page)
			read_count(ring);
		close_ring(sampler, ring);
		open_ring(sampler, ring);
	}
	sampler->refreshed_ns = monotonic_ns();
}

struct event_sampler *event_sampler_open(const struct events *events, const struct cpulist *cpus,
					 unsigned int hz, bool copies)
{
	struct event_sampler *sampler = xcalloc(1, sizeof(*sampler));

	sampler->events = events;
	sampler->copies = copies;
	sampler->page_bytes = sysconf(_SC_PAGESIZE);
	sampler->samplings = xcalloc(events->count, sizeof(*sampler->samplings));
	for (size_t i = 0; i < events->count; i++) {
		sampler->samplings[i].attr = period_choose(&events->list[i], hz);
		for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++) {
			if (!cpulist_has(cpus, cpu))
				continue;
			sampler->rings = grow(sampler->rings, sampler->nr_rings,
					      sizeof(struct ring));
			sampler->rings[sampler->nr_rings++] =
				(struct ring) { .event = i, .cpu = cpu };
		}
	}
	refresh(sampler);
	return sampler;
}

static void set_running(struct event_sampler *sampler, bool running)
{
	struct cpulist stuck = stuck_cpus();

	for (size_t i = 0; i < sampler->nr_rings; i++) {
		struct ring *ring = &sampler->rings[i];

		if (!ring->page)
			continue;
		if (cpulist_has(&stuck, ring->cpu)) {
			/* It is opened anew once its CPU recovers. */
			ring->generation = 0;
			sampler->samplings[ring->event].late = true;
			continue;
		}
		ioctl(ring->fd, running ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
		if (!running)
			read_count(ring);
	}
	sampler->running = running;
}

void event_sampler_start(struct event_sampler *sampler)
{
	wait_for_pending_cpus();
	refresh(sampler);
	set_running(sampler, true);
}

void event_sampler_stop(struct event_sampler *sampler)
{
	wait_for_pending_cpus();
	refresh(sampler);
	set_running(sampler, false);
}

/*
 * What was counted for samples that never came is not this one's. Nor is the time that a
 * clock with :u or :k spent on the other side, where it counts but does not sample.
 */
static uint64_t weigh(struct ring *ring, const struct perf_event_attr *attr,
		      const struct event_count *reading)
{
	uint64_t delta = reading->count - ring->sampled.count;
	bool gap = ring->throttled || reading->lost != ring->sampled.lost;

	if (event_is_clock(attr) && attr->exclude_hv)
		delta = attr->sample_period;
	ring->weight = gap && ring->weight ? MIN(delta, ring->weight) : delta;
	ring->throttled = false;
	ring->sampled = *reading;
	if (reading->enabled_ns > ring->latest.enabled_ns)
		ring->latest = *reading;
	return ring->weight;
}

static void gather(struct event_sampler *sampler, struct ring *ring, uint64_t until_ns)
{
	const uint64_t *data = (void *)((char *)ring->page + sampler->page_bytes);
	/* Pairs with the barrier before perf_output_put_handle() moves the head. */
	uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = ring->page->data_tail, mask = ring->page->data_size / 8 - 1;
	struct sampling *sampling = &sampler->samplings[ring->event];
	static union {
		struct perf_event_header header;
		uint64_t words[(1 << 16) / 8];
	} record;

	for (; tail < head; tail += record.header.size) {
		struct stack_copy *copy = NULL;
		struct nmiwatch_sample *sample;
		struct event_count reading;
		size_t words = 0;

		do {
			record.words[words] = data[(tail / 8 + words) & mask];
		} while (++words < record.header.size / 8);
		if (!record.header.size)
			die("a ring holds a damaged record");
		if (record.header.type == PERF_RECORD_THROTTLE) {
			ring->throttled = true;
			sampling->throttled++;
		}
		if (record.header.type != PERF_RECORD_SAMPLE)
			continue;
		sample = overflow_parse(record.words, &reading, sampler->copies ? &copy : NULL);
		if (sample->time_ns > until_ns) {
			overflow_free_copy(copy);
			free(sample);
			break;
		}
		sample->weight_ns = weigh(ring, &sampling->attr, &reading);
		sampler->pending = grow(sampler->pending, sampler->nr_pending,
					sizeof(struct pending));
		sampler->pending[sampler->nr_pending++] = (struct pending) { sample, copy, ring };
	}
	/* Pairs with the read of the tail in perf_output_begin(), which may then overwrite. */
	__atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
}

static int compare_times(const void *left, const void *right)
{
	uint64_t a = ((const struct pending *)left)->sample->time_ns;
	uint64_t b = ((const struct pending *)right)->sample->time_ns;

	return (a > b) - (a < b);
}

void event_sampler_drain(struct event_sampler *sampler, uint64_t until_ns, event_sample_fn *consume,
			 void *arg)
{
	sampler->nr_pending = 0;
	for (size_t i = 0; i < sampler->nr_rings; i++) {
		if (sampler->rings[i].page)
			gather(sampler, &sampler->rings[i], until_ns);
	}
	if (sampler->running && until_ns > sampler->refreshed_ns + REFRESH_NS)
		refresh(sampler);
	if (sampler->nr_pending)
		qsort(sampler->pending, sampler->nr_pending, sizeof(struct pending), compare_times);
	for (size_t i = 0; i < sampler->nr_pending; i++) {
		const struct pending *next = &sampler->pending[i];

		consume(arg, next->ring->event, next->ring->cpu, next->sample, next->copy);
		overflow_free_copy(next->copy);
		free(next->sample);
	}
}

struct sampling event_sampler_totals(const struct event_sampler *sampler, size_t event)
{
	struct sampling sampling = sampler->samplings[event];

	for (size_t i = 0; i < sampler->nr_rings; i++) {
		if (sampler->rings[i].event == event && sampler->rings[i].page)
			add_reading(&sampling, &sampler->rings[i].latest);
	}
	return sampling;
}

void event_sampler_close(struct event_sampler *sampler)
{
	struct held_event *held = xcalloc(sampler->nr_rings, sizeof(*held));
	struct cpulist stuck = stuck_cpus();
	size_t count = 0;

	for (size_t i = 0; i < sampler->nr_rings; i++) {
		struct ring *ring = &sampler->rings[i];
		const struct event *event = &sampler->events->list[ring->event];
		int blocker = event_blocker(event, (int)ring->cpu, &stuck);

		if (ring->page && blocker >= 0)
			held[count++] = (struct held_event) { ring->fd, blocker };
		else
			close_ring(sampler, ring);
	}
	defer_close(held, count);
	for (size_t i = 0; i < sampler->nr_rings; i++)
		close_ring(sampler, &sampler->rings[i]);
	free(held);
	free(sampler->pending);
	free(sampler->rings);
	free(sampler->samplings);
	free(sampler);
}
