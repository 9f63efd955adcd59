/* SPDX-License-Identifier: GPL-2.0 */
/* A session on /dev/nmiwatch. */
#ifndef MODULE_SESSION_H
#define MODULE_SESSION_H

#include "lib/cpulist.h"
#include "mirror.h"
#include "nmiwatch_section.h"
#include "perf/event.h"

struct session;

typedef void sample_fn(void *arg, unsigned int cpu, const struct nmiwatch_sample *sample);

/* Whether this process has the privilege for NMIWATCH_SETUP_STACKS. */
bool session_may_copy_stacks(void);

/*
 * Loads the module if it must, with the watchdog off. Each sample has the deltas of @counters,
 * which may be empty. @flags are NMIWATCH_SETUP_* bits.
 */
struct session *session_setup(unsigned int hz, const struct cpulist *cpus,
			      const struct events *counters, unsigned int flags);
void session_start(struct session *session);
void session_stop(struct session *session);
void session_shutdown(struct session *session);

/* Hands over the samples up to @until_ns, in order of time. Call it every session_poll_ns(). */
void session_drain(struct session *session, uint64_t until_ns, sample_fn *consume, void *arg);
uint64_t session_poll_ns(const struct session *session);

/* Has session_drain() hand over the records of sections too, in each CPU's order. */
typedef void section_record_fn(void *arg, unsigned int cpu, const struct nmiwatch_section *record);
void session_on_section(struct session *session, section_record_fn *consume, void *arg);

/* For a sample_fn: that of the sample which it was given, or NULL. */
const struct stack_copy *session_stack_copy(const struct session *session);
void session_limit_copy(struct session *session, const struct nmiwatch_copy_limit *limit);

uint64_t session_lost(const struct session *session);

/* The rate asked for, or less once the module has had to lower it. */
unsigned int session_hz(const struct session *session);

/* Lasts until the next call. NULL if there is none, with errno EOVERFLOW if some were missed. */
const struct nmiwatch_module *session_next_module(struct session *session);

#endif
