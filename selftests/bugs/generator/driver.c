// SPDX-License-Identifier: GPL-2.0
/* Puts a bug's source together: its object, each part's functions, its set-up and its release. */
#include "deeds.h"
#include "driver.h"
#include "naps.h"
#include "sleeps.h"
#include "text.h"
#include "waits.h"

static const struct {
	const char *word, *job, *result, *parameters, *end;
} contexts[NR_CONTEXTS] = {
	[IN_TASK] = { "task", NULL, "int", "void *data", "\treturn 0;\n" },
	[IN_WORK] = { "work", "work_struct", "void", "struct work_struct *job", "" },
	[IN_TIMER] = { "timer", "timer_list", "void", "struct timer_list *job", "" },
	[IN_TASKLET] = { "tasklet", "tasklet_struct", "void", "struct tasklet_struct *job", "" },
	[IN_HRTIMER] = { "hrtimer", "hrtimer", "enum hrtimer_restart", "struct hrtimer *job",
			 "\treturn HRTIMER_NORESTART;\n" },
	[IN_IRQ] = { "irq", NULL, "irqreturn_t", "int irq, void *data", "\treturn IRQ_HANDLED;\n" },
	[IN_SYSCALL] = { "syscall", NULL, "int", "void *data", "\treturn 0;\n" },
};

static FILE *file;

static const struct part *turn_to(const struct bug *bug, int number)
{
	put_about(file, bug, &bug->parts[number]);
	return &bug->parts[number];
}

static void put_locks(const struct bug *bug, const char *before)
{
	for (int i = 0; i < bug->nr_parts; i++) {
		const struct part *part = turn_to(bug, i);

		if (has_lock(part))
			put("%s%s %slock$N;\n", before, lock_type(part),
			    bug->home == STATIC_LOCK ? "$P_" : "");
	}
}

static void put_object(const struct bug *bug)
{
	put("struct $P_dev {\n\tu64 config[%d];\n", bug->padding);
	if (bug->home != STATIC_LOCK)
		put_locks(bug, "\t");
	put("\tunsigned long events, bytes, errors;\n\tunsigned int mode, nr_queues, irq;\n"
	    "\tktime_t stamp;\n");
	for (int i = 0; i < bug->nr_parts; i++) {
		const struct part *part = turn_to(bug, i);

		if (contexts[part->context].job)
			put("\tstruct %s job$N;\n", contexts[part->context].job);
		if (part->held == WAY_POLL)
			put("\tint done$N;\n");
		if (bug->family != SPINNING)
			put_queue_fields(part);
		put_deed_fields(part);
	}
	put("};\n\n");
	if (bug->home == STATIC_LOCK)
		put_locks(bug, "static ");
	if (bug->home == STATIC_STRUCT)
		put("static struct $P_dev $P_main, $P_aux;\n");
	put("static struct $P_dev *$P_devs[2];\n\n");
}

/* None of it loops or calls. */
static void put_filler(unsigned int filler)
{
	switch (filler % 5) {
	case 0:
		put("\tdev->events++;\n");
		break;
	case 1:
		put("\tif (dev->mode & %#x)\n\t\tdev->errors++;\n", filler & 0xff0);
		break;
	case 2:
		put("\tdev->config[0] = dev->bytes * %u + arg;\n", filler % 97);
		break;
	case 3:
		put("\tdev->bytes += arg << %u;\n", filler % 7);
		break;
	}
}

static void put_head(const struct part *part, int level)
{
	const struct function *function = &part->calls[level];

	if (level) {
		put("static %s int %s(struct $P_dev *dev, unsigned int arg)\n{\n",
		    function->inlined ? "__always_inline" : "noinline", function->name);
	} else {
		put("static %s %s(%s)\n{\n", contexts[part->context].result, function->name,
		    contexts[part->context].parameters);
		put("\tstruct $P_dev *dev = %s;\n", contexts[part->context].job ?
		    "container_of(job, struct $P_dev, job$N)" : "data");
		put("\tunsigned int arg = dev->mode;\n");
	}
	if (level == part->depth && part->deed == WALKS_LIST)
		put("\tstruct stage_item *item;\n");
	put("\tunsigned long state, flags, inner;\n\tunsigned int i;\n\n");
}

static void put_function(const struct bug *bug, const struct part *part, int level)
{
	unsigned int filler = part->calls[level].filler;
	bool takes = level == part->taker && !takes_in_loop(part);
	const char *next = level < part->depth ? part->calls[level + 1].name : NULL;

	put_head(part, level);
	if (!level && bug->family != SPINNING)
		put("\tstage_enter($N);\n");
	put_filler(filler);
	/* One that only passes the call on may do so by a jump, and leave no frame. */
	if (level && next && level != part->taker && filler / 5 % 4 == 0 &&
	    part->deed != LOOPS_UNDER_LOOP) {
		put("\treturn %s(dev, arg + 1);\n}\n\n", next);
		return;
	}
	if (takes)
		put_take(part);
	if (level == part->taker && part->bystander && part->awaits != NOBODY)
		put_passing_read();
	if (level == part->taker)
		put("\tstage_arrive($N);\n");

	if (level == part->depth - 1 && part->deed == LOOPS_UNDER_LOOP)
		put("\tfor (i = 0; i < dev->nr_queues; i++)\n\t\tdev->errors += %s(dev, i);\n",
		    next);
	else if (next)
		put("\tif (%s(dev, arg + %u))\n\t\tdev->errors++;\n", next, filler % 3);
	else if (part->deed == WAITS)
		put_wait(bug, part);
	else
		put_deed(part);

	if (takes)
		put_drop(part);
	if (!next && (part->deed == LEAKS || part->deed == FORGETS))
		put("out:\n");
	if (!level && part->deed == FORGETS)
		put_afterwards(part);
	put("\tdev->events++;\n");
	put_filler(filler / 20);
	if (!level && bug->family != SPINNING)
		put("\tstage_leave($N);\n");
	put("%s}\n\n", level ? "\treturn dev->errors > 1000;\n" : contexts[part->context].end);
}

