// SPDX-License-Identifier: GPL-2.0
/* The watchdog's knobs. Pulses read them without a lock, one word at a time. */
#include <linux/module.h>
#include <linux/tick.h>

#include "compat/touch.h"
#include "cycles.h"
#include "knob.h"
#include "knobs.h"
#include "log.h"
#include "test_stall.h"

#define MIN_THRESH_MS	20
#define MIN_STALL_MS	4
#define MAX_THRESH_MS	60000
#define MAX_PANIC_MS	3600000

#define SELFTEST_THRESH_MS	10000U
#define SELFTEST_PERIOD_NS	(2 * NSEC_PER_MSEC)

static unsigned int watchdog_on __read_mostly = 1;
static unsigned int thresh_ms __read_mostly = 10000;
static unsigned int stall_ms __read_mostly = 200;
static unsigned int panic_on __read_mostly;
static unsigned int panic_ms __read_mostly;
static struct cpumask watched __read_mostly;
static bool watched_was_given;
unsigned int nw_all_cpu_backtrace;
unsigned int nw_shadow __read_mostly;
unsigned int nw_sys_info;

static bool may_panic(void)
{
	return READ_ONCE(panic_on) && !READ_ONCE(nw_shadow);
}

u32 nw_thresh_ms(void)
{
	return READ_ONCE(watchdog_on) ? READ_ONCE(thresh_ms) : 0;
}

struct nw_limits nw_limits(unsigned int cpu)
{
	u32 ms = cpumask_test_cpu(cpu, &watched) ? nw_thresh_ms() : 0;
	bool selftest = ms && READ_ONCE(nw_test_stall.running_on) == cpu;
	struct nw_limits limits;

	/* A selftest's stall must be seen, and must not be a lockup. */
	if (selftest)
		ms = max(ms, SELFTEST_THRESH_MS);
	limits = nw_make_limits(ms, READ_ONCE(stall_ms), may_panic(), READ_ONCE(panic_ms));
	if (selftest)
		limits.period_ns = min_t(u64, limits.period_ns, SELFTEST_PERIOD_NS);
	return limits;
}

u64 nw_stall_thresh_ns(void)
{
	return (u64)READ_ONCE(stall_ms) * NSEC_PER_MSEC;
}

const char *nw_why_unwatched(unsigned int cpu)
{
	if (!READ_ONCE(watchdog_on))
		return "nmi_watchdog is 0. Set it to 1.";
	if (!READ_ONCE(thresh_ms))
		return "watchdog_thresh is 0. Give it a threshold.";
	if (cpumask_test_cpu(cpu, &watched))
		return NULL;
	if (tick_nohz_full_cpu(cpu))
		return "nohz_full CPUs are left alone. Add it to watchdog_cpumask to watch it.";
	return "it is not in watchdog_cpumask. Add it there.";
}

static void warn_of_low_panic_threshold(void)
{
	if (may_panic() && thresh_ms && max(thresh_ms, panic_ms) < MSEC_PER_SEC)
		nw_log_ratelimited(KERN_WARNING,
				   "hardlockup_panic is set, and %u ms is short enough for a slow console or firmware to panic this machine. Raise panic_thresh_ms.",
				   max(thresh_ms, panic_ms));
}

static void warn_of_panic(void)
{
	if (may_panic() && !nw_sees_touches())
		nw_log_ratelimited(KERN_WARNING,
				   "hardlockup_panic is set, and calls of touch_nmi_watchdog() cannot be seen: code that relies on them can panic this machine.");
	warn_of_low_panic_threshold();
}

/* For the knobs that can be set to do harm. */
static int checked(int err, void (*warn)(void))
{
	if (!err && !nw_knobs_loading())
		warn();
	return err;
}

