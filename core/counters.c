// SPDX-License-Identifier: GPL-2.0
/*
 * Four slots for further events, which every pulse reads. Users that want the same
 * event share its slot.
 *
 * The events are not pinned, so perf takes their counters away before it lets the
 * cycles source go without.
 *
 * Making or releasing an event calls its CPU. The first and the last to share something with
 * other events call every CPU; see shared_by(). A worker, which nothing else waits for, makes
 * each such call only after a roll call of the CPUs that it needs. What a stuck CPU is in the
 * way of is tried again later, and the rest goes ahead.
 */
#include <linux/perf_event.h>
#include <linux/workqueue.h>

#include "arch/pmu.h"
#include "clock.h"
#include "counters.h"
#include "memory.h"
#include "pulse_lock.h"
#include "rate.h"
#include "roll_call.h"
#include "sleep.h"

#define SETTLE_NS	(5ULL * NSEC_PER_SEC)
#define RETRY_MS	50

/* How long the worker waits for a CPU, and how long a user does. A busy host can explain that. */
#define WORKER_WAITS_NS	(10 * NSEC_PER_MSEC)
#define USER_WAITS_NS	(1ULL * NSEC_PER_SEC)

/* What events share. Below these is a software event's config, which stands for its static key. */
enum { SHARES_PMU = PERF_COUNT_SW_MAX, SHARES_NOTHING, NR_SHARED };

/* What is wanted. Under the lock, but for pulses' look at the last two. */
struct slot {
	struct nmiwatch_counter what;
	unsigned int users;	/* how many sets have it */
	u32 generation;		/* tells this use of the slot from earlier ones; zero while free */
	u32 of_switches;	/* the same if it counts context switches, or else zero */
};

/* One slot on one CPU. The worker owns all of it while @event is NULL. */
struct counter {
	struct perf_event *event;	/* written by the worker */
	u32 generation;			/* of the slot, when @event was made */
	u8 shares;			/* what @event does */
	bool is_clock;			/* perf may have changed its type */
	/* That CPU's pulses write the rest. */
	bool counting;			/* the last pulse read it */
	u64 count;			/* what it read */
	u64 off_ns;			/* for how long perf had by then kept it from counting */
	u32 of_switches;		/* of the slot, at the last pulse */
};

struct cpu_counters {
	struct counter of[NMIWATCH_MAX_COUNTERS];
	struct nw_task_mark task;	/* at the last pulse */
};

static void update(struct work_struct *work);

/* It covers writes to these four. Pulses read a generation, and the first flag, without it. */
static DEFINE_MUTEX(lock);
static struct slot slots[NMIWATCH_MAX_COUNTERS] __read_mostly;
bool nw_counters_wanted __read_mostly;
static u32 last_generation;
static bool running;

/* Built in, an initcall sets it. */
static bool pmus_are_there = __is_defined(MODULE);

static struct cpu_counters __percpu *counters __read_mostly;
DEFINE_PER_CPU(struct nw_last_reading, nw_last_readings);
/* On a queue that is bound to whichever CPU asks. An unbound worker could wake on a stuck one. */
static DECLARE_DELAYED_WORK(updating, update);
static atomic_t changes;	/* raised under the lock */

/* The worker writes these. */
static int changes_tried;	/* the value of @changes for which it has done what it could */
static int changes_made;	/* and for which nothing is left to do */
static unsigned int sharers[NR_SHARED];	/* how many of its events share each */

static bool is_counting(const struct counter *counter, const struct perf_event *event,
			u32 generation)
{
	/* The last test is for an NMI that lands while perf moves it on or off the PMU. */
	return event && counter->generation == generation &&
	       READ_ONCE(event->oncpu) == smp_processor_id() &&
	       !(READ_ONCE(event->hw.state) & PERF_HES_STOPPED);
}

/*
 * For want of an event. Only a task's own switches can be read without one, so this knows no
 * count but zero. That is the count of a stall, a storm or a hog.
 */
static bool has_counted_nothing(struct counter *counter, const struct slot *slot, bool switched)
{
	u32 last = counter->of_switches;

	counter->of_switches = READ_ONCE(slot->of_switches);
	return last && last == counter->of_switches && !switched;
}

static u64 count_of(const struct counter *counter, struct perf_event *event, u64 now)
{
	/* Where the TSC is unstable, perf's clock stands still until the next tick. */
	if (counter->is_clock)
		return now;
	event->pmu->read(event);
	return local64_read(&event->count);
}