static void put_setup(const struct bug *bug)
{
	put("static void $P_setup(void)\n{\n\tstruct $P_dev *dev;\n\n");
	for (int i = 0; i < 2; i++) {
		if (i && bug->shared)
			put("\t$P_devs[1] = dev;\n");
		else if (bug->home == STATIC_STRUCT)
			put("\tdev = $P_devs[%d] = memset(&$P_%s, 0, sizeof(*dev));\n", i,
			    i ? "aux" : "main");
		else
			put("\tdev = $P_devs[%d] = stage_alloc(sizeof(*dev));\n", i);
		put("\tdev->mode = 3;\n\tdev->nr_queues = 4;\n");
	}
	for (int i = 0; i < bug->nr_parts; i++) {
		const struct part *part = turn_to(bug, i);

		put("\n\tdev = $P_devs[%d];\n", part->bystander);
		if (has_lock(part))
			put_lock_init(part);
		/* lockdep would report the deadlock, and turn itself off. */
		if (is_sleeping_lock(part->held) && (bug->shape == CYCLE || bug->shape == TWICE))
			put("\tlockdep_set_novalidate_class(&$L);\n");
		put_deed_init(part);
		if (bug->family != SPINNING && part->context == IN_WORK) {
			put_queue_init(bug, part);
			continue;
		}
		put("\t%sstage_%s($N, %s, %s);\n", part->context == IN_IRQ ? "dev->irq = " : "",
		    contexts[part->context].word, part->calls[0].name,
		    contexts[part->context].job ? "&dev->job$N" : "dev");
	}
	put("}\n\n");
}

static void put_release(const struct bug *bug, bool bystander)
{
	put("static void $P_%s(void)\n{\n\tstruct $P_dev *dev = $P_devs[%d];\n\n",
	    bystander ? "dismiss" : "release", bystander);
	for (int i = 0; i < bug->nr_parts; i++) {
		const struct part *part = turn_to(bug, i);

		if (part->bystander != bystander)
			continue;
		put_deed_release(part);
		/* Its holder would never get to the unlock. */
		if (!i && bug->family == SPINNING &&
		    (part->deed == WAITS || part->deed == LEAKS || part->deed == WORKS))
			put("\tarch_spin_unlock(&$L%s.raw_lock);\n", part->raw ? "" : ".rlock");
	}
	put("}\n\n");
}

static void put_sleeping_script(const struct bug *bug, const struct part *part)
{
	if (part->others)
		put(", .others = %d", part->others);
	if (!spins(bug, part))
		put(", .settles = STAGE_%s", may_spin(bug, part) ? "MAY_SPIN" : "SLEEPS");
	if (part->killed)
		put(", .killed = true");
	if (part->deed == FORGETS)
		put(", .mend = $P_mend");
}

static void put_script(const struct bug *bug)
{
	put("static const struct stage_bug $P_bug = {\n\t.seed = %u,\n\t.gap_ms = %d,\n", bug->seed,
	    bug->gap_ms);
	put("\t.setup = $P_setup,\n\t.release = $P_release,\n\t.dismiss = $P_dismiss,\n");
	if (bug->family != SPINNING)
		put("\t.sleeping = true,\n");
	put("\t.nr_parts = %d,\n\t.parts = {\n", bug->nr_parts);
	for (const struct part *part = bug->parts; part < bug->parts + bug->nr_parts; part++) {
		put("\t\t{ .cpu = %d, .start = %d, .go = %d%s", part->cpu, part->start, part->go,
		    part->bystander ? ", .bystander = true" : "");
		if (bug->family != SPINNING)
			put_sleeping_script(bug, part);
		put(" },\n");
	}
	put("\t},\n};\n");
}

void write_driver(FILE *to, const struct bug *bug)
{
	file = to;
	turn_to(bug, 0);
	put_object(bug);
	for (int i = 0; i < bug->nr_parts; i++) {
		const struct part *part = turn_to(bug, i);

		put("/* Part $N, on cpu %d%s. */\n\n", part->cpu, part->bystander ? ": innocent" : "");
		put_deed_callee(part);
		put_wait_callee(bug, part);
		put_wrappers(part);
		put_sequel(part);
		for (int level = part->depth; level >= 0; level--)
			put_function(bug, part, level);
		if (part->deed == FORGETS)
			put_mend(part);
	}
	put_setup(bug);
	put_release(bug, false);
	put_release(bug, true);
	put_script(bug);
}
