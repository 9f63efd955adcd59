// SPDX-License-Identifier: GPL-2.0
/*
 * Sessions: each picks samples at its own rate from the pulses that all share.
 *
 * A session is published in @sessions, started by a store and a kick (kick.h), and taken
 * back by a store and nw_pulse_sync() (pulse_lock.h). So none of that waits for a stuck CPU.
 */
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "arch/unwind.h"
#include "counters.h"
#include "kick.h"
#include "pulse_lock.h"
#include "session.h"
#include "tracer.h"

/* The overload at which a session's rate is halved. */
#define MAX_OVERLOAD	200

/*
 * Measuring a sample's cost reads the clock. So while there is no overload, only two samples in
 * a row of this many are measured. It takes two, because the gap is timed from the last that was.
 */
#define SPOT_CHECK	128

/* With periods this long, lateness is the workload's doing or a hypervisor's. */
#define AMPLE_NS	(500 * NSEC_PER_USEC)

/* Set by a pulse, which cannot call nw_kick_all(), for the next heartbeat of any CPU. */
static atomic_t rate_lowered;

/* Counts a session from before its first allocation until after its last is freed. */
static atomic_t nr_sessions;

/* Claimed with cmpxchg(). Read only under the pulse lock. */
static struct nw_session *sessions[NMIWATCH_MAX_SESSIONS] __read_mostly;
/* A bit for each of those, set after it is claimed and cleared before it is given up. */
static unsigned long slots_in_use __read_mostly;

/* The one of NMIWATCH_SETUP_LATENCY, which has the CPUs' timers. The same rules hold. */
static struct nw_session *timed_session __read_mostly;

static void sampler_demand(struct nw_demand *demand)
{
	for (int i = 0; i < NMIWATCH_MAX_SESSIONS; i++) {
		const struct nw_session *session = READ_ONCE(sessions[i]);
		u64 period_ns;

		if (!session || !READ_ONCE(session->start_ns))
			continue;
		demand->beat_ns = min_not_zero(demand->beat_ns, (u64)NW_SAMPLER_BEAT_NS);
		if (!session->cpus[smp_processor_id()].ring.page)
			continue;
		if (session == READ_ONCE(timed_session))
			nw_sections_start(session->cpus[smp_processor_id()].sections,
					  READ_ONCE(session->start_ns));
		period_ns = READ_ONCE(session->period_ns);
		demand->sample_ns = min_not_zero(demand->sample_ns, period_ns);
		if (session->format.series)
			demand->idle_ns = min_not_zero(demand->idle_ns,
						       max_t(u64, 2 * period_ns, NSEC_PER_MSEC));
	}
	nw_tracer_demand(demand);
}

/* The time since the last measured sample, if one task ran throughout; else the weight. */
static u64 gap_ns(struct nw_overload *overload, const struct nw_pulse *pulse)
{
	bool busy = !nw_has_switched(&overload->task) && current->pid;
	u64 last_ns = overload->time_ns, now = pulse->sample->time_ns;

	overload->time_ns = now;
	return busy && now > last_ns ? now - last_ns : pulse->weight_ns;
}

static bool was_too_much(struct nw_overload *overload, const struct nw_pulse *pulse)
{
	s64 cost_ns = nw_now() - pulse->sample->time_ns;

	return (pulse->period_ns < AMPLE_NS && gap_ns(overload, pulse) > 2 * pulse->period_ns) ||
	       cost_ns > (s64)pulse->period_ns / 4;
}

/* Samples are counted, not their times, so that a few long hold-ups lower no rate. */
static void check_overload(struct nw_session *session, struct nw_session_cpu *own,
			   const struct nw_pulse *pulse, u64 period_ns)
{
	struct nw_overload *overload = &own->overload;

	/* The heartbeat's samples of idle are far apart on purpose. */
	if (pulse->sample->flags & NMIWATCH_SAMPLE_CYCLES && !in_nmi())
		return;
	if (pulse->period_ns != period_ns) {
		/* The rate is someone else's, or has just been lowered. */
		overload->count = 0;
	} else if (!was_too_much(overload, pulse)) {
		overload->count -= !!overload->count;
	} else if (++overload->count >= MAX_OVERLOAD) {
		overload->count = 0;
		cmpxchg(&session->period_ns, period_ns, 2 * period_ns);
		nw_ring_set_rate(&own->ring, 2 * period_ns);
		/* Pairs with the exchange in sampler_beat(). */
		atomic_set_release(&rate_lowered, 1);
	}
}

static void tell_timed_sections(void (*tell)(struct nw_sections *sections))
{
	const struct nw_session *session;

	if (likely(!READ_ONCE(timed_session)))
		return;
	nw_pulse_lock();
	session = READ_ONCE(timed_session);
	if (session && session->cpus[smp_processor_id()].sections)
		tell(session->cpus[smp_processor_id()].sections);
	nw_pulse_unlock();
}

static void sampler_stop(void)
{
	tell_timed_sections(nw_sections_stop);
}