void nw_counters_read_slots(struct nw_reading *reading)
{
	struct cpu_counters *own = this_cpu_ptr(counters);
	bool switched = nw_has_switched(&own->task);

	nw_assert_pulse_locked();
	for (int i = 0; i < NMIWATCH_MAX_COUNTERS; i++) {
		struct counter *counter = &own->of[i];
		/* Pairs with the release in make(). */
		struct perf_event *event = smp_load_acquire(&counter->event);
		bool nothing = has_counted_nothing(counter, &slots[i], switched);
		u64 count, off_ns;

		if (!is_counting(counter, event, READ_ONCE(slots[i].generation))) {
			if (event)
				counter->counting = false;
			reading->gaps[i] += !nothing;
			continue;
		}
		count = count_of(counter, event, reading->time_ns);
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
}

static bool is_clock(const struct nmiwatch_counter *what)
{
	return what->type == PERF_TYPE_SOFTWARE && (what->config == PERF_COUNT_SW_CPU_CLOCK ||
						    what->config == PERF_COUNT_SW_TASK_CLOCK);
}

static bool counts_switches(const struct nmiwatch_counter *what)
{
	return what->type == PERF_TYPE_SOFTWARE && what->config == PERF_COUNT_SW_CONTEXT_SWITCHES;
}

/* A software event that is no clock has a hook, which its first and last user patch in and out. */
static unsigned int shared_by(const struct nmiwatch_counter *what)
{
	if (what->type == PERF_TYPE_SOFTWARE && !is_clock(what))
		return IS_ENABLED(CONFIG_JUMP_LABEL) ? what->config : SHARES_NOTHING;
	return nw_arch_first_event_calls_all(what->type) ? SHARES_PMU : SHARES_NOTHING;
}

/* Whether any but @own of the module's events has it. Other users of perf cannot be relied on. */
static bool is_held_by_others(unsigned int shared, unsigned int own)
{
	unsigned int cpu;

	if (shared == SHARES_NOTHING || READ_ONCE(sharers[shared]) > own)
		return true;
	for_each_online_cpu(cpu) {
		if (shared == SHARES_PMU && nw_source(cpu) == NW_SOURCE_CYCLES)
			return true;
	}
	return false;
}

/* Whether an event of @cpu can be made or, if it @exists, released, without a wait. */
static bool can_call(unsigned int cpu, unsigned int shared, bool exists, u64 patience_ns)
{
	return nw_roll_call(is_held_by_others(shared, exists) ? cpumask_of(cpu) : cpu_online_mask,
			    patience_ns);
}

bool nw_can_call_pmu(unsigned int cpu, u32 type)
{
	return can_call(cpu, shared_by(&(struct nmiwatch_counter) { .type = type }), false,
			USER_WAITS_NS);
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
	if (is_clock(what))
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
	if (!can_call(raw_smp_processor_id(), shared_by(what), false, USER_WAITS_NS))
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
	WRITE_ONCE(sharers[counter->shares], sharers[counter->shares] - 1);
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
	counter->shares = shared_by(&slot->what);
	counter->is_clock = is_clock(&slot->what);
	counter->counting = false;
	WRITE_ONCE(sharers[counter->shares], sharers[counter->shares] + 1);
	/* Pairs with the acquire in nw_counters_read_slots(). */
	smp_store_release(&counter->event, event);
	return true;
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
static bool update_counter(struct counter *counter, const struct slot *slot, unsigned int cpu)
{
	if (is_as_wanted(counter, slot, cpu))
		return true;
	if (counter->event &&
	    !can_call(READ_ONCE(counter->event->cpu), counter->shares, true, WORKER_WAITS_NS))
		return false;
	destroy(counter);
	if (!slot->generation || !cpu_online(cpu))
		return true;
	return can_call(cpu, shared_by(&slot->what), false, WORKER_WAITS_NS) &&
	       make(counter, slot, cpu);
}

static void update(struct work_struct *work)
{
	struct slot wanted[NMIWATCH_MAX_COUNTERS];
	bool done = true;
	unsigned int cpu;
	int seen;

	mutex_lock(&lock);
	seen = atomic_read(&changes);
	memcpy(wanted, slots, sizeof(slots));
	mutex_unlock(&lock);
	for_each_possible_cpu(cpu) {
		for (int i = 0; i < NMIWATCH_MAX_COUNTERS; i++)
			done &= update_counter(&per_cpu_ptr(counters, cpu)->of[i], &wanted[i], cpu);
		cond_resched();
	}
	WRITE_ONCE(changes_tried, seen);
	if (done)
		WRITE_ONCE(changes_made, seen);
	else
		queue_delayed_work(system_long_wq, &updating, msecs_to_jiffies(RETRY_MS));
}

void nw_counters_refresh(void)
{
	mutex_lock(&lock);
	if (running && last_generation) {
		atomic_inc(&changes);
		mod_delayed_work(system_long_wq, &updating, 0);
	}
	mutex_unlock(&lock);
}

void nw_counters_settle(void)
{
	int wanted = atomic_read(&changes);
	u64 start_ns = nw_now();

	while (READ_ONCE(changes_made) - wanted < 0) {
		bool tried = READ_ONCE(changes_tried) - wanted >= 0;

		if (nw_now() > start_ns + (tried ? USER_WAITS_NS : SETTLE_NS))
			return;
		nw_sleep_us(1000, 2000);
	}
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
		WRITE_ONCE(slots[i].of_switches,
			   counts_switches(&slots[i].what) ? slots[i].generation : 0);
	}
	/* Pairs with the acquire in nw_counters_read(). */
	smp_store_release(&nw_counters_wanted, any_slot_in_use());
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
