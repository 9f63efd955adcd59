// SPDX-License-Identifier: GPL-2.0
/* Joins a session, which gives samples, to the symbols, which name them. */
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/message.h"
#include "lib/number.h"
#include "lib/rlimits.h"
#include "module/session.h"
#include "recorder.h"
#include "symbols/names.h"
#include "symbols/procfs.h"

#ifdef __x86_64__
#define IS_X86 true
#else
#define IS_X86 false
#endif

#define DEFAULT_HZ 997

struct recorder {
	struct recorder_options options;
	struct session *session;
	struct names *names;
	uint64_t polled_ns, stopped_ns, lost;
	struct cpu_time cpus[MAX_CPUS];

	/* Of one sample. On the stack, they would be copied whenever we are sampled ourselves. */
	struct frame frames[MAX_DEPTH];
	const struct site *sites[MAX_DEPTH];
};

struct batch {
	struct recorder *recorder;
	struct profile *profile;
	named_sample_fn *visit;
	void *arg;
};

void recorder_default_options(struct recorder_options *options)
{
	*options = (struct recorder_options) { .hz = DEFAULT_HZ };
	cpulist_choose(&options->cpus, NULL);
}

bool recorder_take_option(struct recorder_options *options, int letter, const char *value)
{
	if (letter == 'F')
		options->hz = parse_whole("-F", value, 1, NMIWATCH_MAX_HZ);
	else if (letter == 'C')
		cpulist_choose(&options->cpus, value);
	else if (letter == 'p')
		options->pid = (pid_t)parse_whole("-p", value, 1, INT32_MAX);
	else if (letter == 'd')
		options->seconds = parse_seconds("-d", value);
	else
		return false;
	return true;
}

static enum unwind_method possible_method(enum unwind_method wanted)
{
	if (wanted == UNWIND_FP || session_may_copy_stacks())
		return wanted;
	if (wanted == UNWIND_EH_FRAME)
		die("--unwind eh_frame reads other processes' stacks, which needs CAP_SYS_PTRACE");
	note("without CAP_SYS_PTRACE no stack may be copied, so user stacks go only as far as frame pointers do");
	return UNWIND_FP;
}

struct recorder *recorder_open(const struct recorder_options *options)
{
	enum unwind_method method = possible_method(options->unwind);
	struct task_ids target = {};
	struct recorder *recorder;

	if (options->pid &&
	    !(procfs_task_ids(options->pid, &target) && process_is_alive(target.pid)))
		die("there is no process %d", options->pid);
	rlimits_set();
	recorder = xcalloc(1, sizeof(*recorder));
	recorder->options = *options;
	recorder->session = session_setup(options->hz, &options->cpus, &options->counters,
					  options->setup_flags |
					  (method == UNWIND_FP ? 0 : NMIWATCH_SETUP_STACKS));
	recorder->names = names_open(recorder->session, target.pid, method);
	return recorder;
}

void recorder_start(struct recorder *recorder)
{
	recorder->polled_ns = monotonic_ns();
	session_start(recorder->session);
}

static bool is_masked_work(const struct nmiwatch_sample *sample)
{
	return sample->flags & NMIWATCH_SAMPLE_MASKED && sample->context != NMIWATCH_CONTEXT_IDLE &&
	       sample->context != NMIWATCH_CONTEXT_GUEST;
}

static void count(struct profile *profile, struct cpu_time *cpu,
		  const struct nmiwatch_sample *sample)
{
	uint64_t masked_ns = is_masked_work(sample) ? sample->weight_ns : 0;
	/* Under cycles only idle time is sampled without an NMI, and so it is by an x86 buddy. */
	bool by_nmi = sample->flags & (NMIWATCH_SAMPLE_NMI | NMIWATCH_SAMPLE_CYCLES) ||
		      (IS_X86 && sample->context == NMIWATCH_CONTEXT_IDLE);

	cpu->sampled_ns += sample->weight_ns;
	cpu->masked_ns += masked_ns;
	cpu->unseen_ns += by_nmi ? 0 : sample->weight_ns;
	profile->taken++;
	profile->by_cycles += !!(sample->flags & NMIWATCH_SAMPLE_CYCLES);
	profile->not_by_nmi += !by_nmi;
}

