// SPDX-License-Identifier: GPL-2.0
/* Applies the changes that came before a sample, then names its kernel and user frames. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "comms.h"
#include "ksyms.h"
#include "lib/alloc.h"
#include "lib/clock.h"
#include "named_chains.h"
#include "names.h"
#include "sideband.h"
#include "sites.h"
#include "usyms.h"

#define REFRESH_NS NSEC_PER_SEC

/**
 * struct names - all that gives names
 * @session: tells of modules
 * @sideband: tells of the other changes
 * @ksyms: the kernel's
 * @usyms: user space's
 * @unwinder: finds its frames
 * @chains: spares both of those
 * @processes: their mappings
 * @comms: threads' names, or NULL if they are not needed
 * @module: the next one to be loaded, or NULL
 * @missed: some changes were missed, and /proc has not been read since
 * @scanned_ns: when it last was for that reason
 * @refreshed_ns: when CPUs and processes were last looked over
 */
struct names {
	struct session *session;
	struct sideband *sideband;
	struct ksyms *ksyms;
	struct usyms *usyms;
	struct unwinder *unwinder;
	struct named_chains *chains;
	struct processes processes;
	struct comms *comms;
	const struct nmiwatch_module *module;
	bool missed;
	uint64_t scanned_ns, refreshed_ns;
};

struct names *names_open(struct session *session, pid_t pid, enum unwind_method method)
{
	struct names *names = xcalloc(1, sizeof(*names));

	/* Changes are heard first, so that none falls between that and the snapshots. */
	names->session = session;
	names->sideband = sideband_open();
	names->ksyms = ksyms_open();
	names->usyms = usyms_open();
	names->unwinder = unwinder_open(session, method);
	names->chains = named_chains_open();
	names->processes.root = pid;
	processes_scan(&names->processes);
	return names;
}

void names_close(struct names *names)
{
	free(names->comms);
	named_chains_close(names->chains);
	unwinder_close(names->unwinder);
	usyms_close(names->usyms);
	processes_free(&names->processes);
	ksyms_close(names->ksyms);
	debug_info_stop();
	sideband_close(names->sideband);
	free(names);
}

int names_fd(const struct names *names)
{
	return sideband_fd(names->sideband);
}

void names_follow_comms(struct names *names)
{
	names->comms = comms_open();
}

void names_fill_comm(struct names *names, struct nmiwatch_sample *sample)
{
	memcpy(sample->comm, comms_get(names->comms, (pid_t)sample->tid), sizeof(sample->comm));
}

static void apply(struct names *names, const struct change *change)
{
	const struct map_info *what = &change->what;

	switch (change->kind) {
	case CHANGE_FORK:
		if (what->pid != what->parent)
			process_fork(&names->processes, what->parent, what->pid);
		if (names->comms)
			comms_set(names->comms, change->tid,
				  comms_get(names->comms, change->parent_tid));
		break;
	case CHANGE_EXEC:
	case CHANGE_COMM:
		if (change->kind == CHANGE_EXEC)
			process_exec(process_get(&names->processes, what->pid));
		if (names->comms)
			comms_set(names->comms, change->tid, what->path);
		break;
	case CHANGE_MAP:
		process_map(process_get(&names->processes, what->pid), what);
		break;
	case CHANGE_KERNEL_CODE:
		ksyms_add_generated(names->ksyms, what->start, what->end - what->start, what->path);
		break;
	case CHANGE_KERNEL_CODE_GONE:
		ksyms_remove_generated(names->ksyms, what->start, what->end - what->start);
		break;
	case CHANGE_MISSED:
		names->missed = true;
		break;
	}
}

static void next_module(struct names *names)
{
	names->module = session_next_module(names->session);
	if (!names->module && errno == EOVERFLOW)
		ksyms_reload(names->ksyms);
}