static void sampler_beat(void)
{
	tell_timed_sections(nw_sections_beat);
	/* The exchange pairs with the release in check_overload(). */
	if (atomic_read(&rate_lowered) && atomic_xchg(&rate_lowered, 0))
		nw_kick_all();
}

/* The first pulse after a start only sets the counters' zero. */
static bool is_primed(struct nw_session_cpu *own, const struct nw_pulse *pulse, u64 start_ns)
{
	if (own->primed_ns == start_ns)
		return true;
	own->primed_ns = start_ns;
	nw_ring_prime(&own->ring, pulse);
	return false;
}

static u64 series_step_ns(const struct nw_ring *ring, const struct nw_pulse *pulse, u64 period_ns)
{
	s64 step_ns = pulse->reading->time_ns - ring->reading.time_ns;

	return step_ns >= (s64)period_ns / 2 ? step_ns : 0;
}

static __always_inline void write_sample(struct nw_session *session, struct nw_ring *ring,
					 const struct nw_pulse *pulse, u64 weight_ns)
{
	if (!session->copies || nw_copy_stack(session->copies, ring, session->format.pid_ns))
		nw_ring_write(ring, &session->format, pulse, weight_ns);
	else
		nw_ring_lose(ring, &session->format, pulse);
}

static __always_inline bool is_due_for_check(const struct nw_session_cpu *own)
{
	return own->overload.count || own->ring.taken % SPOT_CHECK < 2;
}

static noinline void offer(struct nw_session *session, struct nw_session_cpu *own,
			   const struct nw_pulse *pulse)
{
	struct nw_ring *ring = &own->ring;
	u64 period_ns = READ_ONCE(session->period_ns), start_ns = READ_ONCE(session->start_ns);
	bool check = is_due_for_check(own);
	u64 weight_ns = 0;

	if (!ring->page || !start_ns ||
	    (session->format.counters.count && !is_primed(own, pulse, start_ns)))
		return;
	if (unlikely(own->sections) && session == READ_ONCE(timed_session)) {
		nw_sections_pulse(own->sections, pulse, start_ns);
		if (pulse->weight_ns)
			check_overload(session, own, pulse, period_ns);
		return;
	}
	if (session->format.series)
		weight_ns = series_step_ns(ring, pulse, period_ns);
	else if (pulse->weight_ns)
		weight_ns = nw_pace_take(&own->pace, pulse, start_ns, period_ns);
	if (!weight_ns)
		return;
	if (unlikely(own->sections))
		nw_sections_pulse(own->sections, pulse, start_ns);
	if (!session->format.series)
		nw_arch_unwind_user(&ring->user, pulse->regs, nw_max_user_stack(pulse->sample));
	write_sample(session, ring, pulse, weight_ns);
	if (pulse->weight_ns && check)
		check_overload(session, own, pulse, period_ns);
	if (session->only_samples)
		own->steady_ns = start_ns;
}

/* Whether offer() would only write it as it is, as it does with nearly all. */
static __always_inline bool takes_as_it_is(const struct nw_session *session,
					   const struct nw_session_cpu *own,
					   const struct nw_pulse *pulse)
{
	return own->steady_ns && own->steady_ns == READ_ONCE(session->start_ns) &&
	       pulse->weight_ns && pulse->period_ns >= READ_ONCE(session->period_ns) &&
	       !is_due_for_check(own);
}

static void sampler_pulse(const struct nw_pulse *pulse)
{
	for (unsigned long slots = READ_ONCE(slots_in_use); slots; slots &= slots - 1) {
		struct nw_session *session = READ_ONCE(sessions[__ffs(slots)]);
		struct nw_session_cpu *own;

		if (unlikely(!session))
			continue;
		own = &session->cpus[smp_processor_id()];
		/* Or the compiler works it out again for every field. */
		OPTIMIZER_HIDE_VAR(own);
		if (unlikely(!takes_as_it_is(session, own, pulse))) {
			offer(session, own, pulse);
			continue;
		}
		nw_arch_unwind_user(&own->ring.user, pulse->regs, nw_max_user_stack(pulse->sample));
		write_sample(session, &own->ring, pulse, pulse->weight_ns);
	}
	nw_tracer_pulse(pulse);
}

u64 nw_sessions_probed(struct pt_regs *regs, bool is_timer)
{
	u64 due_ns = 0;

	for (int i = 0; i < NMIWATCH_MAX_SESSIONS; i++) {
		const struct nw_session *session = READ_ONCE(sessions[i]);
		u64 start_ns = session ? READ_ONCE(session->start_ns) : 0;
		struct nw_sections *sections;

		sections = start_ns ? session->cpus[smp_processor_id()].sections : NULL;
		if (sections)
			due_ns = nw_sections_probed(sections, regs, is_timer, start_ns) ?: due_ns;
	}
	return due_ns;
}

const struct nw_client nw_sampler_client = {
	.demand = sampler_demand,
	.pulse = sampler_pulse,
	.beat = sampler_beat,
	.stop = sampler_stop,
};