/* nmi_watchdog= as the kernel takes it. Nothing is stored unless every word is good. */
static int set_from_words(const char *text)
{
	unsigned int on = watchdog_on, panic = panic_on;
	char copy[64], *rest = copy, *word;
	bool raw = false;
	u64 config;

	if (strscpy(copy, text, sizeof(copy)) < 0)
		return -EINVAL;
	while ((word = strsep(&rest, ","))) {
		if (!strcmp(word, "0") || !strcmp(word, "1"))
			on = *word == '1';
		else if (!strcmp(word, "panic") || !strcmp(word, "nopanic"))
			panic = *word == 'p';
		else if (*word == 'r' && !kstrtou64(word + 1, 16, &config))
			raw = true;
		else
			return -EINVAL;
	}
	watchdog_on = on;
	panic_on = panic;
	if (raw)
		nw_use_raw_event(config);
	return 0;
}

static int set_nmi_watchdog(const struct nw_knob *knob, const char *text)
{
	return nw_knobs_loading() ? set_from_words(text) : nw_knob_set_number(knob, text);
}

NW_KNOB(nmi_watchdog, "0 or 1; at load also panic, nopanic and rNNN, comma-separated",
	"Detect lockups", .set = set_nmi_watchdog, .value = &watchdog_on, .max = 1);

static int set_thresh(const struct nw_knob *knob, const char *text)
{
	unsigned int seconds;
	int err = nw_knob_parse_number(knob, text, &seconds);

	/* A tool that writes back every sysctl must not round a finer threshold up. */
	if (!err && seconds != DIV_ROUND_UP(thresh_ms, MSEC_PER_SEC))
		WRITE_ONCE(thresh_ms, seconds * MSEC_PER_SEC);
	return err;
}

static int get_thresh(const struct nw_knob *knob, char *buf)
{
	return scnprintf(buf, PAGE_SIZE, "%lu\n", DIV_ROUND_UP(thresh_ms, MSEC_PER_SEC));
}

NW_KNOB(watchdog_thresh, "0 to 60", "Seconds that make a stall a lockup",
	.set = set_thresh, .get = get_thresh, .max = MAX_THRESH_MS / MSEC_PER_SEC);

static int set_panic_time(const struct nw_knob *knob, const char *text)
{
	return checked(nw_knob_set_number(knob, text), warn_of_low_panic_threshold);
}

NW_KNOB(watchdog_thresh_ms, "0, or 20 to 60000", "The same in milliseconds",
	.set = set_panic_time, .value = &thresh_ms,
	.min = MIN_THRESH_MS, .max = MAX_THRESH_MS, .may_be_zero = true);

NW_KNOB(stall_thresh_ms, "0, or 4 to 60000", "Log stalls and storms this long",
	.value = &stall_ms, .min = MIN_STALL_MS, .max = MAX_THRESH_MS, .may_be_zero = true);

/* A CPU that is going offline is no longer active. */
static bool has_cpu_to_watch(void)
{
	return cpumask_intersects(&watched, cpu_active_mask);
}

void nw_warn_if_none_watched(void)
{
	if (!has_cpu_to_watch())
		nw_log_ratelimited(KERN_WARNING,
				   "no CPU is watched: watchdog_cpumask=%*pbl has none that is online. Add one.",
				   cpumask_pr_args(&watched));
}

static int set_cpumask(const struct nw_knob *knob, const char *text)
{
	/* Under the knobs' lock. Boot parameters are parsed before memory can be allocated. */
	static struct cpumask parsed;

	if (cpulist_parse(text, &parsed))
		return -EINVAL;
	cpumask_and(&watched, &parsed, cpu_possible_mask);
	watched_was_given = true;
	return checked(0, nw_warn_if_none_watched);
}

static int get_cpumask(const struct nw_knob *knob, char *buf)
{
	return scnprintf(buf, PAGE_SIZE, "%*pbl\n", cpumask_pr_args(&watched));
}

NW_KNOB(watchdog_cpumask, "a list of this machine's CPUs, such as 0,2-3", "CPUs to watch",
	.set = set_cpumask, .get = get_cpumask);

