// SPDX-License-Identifier: GPL-2.0
/* From a record to each CPU's last state, the incidents, and what they show of the end. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "from_log.h"
#include "from_record.h"
#include "incidents/json.h"
#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/text.h"
#include "nmiwatch.h"

/* A timer can be this late on a CPU that is well, most of all in a virtual machine. */
#define LATE_NS		(500 * NSEC_PER_MSEC)

#define escape_array(array) escape_up_to(array, sizeof(array))

static char *escape_up_to(const char *text, size_t size)
{
	char *copy = xasprintf("%.*s", (int)size, text), *safe = escape(copy, "");

	free(copy);
	return safe;
}

struct boot record_boot(const struct record *record)
{
	struct boot boot = { .source = "recorder" };
	char *id = escape_array(record->header->boot_id);

	boot.start = (double)(int64_t)record->epoch_ns / NSEC_PER_SEC;
	boot.uptime = (double)record->end_ns / NSEC_PER_SEC;
	boot.end = boot.start + boot.uptime;
	boot.clean = record_ended(record) == ENDED_CLEAN;
	boot_set_id(&boot, id);
	free(id);
	return boot;
}

static enum nw_flight_phase phase_of(const struct record *record)
{
	return record->ending ? record->ending->phase : NW_PHASES;
}

enum ended record_ended(const struct record *record)
{
	switch (phase_of(record)) {
	case NW_PHASE_STOPPED:
		return ENDED_CLEAN;
	case NW_PHASE_PANIC:
		return ENDED_PANIC;
	case NW_PHASE_UNLOADED:
	case NW_PHASES:
		return ENDED_UNKNOWN;
	default:
		return ENDED_RESET;
	}
}

/* In the other phases, CPUs stop one by one with nothing wrong. */
static bool should_have_run(const struct record *record)
{
	return phase_of(record) == NW_PHASE_RUNNING || phase_of(record) == NW_PHASE_EMERGENCY ||
	       phase_of(record) == NW_PHASE_PANIC;
}

static enum cpu_state state_of(const struct record *record, const struct record_cpu *cpu,
			       const struct cpu_end *end)
{
	const struct nw_flight_sample *last = last_sample(cpu);

	if (cpu->damaged && (!last || last->state <= NW_CPU_WELL))
		return CPU_LOST;
	switch (last->state) {
	case NW_CPU_OFF:
		return CPU_OFF;
	case NW_CPU_STORM:
		return CPU_STORM;
	case NW_CPU_STALL:
		return CPU_STALL;
	case NW_CPU_WELL:
		break;
	default:
		return CPU_HOG;
	}
	if (should_have_run(record) &&
	    record->end_ns - last->time_ns > last->due_ms * NSEC_PER_MSEC + LATE_NS)
		return CPU_SILENT;
	return end->nr_stacks && !strcmp(end->stacks->context, "idle") ? CPU_IDLE : CPU_RUNNING;
}

static const char *context_name(unsigned int context)
{
	static const char *const names[] = {
		[NMIWATCH_CONTEXT_USER] = "user", [NMIWATCH_CONTEXT_TASK] = "task",
		[NMIWATCH_CONTEXT_SOFTIRQ] = "softirq", [NMIWATCH_CONTEXT_HARDIRQ] = "hardirq",
		[NMIWATCH_CONTEXT_IDLE] = "idle", [NMIWATCH_CONTEXT_GUEST] = "guest",
	};

	return context < ARRAY_SIZE(names) ? names[context] : "unknown";
}

static void add_cpu(struct account *account, const struct record *record, unsigned int number,
		    struct names *names)
{
	const struct record_cpu *cpu = &record->cpus[number];
	const struct nw_flight_sample *last = last_sample(cpu);
	struct cpu_end end = { number, .stacks = xcalloc(cpu->count + 1, sizeof(*end.stacks)) };