static void add_sample(void *arg, unsigned int cpu, const struct nmiwatch_sample *sample)
{
	const struct nmiwatch_counts *counts = nmiwatch_counts_of(sample);
	const struct batch *batch = arg;
	struct recorder *recorder = batch->recorder;
	struct frame *frames = recorder->frames;
	struct stack stack = {
		.context = sample->context,
		.masked = is_masked_work(sample),
		.sites = recorder->sites,
		.weight_ns = sample->weight_ns,
	};

	count(batch->profile, &recorder->cpus[cpu], sample);
	if (!names_advance(recorder->names, sample)) {
		batch->profile->left_out++;
		return;
	}
	if (recorder->options.irqs_off && !stack.masked) {
		batch->profile->left_out++;
		batch->profile->unmasked_ns += sample->weight_ns;
		return;
	}
	memcpy(stack.comm, sample->comm, sizeof(stack.comm) - 1);
	if (counts)
		memcpy(stack.deltas, counts->deltas, sizeof(stack.deltas));
	stack.missed = (counts ? counts->missed : ~0U) &
		       ((1U << recorder->options.counters.count) - 1);
	stack_set_frames(&stack, frames,
			 names_of_sample(recorder->names, batch->profile, sample,
					 session_stack_copy(recorder->session), frames));
	profile_add_stack(batch->profile, &stack, 1);
	if (batch->visit)
		batch->visit(batch->arg, cpu, sample, frames, stack.nr_sites);
}

static unsigned int present_rate(struct recorder *recorder)
{
	unsigned int hz = session_hz(recorder->session);

	if (hz < recorder->options.hz)
		note("this machine cannot bear %u samples a second: lowered to %u",
		     recorder->options.hz, hz);
	recorder->options.hz = hz;
	return hz;
}

void recorder_poll_each(struct recorder *recorder, struct profile *profile,
			named_sample_fn *visit, void *arg)
{
	uint64_t now = recorder->stopped_ns ?: monotonic_ns(), lost;

	names_begin_batch(recorder->names, now);
	session_drain(recorder->session, now, add_sample,
		      &(struct batch) { recorder, profile, visit, arg });
	names_end_batch(recorder->names, now);
	names_settle(recorder->names, profile);
	lost = session_lost(recorder->session);

	if (!profile->start_ns)
		profile->start_ns = clock_ns(CLOCK_REALTIME) -
				    (monotonic_ns() - recorder->polled_ns);
	profile->duration_ns += now - recorder->polled_ns;
	profile->counters = recorder->options.counters;
	profile->hz = present_rate(recorder);
	profile->taken += lost - recorder->lost;
	profile->lost += lost - recorder->lost;
	recorder->polled_ns = now;
	recorder->lost = lost;
}

void recorder_poll(struct recorder *recorder, struct profile *profile)
{
	recorder_poll_each(recorder, profile, NULL, NULL);
}

uint64_t recorder_poll_ns(const struct recorder *recorder)
{
	return session_poll_ns(recorder->session);
}

void recorder_on_section(struct recorder *recorder, section_record_fn *consume, void *arg)
{
	session_on_section(recorder->session, consume, arg);
}

int recorder_fd(const struct recorder *recorder)
{
	return names_fd(recorder->names);
}

struct names *recorder_names(const struct recorder *recorder)
{
	return recorder->names;
}

void recorder_resolve_late(struct recorder *recorder, struct profile *profile)
{
	names_resolve_late(recorder->names, profile, true);
}

bool recorder_can_resolve(struct recorder *recorder, struct profile *profile)
{
	return names_are_complete(recorder->names, profile);
}

void recorder_resolve_now(struct recorder *recorder, struct profile *profile)
{
	names_resolve_late(recorder->names, profile, false);
}

bool recorder_target_exited(const struct recorder *recorder)
{
	return recorder->options.pid && !names_any_followed(recorder->names);
}

void recorder_each_kernel_region(const struct recorder *recorder, region_fn *visit, void *arg)
{
	names_each_kernel_region(recorder->names, visit, arg);
}

struct cpu_time recorder_cpu_time(const struct recorder *recorder, unsigned int cpu)
{
	return recorder->cpus[cpu];
}

void recorder_stop(struct recorder *recorder)
{
	session_stop(recorder->session);
	recorder->stopped_ns = monotonic_ns();
}

void recorder_close(struct recorder *recorder)
{
	session_shutdown(recorder->session);
	names_close(recorder->names);
	free(recorder);
}
