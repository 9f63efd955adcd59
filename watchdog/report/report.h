/* SPDX-License-Identifier: GPL-2.0 */
/* The words of a report. Plain functions of their inputs, also compiled on the host. */
#ifndef NW_REPORT_H
#define NW_REPORT_H

#include "arch/dump.h"
#include "watchdog/snapshot/blame.h"
#include "watchdog/incident/incident.h"
#include "text.h"

/* With the lines that may follow it, 8 KB: pstore keeps 10 by default, the panic included. */
#define NW_REPORT_BYTES 7400

#define NW_FROM_MEMORY " (read from its memory: it waits there, or took the lock and hung at once)"

/**
 * struct nw_machine - the circumstances, as text
 * @taint: "Not tainted" or "Tainted: ...", and the kernel's release
 * @hardware: its name, or empty
 * @modules: their names, each after a space
 * @code: the bytes around the instruction, or empty
 * @message: the commonest of the latest messages in the log; someone else's text
 * @repeats: how often it is there; zero if nobody drains the console
 * @nr_messages: among how many
 */
struct nw_machine {
	char taint[128];
	char hardware[160];
	char modules[2400];
	char code[200];
	char message[120];
	unsigned int repeats;
	unsigned int nr_messages;
};

/**
 * struct nw_report - everything that an account is made of
 * @c: the incident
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
	const struct nw_case *c;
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
void nw_say_stall(struct nw_text *text, const struct nw_case *c);

/* report_cause.c */
void nw_add_symptom(struct nw_text *text, const struct nw_diagnosis *diagnosis, bool masked);
void nw_say_cause(struct nw_text *text, const struct nw_report *report);

/* report_profile.c */
void nw_say_counts(struct nw_text *text, const struct nw_case *c);
void nw_say_profile(struct nw_text *text, const struct nw_case *c, u64 place);

/* report_others.c */
bool nw_is_in_report(const struct nw_report *report, const struct nw_suspect *suspect);
void nw_say_others(struct nw_text *text, const struct nw_report *report);

#endif
