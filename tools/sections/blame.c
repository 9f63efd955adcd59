// SPDX-License-Identifier: GPL-2.0
/*
 * The function that masked is the innermost that was running throughout: in every look, and where
 * interrupts came on. Calls are compared by their return addresses, so it is found also when it
 * has left by a tail call to the unlock. In an interrupt it is the handler that had the time.
 *
 * A stretch without scheduling has no such end. It goes to the innermost function that is no
 * helper, and has nearly all of its looks.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/names.h"
#include "blame.h"
#include "lib/alloc.h"

/* A stretch without scheduling also has the way in, the way out, and softirqs. */
#define NOSCHED_PERCENT	90

/* They mask or unmask for their callers. */
#define PRIMITIVES \
	"_raw_* do_raw_* raw_spin_rq_* arch_local_irq_* native_irq_* pv_native_* xen_irq_* trace_hardirqs_* lockdep_hardirqs_* __lock_text_start"
/* Beside those that analysis/ knows, these run a callback. */
#define RUNNERS		"generic_exec_single smp_call_function_many_cond __napi_poll rcu_do_batch"
/* What those call for themselves. */
#define CHORES		"timerqueue_* enqueue_hrtimer __remove_hrtimer __pv_queued_spin_unlock*"
/* They unmask after what an interrupt or another task has masked. */
#define BYSTANDERS \
	"handle_softirqs __do_softirq finish_task_switch schedule_tail do_syscall_* el0_* el1_* exit_to_user_mode* syscall_exit_* irqentry_exit*"

#ifdef __x86_64__
#define HALTS		"kvm_wait native_halt pv_wait_* __pv_queued_spin_lock_slowpath hv_qlock_wait xen_qlock_wait"
#else
#define HALTS		"queued_spin_lock_slowpath queued_read_lock_slowpath queued_write_lock_slowpath __delay __cmpwait*"
#endif

#define NOWHERE		SIZE_MAX

/**
 * struct view - a look with names
 * @sample: its own
 * @functions: innermost first
 * @addresses: likewise
 * @depth: how many
 * @own: how many of them are inside the innermost interrupt or exception
 * @pick: the frame that it votes for, or NOWHERE
 */
struct view {
	const struct nmiwatch_sample *sample;
	const struct function *functions[NMIWATCH_MAX_STACK];
	uint64_t addresses[NMIWATCH_MAX_STACK];
	size_t depth, own, pick;
};

struct views {
	struct view *list;
	size_t count;
	uint64_t weight_ns;
};

static void name(struct view *view, const struct nmiwatch_sample *sample, struct names *names,
		 struct profile *profile)
{
	struct frame frames[MAX_DEPTH];
	size_t count = names_of_sample(names, profile, sample, NULL, frames);
	uint64_t entry = 0;

	for (size_t i = 1; i < sample->nr_kernel && !entry; i++) {
		if (nmiwatch_frame_kind(sample->frames[i]) == NMIWATCH_FRAME_PC)
			entry = nmiwatch_frame_address(sample->frames[i]);
	}
	view->sample = sample;
	view->depth = 0;
	view->own = NOWHERE;
	view->pick = NOWHERE;
	for (size_t i = 0; i < count; i++) {
		if (!frames[i].address)
			continue;
		if (view->depth && frames[i].address == entry)
			view->own = MIN(view->own, view->depth);
		view->functions[view->depth] = frames[i].function;
		view->addresses[view->depth++] = frames[i].address;
	}
	view->own = MIN(view->own, view->depth);
}

static const struct function *function_at(uint64_t address, struct names *names,
					  struct profile *profile)
{
	struct nmiwatch_sample *sample = xcalloc(1, NMIWATCH_MAX_SAMPLE_BYTES);
	struct frame frames[MAX_DEPTH];

	sample->context = NMIWATCH_CONTEXT_TASK;
	sample->nr_kernel = 1;
	sample->frames[0] = (uint64_t)NMIWATCH_FRAME_PC << 56 | address << 8 >> 8;
	names_of_sample(names, profile, sample, NULL, frames);
	free(sample);
	return frames[0].function;
}

/* A driver can give its functions any names. */
static const char *core_name(const struct function *function)
{
	return strcmp(function->image, "vmlinux") ? "" : function->name;
}

static bool is_one_of(const struct function *function, const char *patterns)
{
	return *core_name(function) && nw_name_is(function->name, patterns);
}

static bool is_primitive(const struct function *function)
{
	return is_one_of(function, PRIMITIVES) || nw_is_frameless(core_name(function)) ||
	       nw_role_of(core_name(function)) == NW_ROLE_LOCK;
}

static bool is_runner(const struct function *function)
{
	return is_one_of(function, RUNNERS) || nw_runs_callback(core_name(function)) ||
	       nw_role_of(core_name(function)) == NW_ROLE_DISPATCH;
}

static bool is_helper(const struct function *function)
{
	return is_primitive(function) ||
	       nw_role_of(core_name(function)) & (NW_ROLE_HELPER | NW_ROLE_CALL);
}

