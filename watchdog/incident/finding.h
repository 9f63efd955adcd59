/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The verdict on one incident, with all that it rests on. The report and the incident log both say
 * it from this, so they agree. Plain data, also compiled on the host.
 */
#ifndef NW_FINDING_H
#define NW_FINDING_H

#include "analysis/graph.h"
#include "incident.h"

#define NW_CACHE_LEN	32
#define NW_DEVICE_LEN	32

/* Why there is no culprit. It is about the last of the chain. */
enum nw_doubt {
	NW_DOUBT_NONE,
	/* It was over before any other CPU was looked at. */
	NW_DOUBT_OVER,
	NW_DOUBT_TOO_MANY,
	/* Several are tied to what it waits for. */
	NW_DOUBT_SEVERAL,
	/* Some are not ruled out. */
	NW_DOUBT_UNTIED,
	NW_DOUBT_UNWATCHED,
	/* No stuck CPU can be the one. */
	NW_DOUBT_NOBODY,
	/* It polls, and another stuck CPU could be the one to write. */
	NW_DOUBT_POLLS,
	/* Its stack was read from memory, and shows no loop. */
	NW_DOUBT_STALE,
	NW_DOUBT_CONSOLE,
	NW_DOUBT_STORM,
	NW_DOUBT_SILENT,

	/* The rest are about a task. These three own a lock, which they have left or may have. */
	NW_DOUBT_LEFT,
	NW_DOUBT_EXITED,
	NW_DOUBT_MAY_HAVE_LEFT,
	/* Nobody is found to keep it waiting, or several are. */
	NW_DOUBT_NO_HOLDER,
	NW_DOUBT_HOLDERS,
	/* Its lock has just changed hands. */
	NW_DOUBT_HANDED_ON,
	/* What it waits for has no owner: and nobody waits for it, or its function is not known. */
	NW_DOUBT_OWNERLESS,
	NW_DOUBT_NAMELESS,
	NW_DOUBT_FROZEN,
	/* It is not blocked. */
	NW_DOUBT_AT_REST,
	NW_DOUBT_BUSY,
	NW_DOUBTS
};

/**
 * struct nw_hop - a node on the way to the culprit
 * @cpu: which, or where its task last ran
 * @tid: its task
 * @comm: that task's name
 * @function: its place, or zero
 * @address: as in its edge
 * @next_function: the function of the next hop's that is to unlock or write that, or zero
 * @symptom: an enum nw_symptom
 * @resource: an enum nw_resource
 * @evidence: an enum nw_evidence
 * @is_task: it is on no CPU
 * @from_memory: another CPU has read its stack
 * @masked: it has interrupts off
 * @interrupted: @next_function is under an interrupt
 */
struct nw_hop {
	int cpu;
	u32 tid;
	char comm[NW_COMM_LEN];
	u64 function;
	u64 address;
	u64 next_function;
	u8 symptom;
	u8 resource;
	u8 evidence;
	bool is_task;
	bool from_memory;
	bool masked;
	bool interrupted;
};

/* @may_hand_over: its code does not rule out that it holds the lock. */
struct nw_suspect {
	u64 function;
	int cpu;
	bool may_hand_over;
};

/**
 * struct nw_finding - a verdict
 * @length: of @chain; zero if no verdict has been made
 * @cut: as in struct nw_cause, like the next three
 * @cycle: index in @chain
 * @kind: an enum nw_cause_kind
 * @confidence: an enum nw_confidence
 * @doubt: an enum nw_doubt
 * @loop: the incident's enum nw_loop_kind
 * @culprit: the function; zero if there is none, or there are suspects
 * @culprit_cpu: valid unless the confidence is NW_UNKNOWN, like the next three; may be negative
 * @culprit_tid: its task; also valid for one that has left a lock locked
 * @culprit_comm: that task's name
 * @stack: the culprit's
 * @owner: what shows whose loop it is
 * @suspects: those that the evidence leaves open; a function of zero ends them
 * @complaint: an enum nw_complaint_kind, if the kernel has made one that may bear on it
 * @exited: the task that it names is gone
 * @complaint_tid: that task, or zero
 * @cache: the slab cache that the word which the incident's CPU waits for is in, or empty
 * @offset: in that object
 * @filesystem: the device of a frozen one
 * @chain: from the incident's CPU or task
 */
struct nw_finding {
	u8 length;
	bool cut;
	u8 cycle;
	u8 kind;
	u8 confidence;
	u8 doubt;
	u8 loop;
	u64 culprit;
	int culprit_cpu;
	u32 culprit_tid;
	char culprit_comm[NW_COMM_LEN];
	struct nw_stack stack;
	struct nw_owner owner;
	struct nw_suspect suspects[NW_MAX_SUSPECTS];
	u8 complaint;
	bool exited;
	u32 complaint_tid;
	char cache[NW_CACHE_LEN];
	unsigned int offset;
	char filesystem[NW_DEVICE_LEN];
	struct nw_hop chain[NW_MAX_CHAIN];
};

static inline const struct nw_hop *nw_last_hop(const struct nw_finding *finding)
{
	return &finding->chain[(finding->length - 1U) % NW_MAX_CHAIN];
}

/* It is on a task, whose chain may lead on to CPUs. */
static inline bool nw_is_on_task(const struct nw_finding *finding)
{
	return finding->chain[0].is_task;
}

static inline bool nw_is_leak(enum nw_doubt doubt)
{
	return doubt >= NW_DOUBT_LEFT && doubt <= NW_DOUBT_MAY_HAVE_LEFT;
}

static inline const char *nw_confidence_name(enum nw_confidence confidence)
{
	return confidence == NW_PROVEN ? "proven" : confidence == NW_LIKELY ? "likely" : "unknown";
}

#endif
