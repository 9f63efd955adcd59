/* SPDX-License-Identifier: GPL-2.0 */
/* The words of a report. Plain functions of their inputs, also compiled on the host. */
#ifndef NW_REPORT_H
#define NW_REPORT_H

#include "text.h"
#include "watchdog/incident/finding.h"
#include "watchdog/snapshot/machine.h"
#include "watchdog/snapshot/stuck.h"

/* With the lines that may follow it, 8 KB: pstore keeps 10 by default, the panic included. */
#define NW_REPORT_BYTES 7400

/**
 * struct nw_report - everything that a report is made of
 * @incident: what it is about
 * @samples: its profile, and what came before
 * @thresh_ns: the length that made it one
 * @source: the name of the CPU's source
 * @shadow: the knob
 * @sample: the task and the stack; without @regs, the last that was seen before
 * @regs: the registers; NULL if no NMI reached the CPU
 * @analysis: the stuck CPUs, and the cause
 * @finding: the verdict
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
	struct nw_analysis analysis;
	struct nw_finding finding;
	struct nw_machine machine;
};

/* Context: Any, for all of these. */
void nw_say_report(struct nw_text *text, const struct nw_report *report);
/* Only the finding, and the complaint if that has one. */
void nw_say_later_verdict(struct nw_text *text, const struct nw_report *report);
void nw_say_sample(struct nw_text *text, unsigned int cpu, const struct nw_sample *sample, u64 now);
void nw_say_stall(struct nw_text *text, const struct nw_incident *incident,
		  const struct nw_profile *profile);

#endif
