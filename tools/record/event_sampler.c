// SPDX-License-Identifier: GPL-2.0
/*
 * No event here is pinned, so none can take the pulse's counter; where the PMU is short
 * of room, perf gives them turns. No call is made on a CPU that is known to be stuck.
 */
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "event_sampler.h"
#include "lib/util.h"
#include "module/stuck_cpus.h"
#include "perf/open.h"
#include "perf/overflow.h"
#include "perf/period.h"

/* An event that samples every time comes in bursts. */
#define RING_BYTES	(1024U << 10)
#define BURST_RING_BYTES (4096U << 10)
#define MIN_RING_BYTES	(64U << 10)

#define TEND_NS		NSEC_PER_SEC

/**
 * struct feed - one event on one CPU
 * @event: its index
 * @cpu: which
 * @life: the cpu_life() when it was opened
 * @fd: only good while there is a @page
 * @page: followed by the ring; NULL while it is not open
 * @sampled: as of its last sample
 * @latest: the same, or as it was read at the end
 * @weight: of its last sample
 * @throttled: since its last sample
 */
struct feed {
	size_t event;
	unsigned int cpu;
	ino_t life;
	int fd;
	struct perf_event_mmap_page *page;
	struct reading sampled, latest;
	uint64_t weight;
	bool throttled;
};

struct waiting {
	struct nmiwatch_sample *sample;
	const struct feed *feed;
};

/* @samplings lack the counts of the feeds that are open. */
struct tap {
	const struct events *events;
	struct sampling *samplings;
	struct feed *feeds;
	struct waiting *waiting;
	size_t nr_feeds, nr_waiting, page_bytes;
	uint64_t tended_ns;
	bool running;
};

/*
 * Returns a stuck CPU that opening or closing @feed would wait for, or -1. An event that
 * patches the kernel or waits for RCU needs them all.
 */
static int blocker_of(const struct tap *tap, const struct feed *feed, const struct cpulist *stuck)
{
	if (cpulist_has(stuck, feed->cpu))
		return (int)feed->cpu;
	if (!event_is_hook(&tap->events->list[feed->event].attr))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(stuck->bits); i++) {
		if (stuck->bits[i])
			return (int)i * 64 + __builtin_ctzll(stuck->bits[i]);
	}
	return -1;
}

static void open_feed(struct tap *tap, struct feed *feed)
{
	const struct event *event = &tap->events->list[feed->event];
	struct perf_event_attr attr = tap->samplings[feed->event].attr;
	size_t bytes = !attr.freq && attr.sample_period == 1 ? BURST_RING_BYTES : RING_BYTES;
	void *page = MAP_FAILED;

	overflow_ask(&attr);
	attr.disabled = !tap->running;
	*feed = (struct feed) { .event = feed->event, .cpu = feed->cpu };
	feed->fd = event_open(event, &attr, -1, (int)feed->cpu);
	if (feed->fd < 0)
		return;
	for (; page == MAP_FAILED && bytes >= MIN_RING_BYTES; bytes /= 2)
		page = mmap(NULL, tap->page_bytes + bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
			    feed->fd, 0);
	if (page == MAP_FAILED)
		die("cannot map a ring for the event '%s' on cpu %u: %m. See kernel.perf_event_mlock_kb.",
		    event->name, feed->cpu);
	feed->page = page;
	feed->life = cpu_life(feed->cpu);
	feed->weight = attr.freq ? 0 : attr.sample_period;
}

static void read_feed(struct feed *feed)
{
	struct reading reading;

	if (read(feed->fd, &reading, sizeof(reading)) == sizeof(reading))
		feed->latest = reading;
}

static void add_reading(struct sampling *sampling, const struct reading *reading)
{
	sampling->count += reading->count;
	sampling->enabled_ns += reading->enabled_ns;
	sampling->running_ns += reading->running_ns;
	sampling->lost += reading->lost;
}

static void close_feed(struct tap *tap, struct feed *feed)
{
	if (!feed->page)
		return;
	add_reading(&tap->samplings[feed->event], &feed->latest);
	munmap(feed->page, tap->page_bytes + feed->page->data_size);
	close(feed->fd);
	feed->page = NULL;
}

/* Takes up the CPUs that have come online, or out of a stall. */
static void tend(struct tap *tap)
{
	/* The first look can end in a refusal. */
	struct cpulist stuck = tap->tended_ns ? stuck_now() : stuck_for_long();

	for (struct feed *feed = tap->feeds; feed < tap->feeds + tap->nr_feeds; feed++) {
		const struct event *event = &tap->events->list[feed->event];
		ino_t life = cpu_life(feed->cpu);
		int blocker;

		if (!life || life == feed->life)
			continue;
		blocker = blocker_of(tap, feed, &stuck);
		if (blocker >= 0 && !tap->tended_ns && event_is_hook(&event->attr))
			die("cpu %d is stuck, and the event '%s' cannot be set up until it recovers. cpu-clock and hardware events can.",
			    blocker, event->name);
		if (blocker >= 0 || tap->running)
			tap->samplings[feed->event].late = true;
		if (blocker >= 0)
			continue;
		if (feed->page)
			read_feed(feed);
		close_feed(tap, feed);
		open_feed(tap, feed);
	}
	tap->tended_ns = monotonic_ns();
}

struct tap *tap_open(const struct events *events, const struct cpulist *cpus, unsigned int hz)
{
	struct tap *tap = xcalloc(1, sizeof(*tap));

