// SPDX-License-Identifier: GPL-2.0
/*
 * Four slots for further events, which every pulse reads. Users that want the same
 * event share its slot.
 *
 * The events are not pinned, so perf takes their counters away before it lets the
 * cycles source go without. Making or releasing one can patch text, and so wait for
 * hotplug or a stuck CPU. That is left to a worker which nothing else waits for.
 */
#include <linux/delay.h>
#include <linux/perf_event.h>
#include <linux/workqueue.h>

#include "clock.h"
#include "counters.h"
#include "health.h"
#include "memory.h"
#include "pulse_lock.h"
#include "rate.h"

#define SETTLE_NS	(5ULL * NSEC_PER_SEC)
#define SUSPECT_NS	(100 * NSEC_PER_MSEC)
#define RETRY_MS	50

/* What is wanted. Under the lock, but for pulses' look at @generation. */
struct slot {
	struct nmiwatch_counter what;
	unsigned int users;	/* how many sets have it */
	u32 generation;		/* tells this use of the slot from earlier ones; zero while free */
};

/* One slot on one CPU. The worker owns all of it while @event is NULL. */
struct counter {
	struct perf_event *event;	/* written by the worker */
	u32 generation;			/* of the slot, when @event was made */
	/* That CPU's pulses write the rest. */
	bool counting;			/* the last pulse read it */
	u64 count;			/* what it read */
	u64 off_ns;			/* for how long perf had by then kept it from counting */
};

struct cpu_counters {
	struct counter of[NMIWATCH_MAX_COUNTERS];
	struct nw_reading reading;	/* at the last pulse */
	bool were_wanted;		/* then */
};

static void update(struct work_struct *work);

/* It covers writes to these four. Pulses read a slot's generation, and @any_wanted, without it. */
static DEFINE_MUTEX(lock);
static struct slot slots[NMIWATCH_MAX_COUNTERS] __read_mostly;
static bool any_wanted __read_mostly;
static u32 last_generation;
static bool running;

/* Built in, an initcall sets it. */
static bool pmus_are_there = __is_defined(MODULE);

static struct cpu_counters __percpu *counters __read_mostly;
static DECLARE_DELAYED_WORK(updating, update);
static atomic_t changes;	/* raised under the lock */
static int changes_made;	/* the value of that which the worker has caught up with */

static bool is_counting(const struct counter *counter, const struct perf_event *event,
			u32 generation)
{
	/* The last test is for an NMI that lands while perf moves it on or off the PMU. */
	return event && counter->generation == generation &&
	       READ_ONCE(event->oncpu) == smp_processor_id() &&
	       !(READ_ONCE(event->hw.state) & PERF_HES_STOPPED);
}

static u64 count_of(struct perf_event *event, u64 now)
{
	/* Where the TSC is unstable, perf's clock stands still until the next tick. */
	if (event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_CPU_CLOCK)
		return now;
	event->pmu->read(event);
	return local64_read(&event->count);
}

static noinline const struct nw_reading *read_slots(struct cpu_counters *own, bool wanted)
{
	struct nw_reading *reading = &own->reading;

	own->were_wanted = wanted;
	for (int i = 0; i < NMIWATCH_MAX_COUNTERS; i++) {
		struct counter *counter = &own->of[i];
		/* Pairs with the release in make(). */
		struct perf_event *event = smp_load_acquire(&counter->event);
		u64 count, off_ns;

		if (!is_counting(counter, event, READ_ONCE(slots[i].generation))) {
			if (event)
				counter->counting = false;
			reading->gaps[i]++;
			continue;
		}
		count = count_of(event, reading->time_ns);
		off_ns = event->total_time_enabled - event->total_time_running;
		/* Some events are gauges, which can fall. */
		if (counter->counting && off_ns == counter->off_ns &&
		    (s64)(count - counter->count) >= 0)
			reading->totals[i] += count - counter->count;
		else
			reading->gaps[i]++;
		counter->counting = true;
		counter->count = count;
		counter->off_ns = off_ns;
	}
	return reading;
}

const struct nw_reading *nw_counters_read(u64 now)
{
	struct cpu_counters *own = this_cpu_ptr(counters);
	/* Pairs with the release in nw_counters_choose(). */
	bool wanted = smp_load_acquire(&any_wanted);

	nw_assert_pulse_locked();
	own->reading.time_ns = now;
	/* Once more after the last has gone, to mark the gap. */
	return wanted || own->were_wanted ? read_slots(own, wanted) : &own->reading;
}

