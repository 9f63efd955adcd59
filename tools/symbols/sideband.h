/* SPDX-License-Identifier: GPL-2.0 */
/* perf's reports of forks, execs, new mappings and generated kernel code, on every CPU. */
#ifndef SYMBOLS_SIDEBAND_H
#define SYMBOLS_SIDEBAND_H

#include "image.h"

enum change_kind {
	CHANGE_FORK,		/* @parent made thread @tid of process @pid, which may be itself */
	CHANGE_EXEC,		/* by @pid, whose name is then @path */
	CHANGE_COMM,		/* @path is the new name of @tid */
	CHANGE_MAP,
	CHANGE_KERNEL_CODE,	/* @path is the name of what is from @start to @end */
	CHANGE_KERNEL_CODE_GONE,
	CHANGE_MISSED,		/* some changes could not be reported */
};

struct change {
	enum change_kind kind;
	uint64_t time_ns;
	struct map_info what;
	pid_t tid, parent_tid;
};

struct sideband;

/* Where perf refuses, it says so and reports nothing. */
struct sideband *sideband_open(void);

/* Polls as readable when there is something to fetch. */
int sideband_fd(const struct sideband *sideband);

/* Takes the changes up to @until_ns out of the kernel. Those of the last fetch are dropped. */
void sideband_fetch(struct sideband *sideband, uint64_t until_ns);

/* The next of those, in order of time, unless it is after @until_ns. */
const struct change *sideband_next(struct sideband *sideband, uint64_t until_ns);

/* Takes up the CPUs that have come online, or out of a stall. */
void sideband_refresh(struct sideband *sideband);

/* Waits for no CPU. */
void sideband_close(struct sideband *sideband);

#endif
