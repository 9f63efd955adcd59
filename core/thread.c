// SPDX-License-Identifier: GPL-2.0
/* Each CPU's thread, which applies the users' demands to that CPU, and hotplug. */
#include <linux/cpuhotplug.h>
#include <linux/delay.h>
#include <linux/sched.h>
#include <linux/sched/isolation.h>
#include <linux/smpboot.h>

#include "arch.h"
#include "cpu.h"

enum { TODO_APPLY, TODO_WORK };

struct nw_cpu __percpu *nw_cpus __read_mostly;

static DEFINE_PER_CPU(struct task_struct *, threads);
static enum cpuhp_state hotplug_state;

enum nw_source nw_source(unsigned int cpu)
{
	return READ_ONCE(nw_cpu(cpu)->source);
}

void nw_catch_up(void)
{
	struct nw_cpu *c = nw_this_cpu();

	/* Pairs with nw_kick(): it sees that we are healthy, or we see its request. */
	smp_mb();
	if (READ_ONCE(c->todo))
		wake_up_process(per_cpu(threads, c->cpu));
}

void nw_queue_work(void)
{
	set_bit(TODO_WORK, &nw_this_cpu()->todo);
	nw_catch_up();
}

void nw_kick(unsigned int cpu)
{
	struct nw_cpu *c = nw_cpu(cpu);

	/* Orders what was stored for @cpu before the request; pairs with apply(). */
	atomic_inc_return(&c->wanted);
	set_bit(TODO_APPLY, &c->todo);
	/* Pairs with nw_catch_up(). */
	smp_mb__after_atomic();
	/* A stuck CPU may hold its runqueue's lock. It does the waking when it recovers. */
	if (nw_is_healthy(cpu, nw_now()))
		wake_up_process(per_cpu(threads, cpu));
}

void nw_refresh(void)
{
	unsigned int cpu;

	/* Either we see a CPU online, or it sees our caller's stores: bring_up() kicks. */
	smp_mb();
	for_each_online_cpu(cpu) {
		if (READ_ONCE(nw_cpu(cpu)->online))
			nw_kick(cpu);
	}
}

bool nw_is_pending(unsigned int cpu)
{
	struct nw_cpu *c = nw_cpu(cpu);

	/* Pairs with the release in apply(). */
	return READ_ONCE(c->online) && smp_load_acquire(&c->applied) != atomic_read(&c->wanted);
}

static void wait_until_applied(unsigned int cpu, u64 until_ns)
{
	while (nw_is_pending(cpu) && nw_now() < until_ns)
		usleep_range(500, 1000);
}

void nw_settle(void)
{
	u64 until_ns = nw_now() + NSEC_PER_SEC;
	unsigned int cpu;

	for_each_online_cpu(cpu)
		wait_until_applied(cpu, until_ns);
}

void nw_refresh_here(void)
{
	u64 until_ns = nw_now() + NSEC_PER_SEC;
	unsigned int cpu = raw_smp_processor_id();

	nw_kick(cpu);
	wait_until_applied(cpu, until_ns);
	wait_until_applied(nw_buddy_of(cpu), until_ns);
}

static void ask_users(struct nw_demand *demand)
{
	local_irq_disable();
	nw_pulse_hold();
	for (const struct nw_user *const *user = nw_users; *user; user++)
		(*user)->demand(demand);
	nw_pulse_release();
	local_irq_enable();
}

static bool is_housekeeper(unsigned int cpu)
{
	return housekeeping_test_cpu(cpu, HK_TYPE_TIMER) &&
	       housekeeping_test_cpu(cpu, HK_TYPE_DOMAIN);
}

/* Which of them has a heartbeat just now must not matter, or the choice would be a race. */
static bool may_have_buddy(const struct nw_cpu *c)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		if (cpu != c->cpu && READ_ONCE(nw_cpu(cpu)->online) && is_housekeeper(cpu))
			return true;
	}
	return false;
}

static bool wants_counter(const struct nw_cpu *c)
{
	unsigned int wish = READ_ONCE(nw_wish);

	if (wish != NW_WISH_AUTO)
		return wish == NW_WISH_CYCLES;
	return !nw_arch_counter_hides_nmis(c->cpu) || !may_have_buddy(c);
}

static enum nw_source start_source(struct nw_cpu *c, const struct nw_demand *demand)
{
	bool wanted = demand->watch_ns || demand->sample_ns;

	if (wanted && wants_counter(c))
		return nw_cycles_start(c) ? NW_SOURCE_CYCLES : NW_SOURCE_TIMER;
	nw_cycles_stop(c);
	return wanted ? NW_SOURCE_TIMER : NW_SOURCE_NONE;
}