static const struct function *picked(const struct view *view)
{
	return view->pick == NOWHERE ? NULL : view->functions[view->pick];
}

/* Takes away all picks but those of the function that has most. Returns their weight. */
static uint64_t vote(struct views *views)
{
	const struct function *winner = NULL;
	uint64_t most_ns = 0;

	for (size_t i = 0; i < views->count; i++) {
		const struct function *candidate = picked(&views->list[i]);
		uint64_t ns = 0;

		if (!candidate || candidate == winner)
			continue;
		for (size_t j = i; j < views->count; j++) {
			if (picked(&views->list[j]) == candidate)
				ns += views->list[j].sample->weight_ns;
		}
		if (ns > most_ns) {
			most_ns = ns;
			winner = candidate;
		}
	}
	for (size_t i = 0; i < views->count; i++) {
		if (picked(&views->list[i]) != winner)
			views->list[i].pick = NOWHERE;
	}
	return most_ns;
}

static size_t callback_in(const struct view *view)
{
	size_t frame = 1;

	while (frame < view->own && !is_runner(view->functions[frame]))
		frame++;
	if (frame >= view->own || is_helper(view->functions[frame - 1]) ||
	    is_one_of(view->functions[frame - 1], CHORES))
		return NOWHERE;
	return frame - 1;
}

/* Returns whether one callback has had most of the time. If not, the picks stay as they were. */
static bool pick_callback(struct views *views)
{
	size_t before[MAX_LOOKS] = {};

	for (size_t i = 0; i < views->count; i++) {
		before[i] = views->list[i].pick;
		views->list[i].pick = callback_in(&views->list[i]);
	}
	if (vote(views) > views->weight_ns / 2)
		return true;
	for (size_t i = 0; i < views->count; i++)
		views->list[i].pick = before[i];
	return false;
}

/* Where the interrupt came in. */
static void pick_entry(struct views *views)
{
	for (size_t i = 0; i < views->count; i++)
		views->list[i].pick = views->list[i].own - 1;
	vote(views);
}

/* For a section that has ended in another task, whose callers say nothing. */
static void pick_scheduler(struct views *views)
{
	for (struct view *view = views->list; view < views->list + views->count; view++) {
		for (size_t frame = 0; frame < view->own; frame++) {
			if (is_one_of(view->functions[frame], "__schedule"))
				view->pick = frame;
		}
	}
}

static bool is_cut(const struct view *view)
{
	return view->sample->flags & NMIWATCH_SAMPLE_TRUNCATED;
}

static bool have_same_callers(const struct view *a, size_t in_a, const struct view *b, size_t in_b)
{
	size_t left_a = a->depth - in_a, left_b = b->depth - in_b;

	return (left_a == left_b || is_cut(left_a < left_b ? a : b)) &&
	       !memcmp(a->addresses + in_a, b->addresses + in_b,
		       MIN(left_a, left_b) * sizeof(uint64_t));
}

/* The innermost frame of @end that @view has too, or NOWHERE. It picks what that has called. */
static size_t join(struct view *view, const struct view *end)
{
	for (size_t at_end = 0; at_end < end->depth; at_end++) {
		for (size_t frame = 0; frame < view->depth; frame++) {
			if (view->addresses[frame] == end->addresses[at_end] &&
			    have_same_callers(view, frame, end, at_end)) {
				view->pick = frame ? frame - 1 : 0;
				return at_end;
			}
		}
	}
	return NOWHERE;
}

/* Returns false if no look says more than @end alone. */
static bool pick_masker(struct views *views, const struct view *end)
{
	size_t joints[MAX_LOOKS], outermost = 0;

	for (size_t i = 0; i < views->count; i++) {
		joints[i] = join(&views->list[i], end);
		if (joints[i] != NOWHERE)
			outermost = MAX(outermost, joints[i]);
	}
	for (size_t i = 0; i < views->count; i++) {
		struct view *view = &views->list[i];

		if (joints[i] != outermost || is_primitive(picked(view)))
			view->pick = NOWHERE;
	}
	return vote(views);
}

/* Goes inwards for as long as one function has @percent of what the outermost has. */
static void pick_common(struct views *views, unsigned int percent)
{
	size_t kept[MAX_LOOKS] = {};
	uint64_t all_ns = 0;

	for (size_t i = 0; i < views->count; i++) {
		kept[i] = NOWHERE;
		views->list[i].pick = views->list[i].depth - 1;
	}
	for (uint64_t ns; (ns = vote(views)) && ns * 100 >= all_ns * percent;) {
		all_ns = all_ns ?: ns;
		for (size_t i = 0; i < views->count; i++) {
			struct view *view = &views->list[i];

			if (view->pick == NOWHERE || !is_helper(picked(view)))
				kept[i] = view->pick;
			/* From zero that is NOWHERE too. */
			view->pick -= view->pick != NOWHERE;
		}
	}
	for (size_t i = 0; i < views->count; i++)
		views->list[i].pick = kept[i];
}

