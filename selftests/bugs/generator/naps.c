// SPDX-License-Identifier: GPL-2.0
/* The code of culprits and bystanders that sleep: polls, waits with no owner, and leaks. */
#include "dice.h"
#include "naps.h"
#include "sleeps.h"
#include "text.h"

#define READY	"READ_ONCE(dev->ready$N)"
#define POLL	"readl_poll_timeout(dev->regs$N + STAGE_STATUS, i, !(i & STAGE_BUSY), "

struct form {
	const char *name, *code;
};

/* Each is a condition that is true if it timed out. It is given that time in milliseconds. */
static const struct form timed_waits[] = {
	{ "completion-timeout",
	  "!wait_for_completion_timeout(&dev->reply$N, msecs_to_jiffies(%d))" },
	{ "event-timeout", "!wait_event_timeout(dev->wait$N, " READY ", msecs_to_jiffies(%d))" },
	{ "poll-timeout", POLL "1000, %d * USEC_PER_MSEC)" },
};

/* The bodies of helpers that give up after that time. */
static const struct form sleepers[] = {
	{ "helper-poll", "\treturn " POLL "1000, %d * USEC_PER_MSEC);\n" },
	{ "helper-counter", "\tfor (i = 0; i < %d; i += 5) {\n\t\tif (!(" BUSY "))\n"
	  "\t\t\treturn 0;\n\t\tusleep_range(5000, 6000);\n\t}\n\treturn -ETIMEDOUT;\n" },
	{ "helper-completion",
	  "\tif (!wait_for_completion_timeout(&dev->reply$N, msecs_to_jiffies(%d)))\n"
	  "\t\treturn -ETIMEDOUT;\n\treturn 0;\n" },
	{ "helper-msleep", "\tmsleep(%d);\n\treturn " BUSY " ? -EBUSY : 0;\n" },
};

static const struct form ownerless_waits[] = {
	{ "completion", "wait_for_completion(&dev->reply$N)" },
	{ "event", "wait_event(dev->wait$N, " READY ")" },
	{ "completion-io", "wait_for_completion_io(&dev->reply$N)" },
	{ "completion-killable", "dev->errors += !!wait_for_completion_killable(&dev->reply$N)" },
	{ "event-killable", "dev->errors += !!wait_event_killable(dev->wait$N, " READY ")" },
	{ "completion-10min",
	  "dev->errors += !wait_for_completion_timeout(&dev->reply$N, 600 * HZ)" },
	{ "event-interruptible",
	  "dev->errors += !!wait_event_interruptible(dev->wait$N, " READY ")" },
};

static const struct form *ownerless_wait(const struct part *part)
{
	/* The last is not hung itself, so it must hold others up. kthread_stop() would end it. */
	int choices = COUNT(ownerless_waits) - (part->held == WAY_NONE || part->held == WAY_THREAD);

	return &ownerless_waits[part->style % 3 ? part->style / 3 % choices : part->style / 3 % 2];
}

static int timeout_ms(const struct part *part)
{
	static const int lengths[] = { 5, 20, 100, 200 };

	return lengths[part->style / 12 % COUNT(lengths)];
}

static bool is_nap(const struct part *part)
{
	return part->deed > BURSTS;
}

void put_nap_fields(const struct part *part)
{
	if (is_nap(part))
		put("\tstruct completion reply$N;\n\twait_queue_head_t wait$N;\n");
}

void put_nap_init(const struct part *part)
{
	if (is_nap(part))
		put("\tinit_completion(&dev->reply$N);\n\tinit_waitqueue_head(&dev->wait$N);\n");
}

void put_nap_release(const struct part *part)
{
	if (is_nap(part))
		put("\tcomplete_all(&dev->reply$N);\n\twake_up_all(&dev->wait$N);\n");
}