static struct perf_event *create(const struct nmiwatch_counter *what, unsigned int cpu,
				 bool disabled)
{
	struct perf_event_attr attr = {
		.type = what->type,
		.size = sizeof(attr),
		.config = what->config,
		.disabled = disabled,
		.exclude_user = !!(what->flags & NMIWATCH_COUNTER_NO_USER),
		.exclude_kernel = !!(what->flags & NMIWATCH_COUNTER_NO_KERNEL),
	};

	/* For a CPU they are the same, but an NMI can find this one half updated. */
	if (attr.type == PERF_TYPE_SOFTWARE && attr.config == PERF_COUNT_SW_TASK_CLOCK)
		attr.config = PERF_COUNT_SW_CPU_CLOCK;
	return perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
}

/* Other PMUs take locks to read, or sleep. AMD's IBS finds a sampling period in any config. */
static bool is_safe_in_nmi(struct perf_event *event)
{
	const struct pmu *pmu = event->pmu;

	if (is_sampling_event(event))
		return false;
	return pmu->task_ctx_nr == perf_hw_context ||
	       (pmu->name && (!strcmp(pmu->name, "msr") || strstarts(pmu->name, "cstate_")));
}

static int probe(const struct nmiwatch_counter *what)
{
	struct perf_event *event;
	bool safe;

	if (what->flags & ~(NMIWATCH_COUNTER_NO_USER | NMIWATCH_COUNTER_NO_KERNEL))
		return -EINVAL;
	if (what->type == PERF_TYPE_SOFTWARE)
		return what->config < PERF_COUNT_SW_DUMMY ? 0 : -ENOENT;
	if (what->type == PERF_TYPE_TRACEPOINT || what->type == PERF_TYPE_BREAKPOINT)
		return -EOPNOTSUPP;
	/* Boot parameters are parsed before perf is there. */
	if (!pmus_are_there)
		return 0;
	/* A machine's first counter has Intel's driver call every CPU. */
	if (nw_any_cpu_stuck(nw_now()))
		return -EAGAIN;

	event = create(what, raw_smp_processor_id(), true);
	if (IS_ERR(event))
		return event == ERR_PTR(-ENOMEM) ? -ENOMEM : -ENOENT;
	safe = is_safe_in_nmi(event);
	perf_event_release_kernel(event);
	return safe ? 0 : -EOPNOTSUPP;
}

static void destroy(struct counter *counter)
{
	struct perf_event *event = counter->event;

	if (!event)
		return;
	WRITE_ONCE(counter->event, NULL);
	nw_pulse_sync();
	perf_event_release_kernel(event);
}

/* Returns false if it is worth another try. */
static bool make(struct counter *counter, const struct slot *slot, unsigned int cpu)
{
	struct perf_event *event = create(&slot->what, cpu, false);

	if (IS_ERR(event))
		return event != ERR_PTR(-ENOMEM);
	/* Its type may have gone to another PMU since it was probed. */
	if (slot->what.type != PERF_TYPE_SOFTWARE && !is_safe_in_nmi(event)) {
		perf_event_release_kernel(event);
		return true;
	}
	counter->generation = slot->generation;
	counter->counting = false;
	/* Pairs with the acquire in read_slots(). */
	smp_store_release(&counter->event, event);
	return true;
}

/* The watchdog also asks for fast pulses on a CPU that is in a storm, or hogged. */
static bool any_cpu_is_suspect(void)
{
	u64 now = nw_now();
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		if (nw_is_stuck(cpu) || READ_ONCE(nw_rates(cpu)->fast_ns) ||
		    nw_is_overdue(cpu, now - SUSPECT_NS))
			return true;
	}
	return false;
}

static bool is_as_wanted(const struct counter *counter, const struct slot *slot, unsigned int cpu)
{
	const struct perf_event *event = counter->event;

	if (!event)
		return !slot->generation || !cpu_online(cpu);
	/* Going offline detaches an event for good, or moves it to another CPU. */
	return counter->generation == slot->generation && READ_ONCE(event->cpu) == cpu &&
	       READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT;
}

/* Returns false if it has to be left for later. */
static bool update_slot(int index, const struct slot *slot)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct counter *counter = &per_cpu_ptr(counters, cpu)->of[index];

		if (is_as_wanted(counter, slot, cpu))
			continue;
		if (any_cpu_is_suspect())
			return false;
		destroy(counter);
		if (slot->generation && cpu_online(cpu) && !make(counter, slot, cpu))
			return false;
	}
	return true;
}

static void update(struct work_struct *work)
{
	struct slot wanted[NMIWATCH_MAX_COUNTERS];
	int seen;

	mutex_lock(&lock);
	seen = atomic_read(&changes);
	memcpy(wanted, slots, sizeof(slots));
	mutex_unlock(&lock);
	for (int i = 0; i < NMIWATCH_MAX_COUNTERS; i++) {
		if (!update_slot(i, &wanted[i])) {
			queue_delayed_work(system_dfl_wq, &updating, msecs_to_jiffies(RETRY_MS));
			return;
		}
	}
	WRITE_ONCE(changes_made, seen);
}