static bool is_mostly(const struct views *views, enum nmiwatch_context context)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < views->count; i++) {
		if (views->list[i].sample->context == context)
			ns += views->list[i].sample->weight_ns;
	}
	return ns > views->weight_ns / 2;
}

static bool has_picked_runner(const struct views *views)
{
	for (size_t i = 0; i < views->count; i++) {
		if (picked(&views->list[i]))
			return is_runner(picked(&views->list[i]));
	}
	return false;
}

static void show(struct blame *blame, const struct view *view)
{
	blame->function = picked(view);
	blame->sample = view->sample;
	blame->depth = view->depth;
	blame->first = blame->function ? view->pick : 0;
	memcpy(blame->frames, view->functions, view->depth * sizeof(void *));
}

/* Of the looks that have picked the function, one that is where most of their time went. */
static void show_typical(struct blame *blame, struct views *views)
{
	size_t picks[MAX_LOOKS] = {};

	for (size_t i = 0; i < views->count; i++) {
		picks[i] = views->list[i].pick;
		if (picks[i] != NOWHERE)
			views->list[i].pick = 0;
	}
	vote(views);
	for (size_t i = 0; i < views->count; i++) {
		if (picked(&views->list[i])) {
			views->list[i].pick = picks[i];
			show(blame, &views->list[i]);
			return;
		}
	}
	if (views->count)
		show(blame, views->list);
}

/*
 * The primitive's caller, by the call instruction. If that went to another function, it is one
 * that has jumped to the primitive.
 */
static void blame_unmasker(struct blame *blame, const struct section *section, struct view *end,
			   struct names *names, struct profile *profile)
{
	const struct function *called;
	uint64_t callee = 0;
	size_t frame = 0;

	show(blame, end);
	while (frame < end->own && is_primitive(end->functions[frame]))
		frame++;
	if (frame == end->own || is_one_of(end->functions[frame], BYSTANDERS) ||
	    (!section->nr_looks && section->flags & NMIWATCH_SECTION_CROWDED))
		return;
	for (size_t i = 1; i < MIN(end->sample->nr_kernel, NMIWATCH_NR_CALLEES); i++) {
		if (nmiwatch_frame_address(end->sample->frames[i]) == end->addresses[frame])
			callee = section->callees[i];
	}
	if (frame) {
		called = callee ? function_at(callee, names, profile) : NULL;
		/* The call went through a pointer, which no primitive is called by. */
		if (!called || nw_is_frameless(core_name(called)))
			return;
		/* What is not a function's start is a module's way to the kernel. */
		if (!is_primitive(called) && called != function_at(callee - 1, names, profile) &&
		    *called->name != '[')
			end->functions[--frame] = called;
	}
	end->pick = frame;
	show(blame, end);
}

static void blame_irqs_off(struct blame *blame, const struct section *section, struct views *views,
			   struct names *names, struct profile *profile)
{
	struct view end;

	if (is_mostly(views, NMIWATCH_CONTEXT_HARDIRQ)) {
		if (!pick_callback(views))
			pick_entry(views);
	} else if (!section->unmask) {
		pick_common(views, 100);
	} else if (views->count && views->list->sample->tid != section->unmask->tid) {
		pick_scheduler(views);
	} else {
		name(&end, section->unmask, names, profile);
		if (!pick_masker(views, &end)) {
			blame_unmasker(blame, section, &end, names, profile);
			return;
		}
		if (has_picked_runner(views))
			pick_callback(views);
	}
	show_typical(blame, views);
}

static bool may_halt(const struct views *views)
{
	for (size_t i = 0; i < views->count; i++) {
		for (size_t frame = 0; frame < views->list[i].own; frame++) {
			if (is_one_of(views->list[i].functions[frame], HALTS))
				return true;
		}
	}
	return false;
}

void blame_section(struct blame *blame, const struct section *section, struct names *names,
		   struct profile *profile)
{
	struct views views = { .count = section->nr_looks };

	/* The last look is often on the way out. */
	if (section->kind == NMIWATCH_SECTION_NOSCHED && views.count > 2)
		views.count--;
	views.list = xreallocarray(NULL, views.count + 1, sizeof(*views.list));
	for (size_t i = 0; i < views.count; i++) {
		name(&views.list[i], section->looks[i], names, profile);
		views.weight_ns += section->looks[i]->weight_ns;
	}
	*blame = (struct blame) { .may_halt = may_halt(&views) };
	if (section->kind == NMIWATCH_SECTION_IRQS_OFF) {
		blame_irqs_off(blame, section, &views, names, profile);
	} else {
		if (!is_mostly(&views, NMIWATCH_CONTEXT_SOFTIRQ) || !pick_callback(&views))
			pick_common(&views, NOSCHED_PERCENT);
		show_typical(blame, &views);
	}
	/* Such as [unknown]. */
	if (blame->function && *blame->function->name == '[') {
		blame->function = NULL;
		blame->first = 0;
	}
	free(views.list);
}
