/* SPDX-License-Identifier: GPL-2.0 */
/* A machine of many CPUs for the real printer to run on. The test plays its detectors. */
#ifndef UNIT_SMP_MACHINE_H
#define UNIT_SMP_MACHINE_H

#include "watchdog/incident/incident_log.h"
#include "watchdog/incident/pending.h"

#define MS		1000000ULL
#define THRESH_NS	(1000 * MS)
#define PERIOD_NS	(THRESH_NS / 20)

/* The kernel's functions. Those from OTHERS up differ in a number. */
enum { SLOWPATH, CALL, DISPATCH, XMIT, POLL, OTHERS };

/* Addresses in memory. */
#define LOCK(n)		(0xffff888000000000ULL + 64 * (n))
#define WORD(n)		LOCK(MAX_CPUS + (n))

/* How many basic blocks of the files under test have run. */
extern u64 work;

/* What has been printed. */
extern char output[];

/* The CPU whose host has stopped it, or -1. */
extern int preempted_cpu;

/* If set, it is called for each name that is looked up: that takes most of a report's time. */
extern void (*on_lookup)(void);

/* Every CPU has a counter, and is healthy. */
void boot(unsigned int nr_cpus);
u64 address_of(unsigned int function);
unsigned int count_lines(const char *words);

/* Calls @handler, as an NMI or another CPU might, @blocks basic blocks from now. */
void interrupt_after(unsigned int blocks, void (*handler)(void));

/* Calls that off. Returns whether it has come. */
bool was_interrupted(void);

/* These are for this_cpu. */
void beat(void);
void take_nmi(void);

/*
 * It stays in @leaf, called by @caller. In SLOWPATH it waits for LOCK(0), and in POLL holds that.
 * In CALL it has a call in the queue of CPU 0.
 */
void begin(enum nw_kind kind, unsigned int leaf, unsigned int caller);
const struct nw_incident *advance(enum nw_kind kind);

/* What a look at its code finds. A test may change that after begin(). */
struct nw_outlook *outlook(void);

/* Its pulses no longer find it in @leaf. */
void leave_loop(void);

/* Takes the incident to NW_REPORTED or NW_LOCKUP. Returns false if it could not claim a report. */
bool post_report(enum nw_kind kind, enum nw_state state);
struct nw_pending *pending_of(enum nw_kind kind);
void end(enum nw_kind kind);

void drain(void);

#endif