static void free_session(struct nw_session *session)
{
	unsigned int refused;

	nw_counters_choose(&session->format.counters, NULL, 0, &refused);
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++) {
		nw_ring_free(&session->cpus[cpu].ring);
		kfree(session->cpus[cpu].sections);
	}
	nw_copies_free(session->copies);
	put_pid_ns(session->format.pid_ns);
	kvfree(session);
	/* Pairs with the increment in nw_session_setup(), which then finds a free slot. */
	atomic_dec_return_release(&nr_sessions);
}

static bool replace_slot(struct nw_session *old, struct nw_session *new)
{
	for (int i = 0; i < NMIWATCH_MAX_SESSIONS; i++) {
		if (old && READ_ONCE(sessions[i]) == old)
			clear_bit(i, &slots_in_use);
		/* Fully ordered; pairs with the READ_ONCE() of the slot in each pulse. */
		if (cmpxchg(&sessions[i], old, new) != old)
			continue;
		if (new)
			set_bit(i, &slots_in_use);
		return true;
	}
	return false;
}

/* The last step that can fail. */
static int set_up_sections(struct nw_session *session, const struct cpumask *cpus, bool timed)
{
	unsigned int cpu;

	for_each_cpu(cpu, cpus) {
		struct nw_session_cpu *its = &session->cpus[cpu];

		its->sections = nw_sections_alloc(&its->ring, session->format.pid_ns,
						  session->period_ns, timed);
		if (!its->sections)
			return -ENOMEM;
	}
	/* Fully ordered, as in replace_slot(). */
	return timed && cmpxchg(&timed_session, NULL, session) ? -EADDRINUSE : 0;
}

struct nw_session *nw_session_setup(const struct nmiwatch_setup *setup, const struct cpumask *cpus,
				    const struct nmiwatch_counter *counters)
{
	struct nw_session *session;
	unsigned int cpu, refused;
	int err;

	if (!atomic_add_unless(&nr_sessions, 1, NMIWATCH_MAX_SESSIONS))
		return ERR_PTR(-EBUSY);
	session = kvzalloc(struct_size(session, cpus, nr_cpu_ids), NW_GFP_SESSION);
	if (!session) {
		atomic_dec(&nr_sessions);
		return ERR_PTR(-ENOMEM);
	}
	session->period_ns = NSEC_PER_SEC / setup->hz;
	session->ring_bytes = setup->ring_bytes;
	session->format.series = setup->flags & NMIWATCH_SETUP_SERIES;
	session->format.pid_ns = get_pid_ns(task_active_pid_ns(current));
	err = nw_counters_choose(&session->format.counters, counters, setup->nr_counters, &refused);
	if (err)
		goto err_free;
	session->format.plain = !session->format.pid_ns->level && !session->format.series &&
				!session->format.counters.count;
	session->only_samples = !(setup->flags & ~NMIWATCH_SETUP_STACKS) && !setup->nr_counters;
	for_each_cpu(cpu, cpus) {
		session->cpus[cpu].pace.seed = cpu;
		err = nw_ring_alloc(&session->cpus[cpu].ring, setup->ring_bytes);
		if (err)
			goto err_free;
	}
	if (setup->flags & NMIWATCH_SETUP_STACKS) {
		session->copies = nw_copies_alloc(cpus);
		err = -ENOMEM;
		if (!session->copies)
			goto err_free;
	}
	if (setup->flags & (NMIWATCH_SETUP_ENDS | NMIWATCH_SETUP_LATENCY)) {
		err = set_up_sections(session, cpus, setup->flags & NMIWATCH_SETUP_LATENCY);
		if (err)
			goto err_free;
	}
	/* One is free at any moment, but others may come and go while we look. */
	while (!replace_slot(NULL, session))
		cpu_relax();
	nw_max_stack_hold();
	nw_module_queue_setup(&session->modules);
	/* Then a stuck CPU is pending, watched or not, and a reader can keep perf away from it. */
	nw_kick_all();
	nw_settle();
	return session;

err_free:
	free_session(session);
	return ERR_PTR(err);
}

void nw_session_start(struct nw_session *session)
{
	if (session->start_ns)
		return;
	if (session->format.counters.count)
		nw_counters_settle();
	WRITE_ONCE(session->start_ns, nw_now());
	nw_kick_all();
	nw_settle();
}

void nw_session_stop(struct nw_session *session)
{
	if (!session->start_ns)
		return;
	WRITE_ONCE(session->start_ns, 0);
	nw_kick_all();
	/* From here on the rings stand still. */
	nw_pulse_sync();
}

void nw_session_shutdown(struct nw_session *session)
{
	nw_session_stop(session);
	nw_module_queue_shutdown(&session->modules);
	replace_slot(session, NULL);
	cmpxchg(&timed_session, session, NULL);
	nw_pulse_sync();
	free_session(session);
	nw_max_stack_release();
}