void put_nap_callee(const struct part *part)
{
	if (part->deed != CALLS_SLEEPER && part->afterwards < MAIN_LOOP)
		return;
	put("static %s int $C(struct $P_dev *dev)\n{\n\tunsigned int i;\n\n",
	    part->callee.inlined ? "__always_inline" : "noinline");
	put("\twritel(dev->mode, dev->regs$N + STAGE_COMMAND);\n");
	if (part->deed == CALLS_SLEEPER)
		put(sleepers[part->style % COUNT(sleepers)].code, timeout_ms(part));
	else if (part->afterwards == OTHER_WAIT)
		put("\t%s;\n\treturn dev->errors > 1000;\n", ownerless_waits[part->style % 2].code);
	else
		put("\treturn " BUSY ";\n");
	put("}\n\n");
}

void put_afterwards(const struct part *part)
{
	static const char * const rests[] = {
		"msleep_interruptible(100)", "schedule_timeout_interruptible(HZ / 20)",
		"msleep(50)", "wait_event_interruptible_timeout(dev->wait$N, " READY ", HZ)",
	};

	if (part->afterwards == IDLES)
		put("\twait_event_%s(dev->wait$N, " READY ");\n",
		    part->style % 3 ? "interruptible" : "idle");
	else if (part->afterwards == MAIN_LOOP)
		put("\twhile (!" READY ") {\n\t\tdev->bytes += $C(dev);\n\t\t%s;\n\t}\n",
		    rests[part->style % COUNT(rests)]);
	else if (part->afterwards == OTHER_WAIT)
		put("\tdev->errors += $C(dev);\n");
}

void put_nap(const struct part *part)
{
	switch (part->deed) {
	case POLLS_BY_MACRO:
		/* A timeout of 0 is none. */
		put("\tdev->errors += !!" POLL "%d, 0);\n", part->style % 2 ? 1000 : 20000);
		break;
	case RETRIES_WAIT:
		put("\twhile (");
		put(timed_waits[part->style % COUNT(timed_waits)].code, timeout_ms(part));
		put(")\n\t\twritel(arg, dev->regs$N + STAGE_COMMAND);\n");
		break;
	case CALLS_SLEEPER:
		put("\twhile ($C(dev))\n\t\t%s;\n", part->style / 4 % 3 ? "dev->errors++" : "");
		break;
	case BLOCKS:
		put("\twritel(arg, dev->regs$N + STAGE_COMMAND);\n\t%s;\n",
		    ownerless_wait(part)->code);
		break;
	case FORGETS:
		put("\tif (dev->nr_queues < 8)\n\t\tgoto out;\n\tdev->bytes += arg;\n");
		break;
	case TAKES_TURNS:
		put("\twhile (!" READY ") {\n");
		put_sleeping_take(part);
		put("\tif (!" READY ")\n\t\tmsleep(%d);\n", part->others > 2 ? 80 : 10);
		put_sleeping_drop(part);
		put("\tusleep_range(2000, 3000);\n\t}\n");
		break;
	default:
		put("\tmsleep(%d);\n\tif (!" READY ")\n", timeout_ms(part) / 2);
		if (part->queue == SYSTEM_QUEUE)
			put("\t\tschedule_work(&dev->job$N);\n");
		else
			put("\t\tqueue_work(dev->queue$N, &dev->job$N);\n");
	}
}

const char *nap_name(const struct part *part)
{
	static const char * const leaks[] = {
		[RETURNS] = "leak-returns", [IDLES] = "leak-idles", [MAIN_LOOP] = "leak-main-loop",
		[OTHER_WAIT] = "leak-waits",
	};

	switch (part->deed) {
	case POLLS_BY_MACRO:
		return "poll-no-timeout";
	case RETRIES_WAIT:
		return timed_waits[part->style % COUNT(timed_waits)].name;
	case CALLS_SLEEPER:
		return sleepers[part->style % COUNT(sleepers)].name;
	case BLOCKS:
		return ownerless_wait(part)->name;
	case FORGETS:
		return leaks[part->afterwards];
	default:
		return part->deed == TAKES_TURNS ? "turns" : "requeues";
	}
}