static void replay(struct names *names, uint64_t until_ns)
{
	const struct change *change;

	while ((change = sideband_next(names->sideband, until_ns)))
		apply(names, change);
	while (names->module && names->module->time_ns <= until_ns) {
		ksyms_add_module(names->ksyms, names->module);
		next_module(names);
	}
}

void names_begin_batch(struct names *names, uint64_t until_ns)
{
	sideband_fetch(names->sideband, until_ns);
	if (!names->module)
		next_module(names);
}

void names_end_batch(struct names *names, uint64_t until_ns)
{
	replay(names, until_ns);
	if (names->missed && until_ns > names->scanned_ns + REFRESH_NS) {
		processes_scan(&names->processes);
		if (names->comms)
			comms_scan(names->comms);
		names->missed = false;
		names->scanned_ns = monotonic_ns();
	}
	if (until_ns > names->refreshed_ns + REFRESH_NS) {
		sideband_refresh(names->sideband);
		processes_sweep(&names->processes, until_ns);
		names->refreshed_ns = until_ns;
	}
	debug_info_poll();
}

bool names_advance(struct names *names, const struct nmiwatch_sample *sample)
{
	replay(names, sample->time_ns);
	return !names->processes.root ||
	       process_get(&names->processes, (pid_t)sample->pid)->followed;
}

static size_t name_user_stack(struct names *names, struct profile *profile,
			      const struct nmiwatch_sample *sample, const struct stack_copy *copy,
			      struct frame *frames)
{
	struct process *process = process_get(&names->processes, (pid_t)sample->pid);
	struct chain_key key = {
		process->layout, profile->serial, sample->frames + sample->nr_kernel,
		sample->nr_user, 0
	};
	size_t depth = copy ? 0 : named_chains_find(names->chains, &key, frames);
	const struct callers *callers;

	if (depth)
		return depth;
	callers = unwind(names->unwinder, process, sample, copy);
	depth = usyms_name(names->usyms, profile, process, callers, frames);
	/* Naming can give the process new mappings, and an empty profile its serial. */
	if (!copy && key.layout == process->layout && key.profile_serial)
		named_chains_offer(names->chains, &key, callers, frames);
	if (callers->end == END_MISSING)
		frames[depth++] = frame_mark(profile, "[missing]");
	if (callers->end == END_TRUNCATED)
		frames[depth++] = frame_mark(profile, "[truncated]");
	return depth;
}

size_t names_of_sample(struct names *names, struct profile *profile,
		       const struct nmiwatch_sample *sample, const struct stack_copy *copy,
		       struct frame *frames)
{
	size_t depth = 0;

	if (sample->context == NMIWATCH_CONTEXT_GUEST)
		frames[depth++] = frame_mark(profile, "[guest]");
	depth += ksyms_name(names->ksyms, profile, sample->frames, sample->nr_kernel,
			    frames + depth);
	if (sample->nr_user)
		depth += name_user_stack(names, profile, sample, copy, frames + depth);
	else if (sample->flags & NMIWATCH_SAMPLE_TRUNCATED)
		frames[depth++] = frame_mark(profile, "[truncated]");
	if (!depth)
		frames[depth++] = frame_mark(profile, "[unknown]");
	return depth;
}

void names_settle(struct names *names, struct profile *profile)
{
	sites_settle(profile);
}

bool names_are_complete(struct names *names, struct profile *profile)
{
	bool complete = sites_demand(profile);

	debug_info_poll();
	return complete || sites_demand(profile);
}

void names_resolve_late(struct names *names, struct profile *profile, bool wait)
{
	while (wait && !names_are_complete(names, profile))
		debug_info_wait();
	sites_settle(profile);
	sites_forget(profile);
	usyms_resolve_late(names->usyms, profile);
}

bool names_any_followed(const struct names *names)
{
	return processes_any_followed(&names->processes);
}

void names_each_kernel_region(const struct names *names, region_fn *visit, void *arg)
{
	ksyms_each_region(names->ksyms, visit, arg);
}
