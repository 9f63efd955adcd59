/* SPDX-License-Identifier: GPL-2.0 */
/* How one boot ended, and why. All its text is printable ASCII. */
#ifndef LAST_ACCOUNT_H
#define LAST_ACCOUNT_H

#include <json-c/json.h>

#include "boot.h"
#include "lib/compiler.h"

enum ended { ENDED_UNKNOWN, ENDED_CLEAN, ENDED_RESET, ENDED_PANIC };

static inline bool has_crashed(enum ended ended)
{
	return ended == ENDED_RESET || ended == ENDED_PANIC;
}

struct strings {
	char **list;
	size_t count;
};

/**
 * struct finding - an incident, from the recorder or from a log
 * @json: as "incidents" or "explain" has it. The accessors below read that.
 * @what: its kind in words, if its name will not do
 * @at_end: it was not over when the boot ended
 * @ms: its length, or negative
 * @cause: the line "likely cause" or "cause not found"
 * @stack: its own
 * @culprit_stack: if that is another
 */
struct finding {
	json_object *json;
	const char *what;
	bool at_end;
	int64_t ms;
	char *cause;
	struct strings stack, culprit_stack;
};

/* From the best to the worst. The last is for one whose samples are damaged. */
enum cpu_state {
	CPU_OFF, CPU_IDLE, CPU_RUNNING, CPU_HOG, CPU_STORM, CPU_STALL, CPU_SILENT, CPU_LOST
};

/* One of a CPU's samples, @before_us before the record's end. */
struct cpu_stack {
	uint64_t before_us;
	uint32_t pid;
	char *comm;
	const char *context;
	bool masked;
	char **frames;
};

/* @stacks has the latest first. */
struct cpu_end {
	unsigned int cpu;
	enum cpu_state state;
	uint64_t alive_before_us, stuck_us;
	struct cpu_stack *stacks;
	size_t nr_stacks;
};

/**
 * struct account - start with zeros
 * @ended: how
 * @boot: which, and when; it has no source if that is not known
 * @healthy: the recorder shows that nothing was stuck, to the very end
 * @uncertainty_us: with @healthy, for how long before the reset a CPU can have been dead, unseen
 * @release: its kernel's, or NULL
 * @panic: the reason that was given, or NULL
 * @oops: the function of its latest oops, which may be empty; or NULL
 * @sources: what all this is from
 * @files: those among them
 * @remarks: sentences on how it ended
 * @notes: and on the sources
 * @findings: the one that best explains the end comes first
 * @nr_findings: how many
 * @cpus: those that the recorder has
 * @nr_cpus: how many
 */
struct account {
	enum ended ended;
	struct boot boot;
	bool healthy;
	uint64_t uncertainty_us;
	char *release, *panic, *oops;
	struct strings sources, files, remarks, notes;
	struct finding *findings;
	size_t nr_findings;
	struct cpu_end *cpus;
	size_t nr_cpus;
};

/* Unless it is there already. */
__printf(2, 3) void strings_add_once(struct strings *strings, const char *fmt, ...);
void strings_add(struct strings *strings, char *line);

/* NULL or negative if it is not known. */
const char *finding_text(const struct finding *finding, const char *key);
int64_t finding_number(const struct finding *finding, const char *key);

/* Takes over @finding. Of two for one incident, it keeps the first, unless that knows less. */
void account_add_finding(struct account *account, struct finding *finding, const char *source);

/* What was stuck when it ended, or NULL. */
const struct finding *account_lockup(const struct account *account);

const char *ended_name(enum ended ended);
const char *cpu_state_name(enum cpu_state state);

/* Local time, for the caller to free. */
char *format_time(double seconds);

void account_free(struct account *account);

#endif
