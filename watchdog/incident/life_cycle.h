/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each CPU's incidents, one of each kind and a second hog for loops, and their life cycle:
 *
 *	CLOSED -open-> OPEN -track-> TRACKED -confirm-> CONFIRMED
 *		-warn-> WARNED -report-> REPORTED -lockup-> LOCKUP -close-> CLOSED
 *
 * It skips what does not apply: a plain lockup goes from CONFIRMED to LOCKUP, and any state
 * can be closed.
 *
 * ../detect/ decides when; a stall or a silence becomes a lockup by the two clocks of
 * ../detect/lockup_clock.h. What is to be printed is handed on through pending.h.
 *
 * Who may write: life_cycle.c alone, so the pointers are const. And it may be called for
 *
 *	a silence	on any CPU with interrupts off, under nw_silence_trylock()
 *	any other	only on that CPU, under its pulse lock
 *
 * Anyone may read at any time, and cannot make the writer wait. So a reader gets whole words
 * that need not belong together. Counts stay in range, and a frame is only ever looked up.
 */
#ifndef NW_LIFE_CYCLE_H
#define NW_LIFE_CYCLE_H

#include <linux/bits.h>
#include <linux/percpu.h>

#include "incident.h"
#include "pulse.h"

struct nw_cpu_incidents {
	struct nw_incident of[NW_KINDS];
	unsigned long silence_lock;
	struct nw_samples samples[NW_KINDS];
	/* A silence has no pulses. */
	struct nw_reading first_readings[NW_KIND_SILENCE];
	struct {
		struct nw_incident incident;
		struct nw_samples samples;
		struct nw_reading first_reading;
	} loop;
};

extern struct nw_cpu_incidents __percpu *nw_incidents;

static inline const struct nw_incident *nw_incident(unsigned int cpu, enum nw_kind kind)
{
	return &per_cpu_ptr(nw_incidents, cpu)->of[kind];
}

static inline const struct nw_profile *nw_profile(unsigned int cpu, enum nw_kind kind)
{
	return &per_cpu_ptr(nw_incidents, cpu)->samples[kind].profile;
}

static inline const struct nw_incident *nw_loop_incident(unsigned int cpu)
{
	return &per_cpu_ptr(nw_incidents, cpu)->loop.incident;
}

static inline const struct nw_profile *nw_loop_profile(unsigned int cpu)
{
	return &per_cpu_ptr(nw_incidents, cpu)->loop.samples.profile;
}

/* Whether it is in @state, or has gone further. */
static inline bool nw_has_reached(const struct nw_incident *incident, enum nw_state state)
{
	/* Pairs with the release in enter(): what was set on the way there is seen too. */
	return smp_load_acquire(&incident->passed) >= BIT(state);
}

/* A bit lock that nobody waits for. */
bool nw_silence_trylock(unsigned int cpu);
void nw_silence_unlock(unsigned int cpu);

/*
 * The transitions. @pulse is the current one, or NULL for a silence.
 *
 * The three that announce it change nothing while another incident of this CPU has the
 * pending report, so try again. With @panic, the lockup's report is left to nw_panic().
 * A close with @log puts even one that was never announced in the log.
 */
void nw_incident_open(const struct nw_incident *incident, u64 now, u64 lead_ns);
void nw_incident_track(const struct nw_incident *incident, const struct nw_pulse *pulse);
void nw_incident_confirm(const struct nw_incident *incident);
void nw_incident_warn(const struct nw_incident *incident, bool preempted);
void nw_incident_report(const struct nw_incident *incident, const struct nw_pulse *pulse,
			u64 thresh_ns);
void nw_incident_lockup(const struct nw_incident *incident, const struct nw_pulse *pulse,
			u64 thresh_ns, bool panic);
void nw_incident_close(const struct nw_incident *incident, bool log);

/* Let its length run until @now. Returns how much of that time was witnessed. */
u64 nw_incident_advance(const struct nw_incident *incident, u64 period_ns, u64 now, bool excused);

/* It is now known to have begun this much earlier. */
void nw_incident_backdate(const struct nw_incident *incident, u64 ns);
/* Take time out of its length, which was no part of it after all. */
void nw_incident_shorten(const struct nw_incident *incident, u64 ns);

/* Bring its counts up to date, and with @profile add the pulse's stack. */
void nw_incident_sample(const struct nw_incident *incident, const struct nw_pulse *pulse,
			bool profile);
/* For a silence, whose stacks come from no pulse. */
void nw_incident_add_stack(const struct nw_incident *incident, const struct nw_stack *stack);
const struct nw_owner *nw_owner_of(const struct nw_incident *incident);
void nw_incident_set_owner(const struct nw_incident *incident, const struct nw_owner *owner);
void nw_incident_suspect(const struct nw_incident *incident);
void nw_incident_clear_profile(const struct nw_incident *incident);
void nw_incident_set_task(const struct nw_incident *incident, u32 tid, const char *comm);

/* For a loop, whose detector keeps the time. The first comes before it is tracked. */
void nw_incident_set_loop(const struct nw_incident *incident, enum nw_loop_kind loop, u64 callback);
void nw_incident_set_length(const struct nw_incident *incident, const struct nw_length *length,
			    u64 excused_ns);

/* For a lockup, as often as you like: it says now and then that the CPU is still stuck. */
void nw_incident_remind(const struct nw_incident *incident);

int nw_life_cycle_setup(void);

#endif