	tap->events = events;
	tap->page_bytes = sysconf(_SC_PAGESIZE);
	tap->samplings = xcalloc(events->count, sizeof(*tap->samplings));
	for (size_t i = 0; i < events->count; i++) {
		tap->samplings[i].attr = period_choose(&events->list[i], hz);
		for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++) {
			if (!cpulist_has(cpus, cpu))
				continue;
			tap->feeds = grow(tap->feeds, tap->nr_feeds, sizeof(struct feed));
			tap->feeds[tap->nr_feeds++] = (struct feed) { .event = i, .cpu = cpu };
		}
	}
	tend(tap);
	return tap;
}

static void set_running(struct tap *tap, bool running)
{
	struct cpulist stuck = stuck_now();

	for (struct feed *feed = tap->feeds; feed < tap->feeds + tap->nr_feeds; feed++) {
		if (!feed->page)
			continue;
		if (cpulist_has(&stuck, feed->cpu)) {
			/* It is opened anew once its CPU recovers. */
			feed->life = 0;
			tap->samplings[feed->event].late = true;
			continue;
		}
		ioctl(feed->fd, running ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
		if (!running)
			read_feed(feed);
	}
	tap->running = running;
}

void tap_start(struct tap *tap)
{
	stuck_let_settle();
	tend(tap);
	set_running(tap, true);
}

void tap_stop(struct tap *tap)
{
	stuck_let_settle();
	tend(tap);
	set_running(tap, false);
}

/*
 * What was counted for samples that never came is not this one's. Nor is the time that a
 * clock with :u or :k spent on the other side, where it counts but does not sample.
 */
static uint64_t weigh(struct feed *feed, const struct perf_event_attr *attr,
		      const struct reading *reading)
{
	uint64_t delta = reading->count - feed->sampled.count;
	bool gap = feed->throttled || reading->lost != feed->sampled.lost;

	if (event_is_clock(attr) && attr->exclude_hv)
		delta = attr->sample_period;
	feed->weight = gap && feed->weight ? MIN(delta, feed->weight) : delta;
	feed->throttled = false;
	feed->sampled = *reading;
	if (reading->enabled_ns > feed->latest.enabled_ns)
		feed->latest = *reading;
	return feed->weight;
}

static void gather(struct tap *tap, struct feed *feed, uint64_t until_ns)
{
	const uint64_t *ring = (void *)((char *)feed->page + tap->page_bytes);
	uint64_t head = __atomic_load_n(&feed->page->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = feed->page->data_tail, mask = feed->page->data_size / 8 - 1;
	struct sampling *sampling = &tap->samplings[feed->event];
	static union {
		struct perf_event_header header;
		uint64_t words[(1 << 16) / 8];
	} record;

	for (; tail < head; tail += record.header.size) {
		struct nmiwatch_sample *sample;
		struct reading reading;
		size_t words = 0;

		do {
			record.words[words] = ring[(tail / 8 + words) & mask];
		} while (++words < record.header.size / 8);
		if (!record.header.size)
			die("a ring holds a damaged record");
		if (record.header.type == PERF_RECORD_THROTTLE) {
			feed->throttled = true;
			sampling->throttled++;
		}
		if (record.header.type != PERF_RECORD_SAMPLE)
			continue;
		sample = overflow_parse(record.words, &reading);
		if (sample->time_ns > until_ns) {
			free(sample);
			break;
		}
		sample->weight_ns = weigh(feed, &sampling->attr, &reading);
		tap->waiting = grow(tap->waiting, tap->nr_waiting, sizeof(struct waiting));
		tap->waiting[tap->nr_waiting++] = (struct waiting) { sample, feed };
	}
	__atomic_store_n(&feed->page->data_tail, tail, __ATOMIC_RELEASE);
}

static int compare_times(const void *left, const void *right)
{
	uint64_t a = ((const struct waiting *)left)->sample->time_ns;
	uint64_t b = ((const struct waiting *)right)->sample->time_ns;

	return (a > b) - (a < b);
}

void tap_drain(struct tap *tap, uint64_t until_ns, tapped_fn *consume, void *arg)
{
	tap->nr_waiting = 0;
	for (size_t i = 0; i < tap->nr_feeds; i++) {
		if (tap->feeds[i].page)
			gather(tap, &tap->feeds[i], until_ns);
	}
	if (tap->running && until_ns > tap->tended_ns + TEND_NS)
		tend(tap);
	if (tap->nr_waiting)
		qsort(tap->waiting, tap->nr_waiting, sizeof(struct waiting), compare_times);
	for (size_t i = 0; i < tap->nr_waiting; i++) {
		const struct waiting *next = &tap->waiting[i];

		consume(arg, next->feed->event, next->feed->cpu, next->sample);
		free(next->sample);
	}
}

struct sampling tap_sampling(const struct tap *tap, size_t event)
{
	struct sampling sampling = tap->samplings[event];

	for (size_t i = 0; i < tap->nr_feeds; i++) {
		if (tap->feeds[i].event == event && tap->feeds[i].page)
			add_reading(&sampling, &tap->feeds[i].latest);
	}
	return sampling;
}

void tap_close(struct tap *tap)
{
	struct held_event *held = xcalloc(tap->nr_feeds, sizeof(*held));
	struct cpulist stuck = stuck_now();
	size_t count = 0;

	for (struct feed *feed = tap->feeds; feed < tap->feeds + tap->nr_feeds; feed++) {
		int blocker = blocker_of(tap, feed, &stuck);

		if (feed->page && blocker >= 0)
			held[count++] = (struct held_event) { feed->fd, blocker };
		else
			close_feed(tap, feed);
	}
	stuck_close_later(held, count);
	for (size_t i = 0; i < tap->nr_feeds; i++)
		close_feed(tap, &tap->feeds[i]);
	free(held);
	free(tap->waiting);
	free(tap->feeds);
	free(tap->samplings);
	free(tap);
}
