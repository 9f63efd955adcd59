// SPDX-License-Identifier: GPL-2.0
/* The report's lines on the other CPUs that matter, the most telling first. */
#include <linux/bits.h>
#include <linux/minmax.h>

#include "report.h"
#include "watchdog/incident/symbol.h"

#define STACK_BYTES	480
#define MAX_POSSIBLE	4
#define MAX_PLACES	4

/* What has been said so far. */
struct said {
	u32 groups;
	unsigned int nr_stacks;
	const struct nw_suspect *stacks[2 * NW_MAX_CHAIN];
};

static void add_task(struct nw_text *text, const struct nw_suspect *s)
{
	nw_add(text, "cpu %u, pid %u (", s->cpu, s->tid);
	nw_add_comm(text, s->comm);
	nw_add(text, ")");
}

static bool was_shown(const struct said *said, const struct nw_suspect *s)
{
	for (unsigned int i = 0; i < said->nr_stacks; i++) {
		if (said->stacks[i] == s)
			return true;
	}
	return false;
}

/* The interrupted code gets room of its own: in a self-deadlock it is the holder. */
static void say_stack(struct nw_text *text, struct said *said, const struct nw_suspect *s)
{
	const struct nw_stack *stack = &s->stack;
	unsigned int outer = nw_interrupted_frame(stack->frames, stack->nr_frames);

	if (was_shown(said, s)) {
		nw_line(text, " (its stack is above)");
		return;
	}
	if (said->nr_stacks < ARRAY_SIZE(said->stacks))
		said->stacks[said->nr_stacks++] = s;
	if (s->diagnosis.symptom == NW_SYMPTOM_SILENT)
		nw_line(text, " (no live stack: it is not responding)");
	nw_say_frames(text, stack->frames, outer,
		      outer < stack->nr_frames ? STACK_BYTES / 2 : STACK_BYTES);
	if (outer < stack->nr_frames) {
		nw_line(text, " </IRQ>");
		nw_say_frames(text, stack->frames + outer, stack->nr_frames - outer, STACK_BYTES);
	}
	if (s->from_memory)
		nw_line(text, NW_FROM_MEMORY);
}

static void say_suspect(struct nw_text *text, struct said *said, const char *role,
			const struct nw_suspect *s)
{
	nw_add(text, "nmiwatch: %s: ", role);
	add_task(text, s);
	nw_line(text, ", no context switch for %llu ms, interrupts %s", nw_ms(s->unscheduled_ns),
		s->masked ? "off" : "on");
	say_stack(text, said, s);
}

static void add_oops(struct nw_text *text, const struct nw_scene *scene)
{
	add_task(text, scene->oops);
	nw_add(text, " oopsed in ");
	nw_add_function(text, scene->oops->diagnosis.place);
	nw_add(text, " %llu ms ago", nw_ms(scene->now - min(scene->now, scene->oops->free_ns)));
}

static void say_waiters(struct nw_text *text, const struct nw_scene *scene,
			const struct nw_group *group)
{
	struct nw_cpu_list list = {};
	struct nw_symbol lock;

	nw_add(text, "nmiwatch: waiting for %s lock, in ", group->lock ? "one" : "a");
	nw_add_function(text, group->first->diagnosis.place);
	nw_add(text, ": ");
	for (unsigned int i = 0; i < scene->nr_suspects; i++) {
		if (scene->suspects[i].group == group)
			nw_add_cpu(text, &list, scene->suspects[i].cpu);
	}
	nw_end_cpus(text, &list);
	if (group->lock) {
		nw_lookup(&lock, group->lock);
		nw_add(text, " (lock %016llx%s%s)", group->lock, lock.size ? " in " : "",
		       lock.size ? lock.text : "");
	}
	nw_end_line(text);
}

static void say_group(struct nw_text *text, struct said *said, const struct nw_scene *scene,
		      const struct nw_group *group)
{
	u32 bit = BIT(group - scene->groups);
	unsigned int shown = 0;

	if (said->groups & bit)
		return;
	said->groups |= bit;
	say_waiters(text, scene, group);
	if (group->holder && group->holder == scene->oops) {
		nw_add(text, "nmiwatch: likely holder: dead, ");
		add_oops(text, scene);
		nw_end_line(text);
		say_stack(text, said, scene->oops);
	} else if (group->holder) {
		say_suspect(text, said, "likely holder", group->holder);
	} else if (!group->nr_possible && !was_shown(said, group->first)) {
		say_suspect(text, said, "first waiter", group->first);
	}
	if (group->holder)
		return;

	/* Those that wait for nothing come first. */
	for (int waits = 0; waits < 2; waits++) {
		for (unsigned int i = 0; i < scene->nr_suspects && shown < MAX_POSSIBLE; i++) {
			const struct nw_suspect *s = &scene->suspects[i];

			if (s->may_hold & bit && nw_is_at_fault(s->diagnosis.symptom) != waits) {
				say_suspect(text, said, "possible holder", s);
				shown++;
			}
		}
	}
	if (shown < group->nr_possible)
		nw_line(text, "nmiwatch: %u more CPUs could hold it", group->nr_possible - shown);
}