void nw_counters_refresh(void)
{
	mutex_lock(&lock);
	if (running && last_generation) {
		atomic_inc(&changes);
		mod_delayed_work(system_dfl_wq, &updating, 0);
	}
	mutex_unlock(&lock);
}

void nw_counters_settle(void)
{
	u64 until_ns = nw_now() + SETTLE_NS;
	int wanted = atomic_read(&changes);

	while (READ_ONCE(changes_made) - wanted < 0 && nw_now() < until_ns &&
	       !nw_any_cpu_stuck(nw_now()))
		usleep_range(1000, 2000);
}

/* Returns the slot of @table that has or can take @what, or a negative errno. */
static int slot_for(const struct slot *table, const struct nmiwatch_counter *what)
{
	int spare = -ENOSPC;

	for (int i = 0; i < NMIWATCH_MAX_COUNTERS; i++) {
		if (table[i].generation && !memcmp(&table[i].what, what, sizeof(*what)))
			return i;
		if (!table[i].users && (spare < 0 || !table[i].generation))
			spare = i;
	}
	return spare;
}

static int plan(struct slot *table, struct nw_counter_set *set, const struct nmiwatch_counter *what,
		unsigned int count)
{
	unsigned long taken = 0;

	lockdep_assert_held(&lock);
	for (unsigned int i = 0; i < set->count; i++)
		table[set->slots[i]].users--;
	for (set->count = 0; set->count < count; set->count++, what++) {
		int i = slot_for(table, what);

		if (i < 0)
			return i;
		if (__test_and_set_bit(i, &taken))
			return -EEXIST;
		if (!table[i].generation || memcmp(&table[i].what, what, sizeof(*what)))
			table[i] = (struct slot) { *what, 0, ++last_generation };
		table[i].users++;
		set->slots[set->count] = i;
	}
	return 0;
}

static bool any_slot_in_use(void)
{
	for (int i = 0; i < NMIWATCH_MAX_COUNTERS; i++) {
		if (slots[i].users)
			return true;
	}
	return false;
}

int nw_counters_choose(struct nw_counter_set *set, const struct nmiwatch_counter *what,
		       unsigned int count, unsigned int *refused)
{
	struct slot table[NMIWATCH_MAX_COUNTERS];
	struct nw_counter_set chosen = *set;
	int err;

	if (!count && !set->count)
		return 0;
	for (*refused = 0; *refused < count; ++*refused) {
		err = probe(&what[*refused]);
		if (err)
			return err;
	}

	mutex_lock(&lock);
	memcpy(table, slots, sizeof(slots));
	err = plan(table, &chosen, what, count);
	for (int i = 0; i < NMIWATCH_MAX_COUNTERS && !err; i++) {
		slots[i].what = table[i].what;
		slots[i].users = table[i].users;
		WRITE_ONCE(slots[i].generation, table[i].users ? table[i].generation : 0);
	}
	/* Pairs with the acquire in nw_counters_read(). */
	smp_store_release(&any_wanted, any_slot_in_use());
	mutex_unlock(&lock);
	*refused = chosen.count;
	if (err)
		return err;
	*set = chosen;
	nw_counters_refresh();
	return 0;
}

int nw_counters_setup(void)
{
	counters = nw_alloc_percpu(struct cpu_counters);
	return counters ? 0 : -ENOMEM;
}

void nw_counters_start(void)
{
	mutex_lock(&lock);
	running = true;
	mutex_unlock(&lock);
	nw_counters_refresh();
}

void nw_counters_stop(void)
{
	unsigned int cpu;

	mutex_lock(&lock);
	running = false;
	mutex_unlock(&lock);
	cancel_delayed_work_sync(&updating);
	for_each_possible_cpu(cpu) {
		for (int i = 0; i < NMIWATCH_MAX_COUNTERS; i++)
			destroy(&per_cpu_ptr(counters, cpu)->of[i]);
	}
}

#ifndef MODULE
/* What a boot parameter has chosen could be neither tried out nor made before the PMU's driver. */
static int __init nw_counters_catch_up(void)
{
	pmus_are_there = true;
	for (int i = 0; i < NMIWATCH_MAX_COUNTERS && running; i++) {
		const struct nmiwatch_counter *what = &slots[i].what;

		if (slots[i].users && probe(what))
			pr_warn("counters: event %u:%#llx cannot be counted on this machine\n",
				what->type, what->config);
	}
	nw_counters_refresh();
	return 0;
}
late_initcall_sync(nw_counters_catch_up);
#endif
