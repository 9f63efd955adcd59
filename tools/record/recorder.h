/* SPDX-License-Identifier: GPL-2.0 */
/* A running session whose samples arrive named, in a profile. */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include <sys/types.h>

#include "lib/cpulist.h"
#include "lib/message.h"
#include "module/session.h"
#include "perf/event.h"
#include "symbols/frame.h"
#include "symbols/unwind.h"

/**
 * struct recorder_options - what to record; all but @hz and @cpus may be zero
 * @hz: samples a second on each CPU
 * @cpus: which
 * @pid: keep only the process of this thread, and its descendants
 * @seconds: for how long, which the caller sees to
 * @irqs_off: keep only the samples that found interrupts off
 * @setup_flags: further NMIWATCH_SETUP_* bits
 * @unwind: how user stacks are found
 * @counters: read at each sample; they must outlast every profile
 */
struct recorder_options {
	unsigned int hz;
	struct cpulist cpus;
	pid_t pid;
	double seconds;
	bool irqs_off;
	unsigned int setup_flags;
	enum unwind_method unwind;
	struct events counters;
};

/* The defaults, and then each option. Returns false if @letter is none of F, C, p and d. */
void recorder_default_options(struct recorder_options *options);
bool recorder_take_option(struct recorder_options *options, int letter, const char *value);

/**
 * struct cpu_time - what one CPU's samples have stood for since the start, kept or not
 * @sampled_ns: all of them. Where the counter stops in idle, less than the time that passed.
 * @masked_ns: those that found it at work with interrupts off
 * @unseen_ns: those that no NMI took, and so could not have found that
 */
struct cpu_time {
	uint64_t sampled_ns;
	uint64_t masked_ns;
	uint64_t unseen_ns;
};

struct recorder;

/* Loads the module if it must. This and the rest speak through note() and die(). */
struct recorder *recorder_open(const struct recorder_options *options);
void recorder_start(struct recorder *recorder);

/*
 * Adds to @profile the samples and the time since the last call, which may have been
 * for another profile. Call it at least every recorder_poll_ns(), and once after
 * recorder_stop(). It never waits.
 */
void recorder_poll(struct recorder *recorder, struct profile *profile);
uint64_t recorder_poll_ns(const struct recorder *recorder);

/* The same, and each sample that is kept also goes to @visit, in order of time. */
typedef void named_sample_fn(void *arg, unsigned int cpu, const struct nmiwatch_sample *sample,
			     const struct frame *frames, size_t depth);
void recorder_poll_each(struct recorder *recorder, struct profile *profile,
			named_sample_fn *visit, void *arg);

/* Has the polls hand over the records of sections, if the session was set up for them. */
void recorder_on_section(struct recorder *recorder, section_record_fn *consume, void *arg);

/* Polls as readable when a program has started. A poll soon then names even a short-lived one. */
int recorder_fd(const struct recorder *recorder);

/* For samples that come from elsewhere, while this recorder is not started. */
struct names *recorder_names(const struct recorder *recorder);

/*
 * For a profile that gets no more samples: puts in the names that came late, and what was inlined.
 * It waits for debug information to be read, which can take seconds.
 */
void recorder_resolve_late(struct recorder *recorder, struct profile *profile);

/* While sampling goes on: whether that would not have to wait. If it would, ask after a poll. */
bool recorder_can_resolve(struct recorder *recorder, struct profile *profile);

/* Or do without what has not been read yet. */
void recorder_resolve_now(struct recorder *recorder, struct profile *profile);

/* Whether the options named a process, and it has ended with all its descendants. */
bool recorder_target_exited(const struct recorder *recorder);

/* The kernel proper, and then each module, as of the last poll. */
void recorder_each_kernel_region(const struct recorder *recorder, region_fn *visit, void *arg);

/* As of the last poll. All zeros for a CPU that is not sampled. */
struct cpu_time recorder_cpu_time(const struct recorder *recorder, unsigned int cpu);

void recorder_stop(struct recorder *recorder);
void recorder_close(struct recorder *recorder);

#endif