	for (size_t i = cpu->count; i--;) {
		const struct nw_flight_sample *sample = cpu->samples[i];

		if (sample->flags & NW_FLIGHT_NO_STACK)
			continue;
		end.stacks[end.nr_stacks++] = (struct cpu_stack) {
			(record->end_ns - sample->time_ns) / 1000, sample->tid,
			escape_array(sample->comm), context_name(sample->context),
			sample->flags & NW_FLIGHT_MASKED, names_of_stack(names, record, sample),
		};
	}
	end.state = state_of(record, cpu, &end);
	if (last) {
		end.alive_before_us = (record->end_ns - last->time_ns) / 1000;
		end.stuck_us = last->stuck_ms * 1000ULL;
	}
	account->cpus = grow(account->cpus, account->nr_cpus, sizeof(end));
	account->cpus[account->nr_cpus++] = end;
}

/* Nothing is written when an incident in progress ends, but its CPU is then seen to be well. */
static bool was_at_end(const struct record *record, const struct record_text *text,
		       const struct incident *incident)
{
	const struct nw_flight_sample *last;
	const struct record_cpu *cpu;

	if (incident->ended || phase_of(record) == NW_PHASE_STOPPED ||
	    phase_of(record) == NW_PHASE_UNLOADED)
		return false;
	if (incident->cpu < 0 || (uint64_t)incident->cpu >= record->nr_cpus)
		return text->logged;
	cpu = &record->cpus[incident->cpu];
	for (size_t i = 0; i < cpu->count; i++) {
		if (cpu->samples[i]->time_ns > text->time_ns &&
		    cpu->samples[i]->state <= NW_CPU_WELL)
			return false;
	}
	if (text->logged || record->end_ns - text->time_ns <= NW_FLIGHT_FRESH_NS)
		return true;
	/* During an oops the text is left alone. Then its stall must be what has gone on. */
	last = last_sample(cpu);
	return last && !cpu->damaged && last->state == NW_CPU_STALL &&
	       last->time_ns <= text->time_ns + last->stuck_ms * NSEC_PER_MSEC;
}

static void copy_stack(struct strings *to, const struct incident_stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++)
		strings_add(to, xstrdup(stack->lines[i]));
}

static void add_incident(struct account *account, const struct record *record,
			 const struct record_text *text, struct incident incident)
{
	struct finding finding = { .at_end = was_at_end(record, text, &incident) };

	if (!finding.at_end && !text->logged)
		return;
	if (finding.at_end)
		incident.length_us += (record->end_ns - text->time_ns) / 1000;
	finding.json = incident_json(&incident);
	finding.what = incident.cpu < 0 ? "hung task" : NULL;
	finding.ms = (int64_t)(incident.length_us / 1000);
	finding.cause = xstrdup(incident.cause ?: "cause not found");
	if (incident.nr_stacks)
		copy_stack(&finding.stack, incident.stacks);
	if (!is_own_culprit(&incident))
		copy_stack(&finding.culprit_stack, &incident.culprit_stack);
	account_add_finding(account, &finding, "recorder");
}

void account_add_record(struct account *account, const struct record *record, struct names *names)
{
	strings_add_once(&account->sources, "recorder");
	account->ended = record_ended(record);
	account->release = escape_array(record->header->release);
	if (phase_of(record) == NW_PHASE_PANIC)
		account->panic = escape_array(record->ending->reason);
	for (unsigned int cpu = 0; cpu < record->nr_cpus; cpu++) {
		if (record->cpus[cpu].count || record->cpus[cpu].damaged)
			add_cpu(account, record, cpu, names);
	}
	for (size_t at = 0; at < record->nr_texts; at++) {
		const struct record_text *text = &record->texts[at];

		for (size_t i = 0; i < text->incidents.count; i++)
			add_incident(account, record, text, text->incidents.list[i]);
	}
	if (record->damaged)
		strings_add_once(&account->notes, "The flight recorder's record is damaged: %zu of its parts %s torn by the reset, or lost with the power. They are left out.",
				 record->damaged, record->damaged > 1 ? "were" : "was");
}

