// SPDX-License-Identifier: GPL-2.0
/* What every kind of incident does when it begins, and the tracepoints. */
#include <linux/module.h>

#include "watchdog/watchdog.h"

#define CREATE_TRACE_POINTS
#include <trace/nmiwatch_watchdog.h>

void nw_open_incident(struct nw_incident *incident, enum nw_kind kind, u64 now, u64 lead_ns)
{
	incident->kind = kind;
	incident->cpu = smp_processor_id();
	incident->tid = current->pid;
	memcpy(incident->comm, current->comm, NW_COMM_LEN - 1);
	WRITE_ONCE(incident->start_ns, now);
	incident->lead_ns = lead_ns;
	incident->excused = false;
	nw_witness_start(&incident->witness, now);
}

/* Most incidents end before their second pulse, so what costs more waits until then. */
void nw_file_case(struct nw_case *c, const struct nw_pulse *pulse)
{
	struct nw_prelude *prelude = &c->prelude;
	const struct nw_sample *sample;

	c->incident.real_ns = ktime_get_real_fast_ns() - (nw_now() - c->incident.start_ns);
	nw_tally_clear(&c->tally);
	nw_begin_counts(c, pulse);
	prelude->count = 0;
	for (unsigned int age = 1; (sample = nw_own_history(age)); age++) {
		typeof(prelude->samples[0]) *to = &prelude->samples[prelude->count];

		if (sample->time_ns >= c->incident.start_ns) {
			nw_tally_add(&c->tally, sample);
			continue;
		}
		to->time_ns = sample->time_ns;
		to->context = sample->context;
		to->nr_frames = min_t(u8, sample->nr_frames, NW_PRELUDE_DEPTH);
		memcpy(to->frames, sample->frames, to->nr_frames * sizeof(u64));
		if (++prelude->count == NW_PRELUDE_LEN)
			break;
	}
}

/* Unloading would hang on a stuck CPU; let it fail instead. */
void nw_pin(bool *pinned)
{
	if (!*pinned)
		*pinned = try_module_get(THIS_MODULE);
}

/* Unloading waits for every pulse, heartbeat, irq_work and thread, so this can be the last. */
void nw_unpin(bool *pinned)
{
	if (*pinned)
		module_put(THIS_MODULE);
	*pinned = false;
}