static u64 beat_period_ns(const struct nw_cpu *c, const struct nw_demand *demand)
{
	if (c->source == NW_SOURCE_TIMER)
		return min_not_zero(demand->beat_ns, demand->watch_ns);
	if (c->source == NW_SOURCE_CYCLES || is_housekeeper(c->cpu))
		return min_not_zero(demand->beat_ns, demand->idle_ns);
	return 0;
}

static void meet(struct nw_cpu *c, const struct nw_demand *demand)
{
	enum nw_source source = start_source(c, demand);
	bool changed = source != c->source || demand->watch_ns != c->watch_ns ||
		       demand->sample_ns != c->sample_ns;
	u64 beat_ns;

	WRITE_ONCE(c->watch_ns, demand->watch_ns);
	WRITE_ONCE(c->sample_ns, demand->sample_ns);
	WRITE_ONCE(c->idle_ns, demand->idle_ns);
	WRITE_ONCE(c->source, source);
	if (changed && source == NW_SOURCE_CYCLES)
		nw_cycles_set_period(c);

	beat_ns = beat_period_ns(c, demand);
	changed |= beat_ns != c->beat_ns;
	if (beat_ns) {
		WRITE_ONCE(c->beat_ns, beat_ns);
		nw_timer_start(c);
	} else {
		nw_timer_stop(c);
		WRITE_ONCE(c->beat_ns, 0);
	}
	if (changed)
		nw_buddy_announce(c);
}

static void apply(struct nw_cpu *c)
{
	/* Pairs with nw_kick(). */
	int wanted = atomic_read_acquire(&c->wanted);
	struct nw_demand demand = {};

	mutex_lock(&c->lock);
	if (c->online) {
		ask_users(&demand);
		meet(c, &demand);
	}
	mutex_unlock(&c->lock);
	/* Pairs with nw_is_pending(). */
	smp_store_release(&c->applied, wanted);
}

static void thread_setup(unsigned int cpu)
{
	/* A busy machine is when reports and knobs matter most. */
	sched_set_fifo(current);
}

static int thread_should_run(unsigned int cpu)
{
	return !!READ_ONCE(nw_cpu(cpu)->todo);
}

static void thread_run(unsigned int cpu)
{
	struct nw_cpu *c = nw_cpu(cpu);

	if (test_and_clear_bit(TODO_WORK, &c->todo)) {
		for (const struct nw_user *const *user = nw_users; *user; user++) {
			if ((*user)->work)
				(*user)->work();
		}
	}
	if (test_and_clear_bit(TODO_APPLY, &c->todo))
		apply(c);
}

static struct smp_hotplug_thread thread_desc = {
	.store = &threads,
	.setup = thread_setup,
	.thread_should_run = thread_should_run,
	.thread_fn = thread_run,
	.thread_comm = "nmiwatch/%u",
};

static int bring_up(unsigned int cpu)
{
	struct nw_cpu *c = nw_cpu(cpu);

	nw_arch_cpu_online();
	mutex_lock(&c->lock);
	WRITE_ONCE(c->online, true);
	mutex_unlock(&c->lock);
	nw_kick(cpu);
	nw_counters_refresh();
	return 0;
}

/* Going offline detaches a counter for good, so it is released here. */
static int take_down(unsigned int cpu)
{
	static const struct nw_demand nothing;
	struct nw_cpu *c = nw_cpu(cpu);

	mutex_lock(&c->lock);
	WRITE_ONCE(c->online, false);
	meet(c, &nothing);
	mutex_unlock(&c->lock);
	for (const struct nw_user *const *user = nw_users; *user; user++) {
		if ((*user)->stop)
			(*user)->stop();
	}
	return 0;
}

int nw_cpus_setup(void)
{
	unsigned int cpu;
	int err;

	nw_cpus = alloc_percpu(struct nw_cpu);
	if (!nw_cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		struct nw_cpu *c = nw_cpu(cpu);

		c->cpu = cpu;
		mutex_init(&c->lock);
		nw_timer_init(c);
	}

	err = nw_arch_setup();
	if (err)
		goto err_free;
	err = smpboot_register_percpu_thread(&thread_desc);
	if (err)
		goto err_arch;
	err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "nmiwatch:online", bring_up, take_down);
	if (err < 0)
		goto err_threads;
	hotplug_state = err;
	nw_buddy_setup();
	nw_perf_limit_setup();
	nw_counters_setup();
	return 0;

err_threads:
	smpboot_unregister_percpu_thread(&thread_desc);
err_arch:
	nw_arch_shutdown();
err_free:
	free_percpu(nw_cpus);
	return err;
}

void nw_cpus_shutdown(void)
{
	cpuhp_remove_state(hotplug_state);
	nw_counters_shutdown();
	nw_buddy_shutdown();
	nw_arch_shutdown();
	nw_perf_limit_shutdown();
	smpboot_unregister_percpu_thread(&thread_desc);
	free_percpu(nw_cpus);
}
