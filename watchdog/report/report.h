/* SPDX-License-Identifier: GPL-2.0 */
/* The words of a report. Plain functions of their inputs, also compiled on the host. */
#ifndef NW_REPORT_H
#define NW_REPORT_H

#include "arch/dump.h"
#include "watchdog/snapshot/blame.h"
#include "watchdog/incident/incident.h"
#include "watchdog/snapshot/machine.h"
#include "text.h"

/* With the lines that may follow it, 8 KB: pstore keeps 10 by default, the panic included. */
#define NW_REPORT_BYTES 7400

#define NW_FROM_MEMORY " (read from its memory: it waits there, or took the lock and hung at once)"

/**
 * struct nw_report - everything that an account is made of
 * @incident: what it is about
 * @samples: its profile, and what came before
 * @thresh_ns: the length that made it one
 * @source: the name of the CPU's source
 * @shadow: the knob
 * @sample: the task and the stack; without @regs, the last that was seen before
 * @regs: the registers; NULL if no NMI reached the CPU
 * @subject: the CPU itself, as it is in @scene
 * @scene: after nw_blame()
 * @cause: of @subject
 * @machine: the rest
 */
struct nw_report {
	const struct nw_incident *incident;
	const struct nw_samples *samples;
	u64 thresh_ns;
	const char *source;
	bool shadow;
	const struct nw_sample *sample;
	const struct pt_regs *regs;
	const struct nw_suspect *subject;
	const struct nw_scene *scene;
	struct nw_cause cause;
	struct nw_machine machine;
};

/* Context: Any, for all of these. */

/* report.c */
void nw_say_report(struct nw_text *text, const struct nw_report *report);
void nw_say_sample(struct nw_text *text, unsigned int cpu, const struct nw_sample *sample, u64 now);
void nw_say_stall(struct nw_text *text, const struct nw_incident *incident,
		  const struct nw_profile *profile);

/* report_cause.c */
void nw_add_symptom(struct nw_text *text, const struct nw_diagnosis *diagnosis, bool masked);
void nw_say_cause(struct nw_text *text, const struct nw_report *report);

/* report_profile.c */
void nw_say_counts(struct nw_text *text, const struct nw_incident *incident,
		   const struct nw_profile *profile);
void nw_say_profile(struct nw_text *text, const struct nw_report *report);

/* report_others.c */
bool nw_is_in_report(const struct nw_report *report, const struct nw_suspect *suspect);
void nw_say_others(struct nw_text *text, const struct nw_report *report);

#endif
