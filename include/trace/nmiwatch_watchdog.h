/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM nmiwatch

#if !defined(NW_TRACE_WATCHDOG_H) || defined(TRACE_HEADER_MULTI_READ)
#define NW_TRACE_WATCHDOG_H

#include <linux/tracepoint.h>

#define NW_TRACE_CALLERS 8

DECLARE_EVENT_CLASS(nw_incident,
	TP_PROTO(const struct nw_incident *incident, const struct nw_profile *profile,
		 bool lockup),
	TP_ARGS(incident, profile, lockup),

	TP_STRUCT__entry(
		__field(unsigned int, stuck_cpu)
		__field(pid_t, pid)
		__array(char, comm, NW_COMM_LEN)
		__array(char, kind, 8)
		__field(u64, start_real_ns)
		__field(u64, length_ns)
		__field(u64, uncertainty_ns)
		__field(unsigned int, samples)
		__array(unsigned long, caller, NW_TRACE_CALLERS)
		__field(u8, excused)
	),

	TP_fast_assign(
		__entry->stuck_cpu = incident->cpu;
		__entry->pid = incident->tid;
		memcpy(__entry->comm, incident->comm, NW_COMM_LEN);
		strscpy_pad(__entry->kind, nw_kind_name(incident->kind, lockup),
			    sizeof(__entry->kind));
		__entry->start_real_ns = incident->real_ns;
		__entry->length_ns = incident->length.ns;
		__entry->uncertainty_ns = nw_uncertainty_ns(incident);
		__entry->samples = profile ? profile->samples : 0;
		__entry->excused = incident->excused;
		nw_profile_callers(profile, __entry->caller, NW_TRACE_CALLERS);
	),

	TP_printk("kind=%s cpu=%u pid=%d length_ns=%llu uncertainty_ns=%llu samples=%u stack=%ps<-%ps<-%ps<-%ps comm=%s",
		  __entry->kind, __entry->stuck_cpu, __entry->pid, __entry->length_ns,
		  __entry->uncertainty_ns, __entry->samples, (void *)__entry->caller[0],
		  (void *)__entry->caller[1], (void *)__entry->caller[2],
		  (void *)__entry->caller[3], __entry->comm)
);

/* At the end of any incident but a lockup. */
DEFINE_EVENT(nw_incident, stall,
	TP_PROTO(const struct nw_incident *incident, const struct nw_profile *profile,
		 bool lockup),
	TP_ARGS(incident, profile, lockup)
);

DEFINE_EVENT(nw_incident, lockup,
	TP_PROTO(const struct nw_incident *incident, const struct nw_profile *profile,
		 bool lockup),
	TP_ARGS(incident, profile, lockup)
);

/* At the end of a lockup. */
DEFINE_EVENT(nw_incident, recover,
	TP_PROTO(const struct nw_incident *incident, const struct nw_profile *profile,
		 bool lockup),
	TP_ARGS(incident, profile, lockup)
);

#endif

#undef TRACE_INCLUDE_PATH
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_PATH trace
#define TRACE_INCLUDE_FILE nmiwatch_watchdog
#include <trace/define_trace.h>
