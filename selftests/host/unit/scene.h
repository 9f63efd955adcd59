/* SPDX-License-Identifier: GPL-2.0 */
/* Stuck CPUs that a test makes up, more than a guest can have, and the report on one of them. */
#ifndef UNIT_SCENE_H
#define UNIT_SCENE_H

#include "watchdog/incident/symbol.h"
#include "watchdog/report/report.h"
#include "watchdog/snapshot/diagnose.h"

#define MS		1000000ULL
#define MAX_CPUS	1024
#define FUNCTION_SIZE	0x100
#define LOCK(n)		(0xffff888000000000ULL + 64 * (n))
#define LAST_VARIABLE	0xffffffffc0800000ULL
#define WORD(n)		LOCK(MAX_CPUS + (n))
/* An object of the slab acme_queue. */
#define IN_SLAB		0xffff888100000000ULL

/* The kernel's functions. Those from OTHERS up have long names that differ in a number. */
enum { SLOWPATH, CALL, XMIT, POLL, RESET, DISPATCH, SYSCALL, TRAP, THUNK, OTHERS };

extern struct nw_stuck cpus[MAX_CPUS];
extern struct nw_saved_words saved[MAX_CPUS + 1];
extern unsigned int nr_cpus;
extern bool some_unwatched;

/* The CPU that is reported. */
extern unsigned int subject;

/* How many digits the number in a long name has, at least. */
extern unsigned int name_padding;

/* The CPU that has the awaited call in its queue, or runs the awaited callback. */
extern const struct nw_stuck *on_record;

/* The bytes that the report takes in the kernel's log. */
extern size_t logged;

u64 address_of(unsigned int function);

/* From names, innermost first. A '!' marks one that an interrupt or exception interrupted. */
struct nw_stack stack_of(const char *text);
const char *name_at(u64 address);

/* The next CPU, stuck for 10 s, with @held in a register. Its code has not been looked at. */
struct nw_stuck *runs(unsigned int leaf, unsigned int caller, u64 held);
struct nw_stuck *runs_in(const char *names);
struct nw_stuck *waits(unsigned int site, u64 lock, u64 held);

/* All its code has been followed; and the function that is its place has this write ahead. */
struct nw_stuck *examined(struct nw_stuck *s);
struct nw_write *will(struct nw_stuck *s, enum nw_write_kind kind, u64 address);

/* A task in acme_reset: on CPU 5, a second before the waits began; or pid 77, on no CPU. */
void oopsed(const struct nw_saved_words *words);
struct nw_stuck *sleeps(void);

/* The first call of either makes the report, unless keep_line() has been given other lines. */
const struct nw_finding *verdict(void);
bool says(const char *words);
void keep_line(struct nw_text *text, const char *line);

/* Forgets the CPUs, the tasks and the report. */
void start_again(void);

#endif