void account_add_recorded_log(struct account *account, const struct record *record)
{
	if (record->log && *record->log)
		account_add_log(account, &(struct crash_log){
			"recorder", .text = (char *)record->log,
			.is_panic = account->ended == ENDED_PANIC,
		});
}

/* Of the CPUs that were watched to the end: the flags that any has, and the longest wait. */
struct watch {
	unsigned int flags;
	uint64_t due_ms;
};

static struct watch watch_of(const struct record *record)
{
	struct watch watch = {};

	for (size_t i = 0; i < record->nr_cpus; i++) {
		const struct nw_flight_sample *last = last_sample(&record->cpus[i]);

		if (!last || last->state == NW_CPU_OFF)
			continue;
		watch.flags |= last->flags;
		watch.due_ms = MAX(watch.due_ms, last->due_ms);
	}
	return watch;
}

/* A CPU is missed only once another's sample shows that its own is overdue. */
static void call_healthy(struct account *account, const struct watch *watch)
{
	account->healthy = true;
	account->uncertainty_us = 2 * watch->due_ms * 1000 + LATE_NS / 1000;
	strings_add_once(&account->remarks, "All watched CPUs were healthy or idle to the end. That points to power, firmware or hardware, or to a reset from outside.");
	strings_add_once(&account->remarks, "The record can miss a CPU that stopped dead, as in a halt with interrupts off, within %.1f s of the reset.",
			 (double)account->uncertainty_us / 1e6);
}

/* The record just ends. */
static void judge_cpus(struct account *account, const struct record *record)
{
	struct watch watch = watch_of(record);
	enum cpu_state worst = CPU_OFF;

	for (size_t i = 0; i < account->nr_cpus; i++) {
		if (account->cpus[i].state > worst)
			worst = account->cpus[i].state;
	}
	if (account->oops || record->damaged)
		return;
	if (account_lockup(account)) {
		if (worst == CPU_IDLE || worst == CPU_RUNNING)
			strings_add_once(&account->remarks, "No CPU was seen to be stuck, so the machine may have gone on working in spite of what is below.");
		return;
	}
	if (worst == CPU_OFF)
		strings_add_once(&account->remarks, "No CPU was being watched, so the record does not show why, and the end may have been much later.");
	else if (worst > CPU_RUNNING)
		strings_add_once(&account->remarks, "A CPU was not well at the end, but there is no verdict on it yet. Its last stack is below.");
	else if (!(watch.flags & NW_FLIGHT_BACKSTOP))
		strings_add_once(&account->remarks, "All watched CPUs were healthy or idle as far as the record goes. That points to power, firmware or hardware, or to all CPUs getting stuck at once: this machine had no NMI left to record that.");
	else
		call_healthy(account, &watch);
	if (watch.flags & NW_FLIGHT_KDUMP)
		strings_add_once(&account->remarks, "kdump was loaded, so it can also have been a panic of which kdump has saved no log here.");
}

void account_judge_record(struct account *account, const struct record *record)
{
	static const char *const remarks[NW_PHASES + 1] = {
		[NW_PHASE_SUSPENDING] = "It had begun to suspend or hibernate, and did not come back from that.",
		[NW_PHASE_RESUMING] = "It had begun to resume from a hibernation.",
		[NW_PHASE_STOPPING] = "The kernel had begun to shut its devices down, and did not get through that.",
		[NW_PHASE_EMERGENCY] = "The kernel did that itself, as it does for SysRq-b or a software watchdog.",
	};
	enum nw_flight_phase phase = phase_of(record);

	if (phase == NW_PHASE_UNLOADED)
		strings_add_once(&account->notes, "The module was unloaded before the end, so the flight recorder did not see that.");
	if (account->ended != ENDED_RESET)
		return;
	if (remarks[phase])
		strings_add_once(&account->remarks, "%s", remarks[phase]);
	else if (phase == NW_PHASE_RUNNING)
		judge_cpus(account, record);
}
