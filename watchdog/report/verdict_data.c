// SPDX-License-Identifier: GPL-2.0
/* A verdict as fields and lines for programs; see Documentation/incidents.rst. */
#include <linux/string.h>

#include "evidence.h"
#include "verdict_data.h"
#include "watchdog/incident/symbol.h"

#define CULPRIT_STACK_BYTES	1200
#define MIN_STACK_BYTES		600

static void add_function(struct nw_text *text, const char *key, u64 address)
{
	struct nw_symbol symbol;
	const char *module;

	if (!address)
		return;
	nw_name_function(text, &symbol, address);
	module = symbol.text + symbol.module_at;
	nw_add(text, " %s=%.*s", key, symbol.module_at, symbol.text);
	if (*module)
		nw_add(text, " %s_module=%.*s", key, (int)strcspn(module + 2, " ]"), module + 2);
}

static void add_suspects(struct nw_text *text, const struct nw_finding *finding)
{
	struct nw_symbol symbol;

	for (unsigned int i = 0; i < NW_MAX_SUSPECTS && finding->suspects[i].function; i++) {
		nw_name_function(text, &symbol, finding->suspects[i].function);
		nw_add(text, "%s%.*s", i ? "," : " suspects=", symbol.module_at, symbol.text);
	}
}

static void add_lock(struct nw_text *text, const struct nw_finding *finding)
{
	u64 address = finding->chain[0].address;
	struct nw_symbol symbol;

	if (!address || text->hides_addresses)
		return;
	nw_add(text, " lock=%016llx", address);
	nw_lookup(&symbol, address);
	if (symbol.size) {
		nw_add(text, " lock_in=%.*s", symbol.module_at, symbol.text);
	} else if (*finding->cache) {
		nw_add(text, " lock_cache=");
		nw_add_escaped(text, finding->cache, sizeof(finding->cache), " ");
		nw_add(text, " lock_offset=%u", finding->offset);
	}
}

static void add_comm(struct nw_text *text, const char *comm)
{
	nw_add(text, " comm=");
	nw_add_escaped(text, comm, NW_COMM_LEN - 1, " ");
}

static void say_hop(struct nw_text *text, const struct nw_hop *hop, bool with_comm)
{
	nw_add(text, "step");
	if (!hop->is_task)
		nw_add(text, " cpu=%d", hop->cpu);
	if (!hop->is_task || hop->tid)
		nw_add(text, " pid=%u", hop->tid);
	if (with_comm && *hop->comm)
		add_comm(text, hop->comm);
	add_function(text, "function", hop->function);
	if (nw_resource_name(hop->resource))
		nw_add(text, " waits_for=%s", nw_resource_name(hop->resource));
	if (nw_evidence_name(hop->evidence))
		nw_add(text, " evidence=%s", nw_evidence_name(hop->evidence));
	nw_end_line(text);
}

void nw_add_incident(struct nw_text *text, u64 id, const char *kind,
		     const struct nw_incident *incident, bool ended, u32 samples)
{
	nw_add(text, "incident id=%llu kind=%s", id, kind);
	if (incident->kind != NW_KIND_HUNG)
		nw_add(text, " cpu=%u", incident->cpu);
	nw_add(text, " pid=%u", incident->tid);
	add_comm(text, incident->comm);
	nw_add(text, " time=%llu.%06llu", incident->real_ns / NSEC_PER_SEC,
	       incident->real_ns % NSEC_PER_SEC / NSEC_PER_USEC);
	nw_add(text, " length_us=%llu uncertainty_us=%llu ended=%d samples=%u excused=%d",
	       incident->length.ns / NSEC_PER_USEC,
	       DIV_ROUND_UP(nw_uncertainty_ns(incident), NSEC_PER_USEC), ended, samples,
	       incident->excused);
}

void nw_say_verdict_data(struct nw_text *text, const struct nw_finding *finding)
{
	const struct nw_stack *stack = &finding->stack;

	nw_add(text, " symptom=%s", nw_symptom_name(finding->chain[0].symptom % NW_SYMPTOMS));
	add_function(text, "function", finding->chain[0].function);
	add_function(text, "culprit", finding->culprit);
	nw_add(text, " confidence=%s", nw_confidence_name(finding->confidence));
	if (finding->confidence && finding->culprit_cpu >= 0)
		nw_add(text, " culprit_cpu=%d", finding->culprit_cpu);
	if (finding->confidence || finding->culprit_tid)
		nw_add(text, " culprit_pid=%u", finding->culprit_tid);
	add_suspects(text, finding);
	add_lock(text, finding);
	if (finding->cut)
		nw_add(text, " cut=1");
	if (finding->kind == NW_CAUSE_DEADLOCK || finding->kind == NW_CAUSE_SELF_DEADLOCK)
		nw_add(text, " cycle=%u", finding->cycle);
	nw_end_line(text);

	nw_add(text, "evidence ");
	if (!finding->confidence) {
		nw_add_doubt(text, finding);
		nw_add(text, "; ");
	}
	nw_add_evidence(text, finding);
	nw_end_line(text);
	for (unsigned int i = 0; i < finding->length && i < NW_MAX_CHAIN; i++)
		say_hop(text, &finding->chain[i], nw_is_on_task(finding));
	if (!finding->confidence || !stack->nr_frames)
		return;
	nw_line(text, "culprit_stack");
	nw_say_stack(text, stack, CULPRIT_STACK_BYTES);
}

void nw_say_profile_data(struct nw_text *text, const struct nw_profile *profile)
{
	for (unsigned int i = 0; i < profile->nr_stacks; i++) {
		if (text->used + MIN_STACK_BYTES > text->budget)
			break;
		nw_line(text, "stack samples=%u", profile->stacks[i].count);
		nw_say_stack(text, &profile->stacks[i].stack,
			     text->budget - text->used - MIN_STACK_BYTES / 2);
	}
}