static bool is_holder(const struct nw_scene *scene, const struct nw_suspect *s)
{
	for (unsigned int i = 0; i < scene->nr_groups; i++) {
		if (scene->groups[i].holder == s)
			return true;
	}
	return false;
}

/* A CPU that has only just got stuck may be about to go on, or to earn a report of its own. */
bool nw_is_in_report(const struct nw_report *report, const struct nw_suspect *s)
{
	return s == report->subject || s->group || is_holder(report->scene, s) ||
	       s->diagnosis.symptom == NW_SYMPTOM_CALL || s->stuck_ns >= report->thresh_ns / 2;
}

static bool is_bystander(const struct nw_report *report, const struct nw_suspect *s)
{
	return s != report->subject && !s->group && nw_is_in_report(report, s) &&
	       !is_holder(report->scene, s);
}

/* The bystanders that do the same as @like, in the function @place. */
struct kind {
	const struct nw_suspect *like;
	u64 start;
	u64 size;
};

static bool is_of_kind(const struct nw_suspect *s, const struct kind *kind)
{
	return s->diagnosis.symptom == kind->like->diagnosis.symptom &&
	       s->masked == kind->like->masked && s->diagnosis.place - kind->start < kind->size;
}

static noinline_for_stack struct kind kind_of(const struct nw_suspect *s)
{
	struct nw_symbol place;

	nw_lookup(&place, s->diagnosis.place);
	return (struct kind) { s, place.start, place.size ?: 1 };
}

/* Returns the index of its kind, or @count. */
static unsigned int find_kind(const struct kind *kinds, unsigned int count,
			      const struct nw_suspect *s)
{
	unsigned int i = 0;

	while (i < count && !is_of_kind(s, &kinds[i]))
		i++;
	return i;
}

static void say_bystanders(struct nw_text *text, struct said *said, const struct nw_report *report)
{
	const struct nw_scene *scene = report->scene;
	struct kind kinds[MAX_PLACES];
	unsigned int count = 0;

	for (unsigned int i = 0; i < scene->nr_suspects && count < MAX_PLACES; i++) {
		const struct nw_suspect *s = &scene->suspects[i];

		if (is_bystander(report, s) && find_kind(kinds, count, s) == count)
			kinds[count++] = kind_of(s);
	}
	/* The last turn is for those of no kind. */
	for (unsigned int k = 0; k <= count; k++) {
		struct nw_cpu_list list = {};

		if (k == count) {
			nw_add(text, "nmiwatch: also stuck, elsewhere");
		} else {
			nw_add(text, "nmiwatch: %s",
			       kinds[k].like->diagnosis.symptom == NW_SYMPTOM_CALL ? "" : "also ");
			nw_add_symptom(text, &kinds[k].like->diagnosis, kinds[k].like->masked);
		}
		nw_add(text, ": ");
		for (unsigned int i = 0; i < scene->nr_suspects; i++) {
			const struct nw_suspect *s = &scene->suspects[i];

			if (is_bystander(report, s) && find_kind(kinds, count, s) == k)
				nw_add_cpu(text, &list, s->cpu);
		}
		nw_end_cpus(text, &list);
		if (list.count)
			nw_end_line(text);
		text->len = 0;
		if (k < count && !is_of_kind(report->subject, &kinds[k]) &&
		    !was_shown(said, kinds[k].like))
			say_stack(text, said, kinds[k].like);
	}
}

void nw_say_others(struct nw_text *text, const struct nw_report *report)
{
	struct said said = { .nr_stacks = 1, .stacks = { report->subject } };
	const struct nw_scene *scene = report->scene;
	const struct nw_cause *cause = &report->cause;

	for (unsigned int i = 0; i < cause->length; i++) {
		if (!was_shown(&said, cause->chain[i]))
			say_suspect(text, &said, "not answering", cause->chain[i]);
		if (cause->chain[i]->group)
			say_group(text, &said, scene, cause->chain[i]->group);
	}
	if (scene->oops && !was_shown(&said, scene->oops)) {
		nw_add(text, "nmiwatch: earlier, ");
		add_oops(text, scene);
		nw_end_line(text);
	}
	for (unsigned int i = 0; i < min_t(unsigned int, scene->nr_groups, MAX_PLACES); i++)
		say_group(text, &said, scene, &scene->groups[i]);
	say_bystanders(text, &said, report);
	for (unsigned int i = 0; i < scene->nr_groups; i++)
		say_group(text, &said, scene, &scene->groups[i]);
}
