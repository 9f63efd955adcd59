/* SPDX-License-Identifier: GPL-2.0 */
/* What a stuck CPU is doing. */
#ifndef NW_ANALYSIS_SYMPTOM_H
#define NW_ANALYSIS_SYMPTOM_H

#include "names.h"

enum nw_symptom {
	/* It does not respond, and so gives no stack. */
	NW_SYMPTOM_SILENT,
	/* It runs its own code, an interrupt handler, or one interrupt after another. */
	NW_SYMPTOM_SPIN,
	NW_SYMPTOM_HANDLER,
	NW_SYMPTOM_STORM,
	/*
	 * It waits: for a spinning lock, for other CPUs to answer a call, for a callback to end,
	 * for another CPU to write, or for the console.
	 */
	NW_SYMPTOM_LOCK,
	NW_SYMPTOM_CALL,
	NW_SYMPTOM_CALLBACK,
	NW_SYMPTOM_POLL,
	NW_SYMPTOM_CONSOLE,
	/* It is a task that is on no CPU. */
	NW_SYMPTOM_SLEEP,
	/* Only in a saved log: its stack is idle, in user space, or missing. */
	NW_SYMPTOM_IDLE,
	NW_SYMPTOM_USER,
	NW_SYMPTOM_UNKNOWN,
	NW_SYMPTOMS
};

/**
 * struct nw_diagnosis - what a CPU does, and where; all zero for a silent one
 * @symptom: what it does
 * @place: the innermost function that it stays in, but for helpers; for a wait, the call site
 * @handler: the interrupt handler that it is in, if any
 * @callback: the kind that it waits for; with NW_SYMPTOM_CALL, whether that is stop_machine()
 *
 * To the analysis a function is a number that its caller chooses, and zero is none.
 * The module uses any address inside the function.
 */
struct nw_diagnosis {
	enum nw_symptom symptom;
	u64 place;
	u64 handler;
	enum nw_callback callback;
};

static inline bool nw_is_running(enum nw_symptom symptom)
{
	return symptom == NW_SYMPTOM_SPIN || symptom == NW_SYMPTOM_HANDLER;
}

/* Whether the CPU's own code is to blame, rather than something that it waits for. */
static inline bool nw_is_at_fault(enum nw_symptom symptom)
{
	return nw_is_running(symptom) || symptom == NW_SYMPTOM_STORM;
}

static inline bool nw_waits_for_cpu(enum nw_symptom symptom)
{
	return symptom >= NW_SYMPTOM_LOCK && symptom <= NW_SYMPTOM_POLL;
}

static inline bool nw_is_victim(enum nw_symptom symptom)
{
	return nw_waits_for_cpu(symptom) || symptom == NW_SYMPTOM_CONSOLE;
}

/* As in /proc/nmiwatch/incidents, JSON and signatures. */
static inline const char *nw_symptom_name(enum nw_symptom symptom)
{
	static const char *const names[NW_SYMPTOMS] = {
		[NW_SYMPTOM_SPIN] = "spin",
		[NW_SYMPTOM_HANDLER] = "handler",
		[NW_SYMPTOM_STORM] = "storm",
		[NW_SYMPTOM_LOCK] = "lock",
		[NW_SYMPTOM_CALL] = "call",
		[NW_SYMPTOM_CALLBACK] = "callback",
		[NW_SYMPTOM_POLL] = "poll",
		[NW_SYMPTOM_CONSOLE] = "console",
		[NW_SYMPTOM_SLEEP] = "sleep",
	};

	return names[symptom] ?: "silent";
}

#endif