static int set_panic(const struct nw_knob *knob, const char *text)
{
	return checked(nw_knob_set_number(knob, text), warn_of_panic);
}

NW_KNOB(hardlockup_panic, "0 or 1", "Panic on a lockup",
	.set = set_panic, .value = &panic_on, .max = 1);

NW_KNOB(shadow, "0 or 1", "A trial run: never panic, and alert no lockup monitor",
	.set = set_panic, .value = &nw_shadow, .max = 1);

NW_KNOB(panic_thresh_ms, "0 to 3600000", "Panic only once a lockup is this long",
	.set = set_panic_time, .value = &panic_ms, .max = MAX_PANIC_MS);

NW_KNOB(hardlockup_all_cpu_backtrace, "0 or 1", "Report every CPU's stack",
	.value = &nw_all_cpu_backtrace, .max = 1);

static const char * const sys_info_names[NW_SYS_INFO_KINDS] = {
	[NW_SYS_INFO_TASKS] = "tasks",
	[NW_SYS_INFO_MEM] = "mem",
	[NW_SYS_INFO_TIMERS] = "timers",
	[NW_SYS_INFO_LOCKS] = "locks",
	[NW_SYS_INFO_FTRACE] = "ftrace",
	[NW_SYS_INFO_BLOCKED_TASKS] = "blocked_tasks",
};

static int set_sys_info(const struct nw_knob *knob, const char *text)
{
	char copy[64], *rest = copy, *word;
	unsigned int kinds = 0;

	if (strscpy(copy, text, sizeof(copy)) < 0)
		return -EINVAL;
	while ((word = strsep(&rest, ",\n"))) {
		int kind = match_string(sys_info_names, NW_SYS_INFO_KINDS, word);

		if (kind >= 0)
			kinds |= BIT(kind);
		else if (*word)
			return -EINVAL;
	}
	WRITE_ONCE(nw_sys_info, kinds);
	return 0;
}

static int get_sys_info(const struct nw_knob *knob, char *buf)
{
	int len = 0;

	for (int kind = 0; kind < NW_SYS_INFO_KINDS; kind++) {
		if (nw_sys_info & BIT(kind))
			len += scnprintf(buf + len, PAGE_SIZE - len, "%s%s", len ? "," : "",
					 sys_info_names[kind]);
	}
	return len + scnprintf(buf + len, PAGE_SIZE - len, "\n");
}

NW_KNOB(hardlockup_sys_info,
	"any of tasks, mem, timers, locks, ftrace and blocked_tasks, comma-separated",
	"What else to print at a lockup", .set = set_sys_info, .get = get_sys_info);

void nw_watchdog_knobs_setup(void)
{
	unsigned int cpu;

	/* As any other typo at load. Boot parameters are parsed too early to tell. */
	if (watched_was_given && !has_cpu_to_watch()) {
		pr_warn("ignoring watchdog_cpumask=%*pbl: it has no CPU that is online; using the default\n",
			cpumask_pr_args(&watched));
		cpumask_clear(&watched);
		watched_was_given = false;
	}
	for_each_possible_cpu(cpu) {
		if (!watched_was_given && !tick_nohz_full_cpu(cpu))
			cpumask_set_cpu(cpu, &watched);
	}
	nw_add_knob(&nmi_watchdog_knob);
	nw_add_knob(&watchdog_thresh_knob);
	nw_add_knob(&watchdog_thresh_ms_knob);
	nw_add_knob(&stall_thresh_ms_knob);
	nw_add_knob(&watchdog_cpumask_knob);
	nw_add_knob(&hardlockup_panic_knob);
	nw_add_knob(&panic_thresh_ms_knob);
	nw_add_knob(&shadow_knob);
	nw_add_knob(&hardlockup_all_cpu_backtrace_knob);
	nw_add_knob(&hardlockup_sys_info_knob);
	warn_of_panic();
}
