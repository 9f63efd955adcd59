// SPDX-License-Identifier: GPL-2.0
/* The watchdog's own counts as a PMU: perf stat -a -e nmiwatch/stalls/ */
#include <linux/module.h>
#include <linux/perf_event.h>

#include "pmu.h"
#include "stats.h"

enum { STALLS, STALL_NS, LOCKUPS, NR_EVENTS };

static u64 total_of(const struct perf_event *event)
{
	const struct nw_stats *stats = nw_stats(event->cpu);

	switch (event->attr.config) {
	case STALLS:
		return READ_ONCE(stats->stalls);
	case STALL_NS:
		return READ_ONCE(stats->stalled_ns);
	default:
		return READ_ONCE(stats->lockups);
	}
}

static int pmu_event_init(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (event->attr.config >= NR_EVENTS || event->cpu < 0 || is_sampling_event(event))
		return -EINVAL;
	/* Any CPU of its package can read it, which saves waiting for a stuck one. */
	event->event_caps |= PERF_EV_CAP_READ_ACTIVE_PKG;
	return 0;
}

static void pmu_read(struct perf_event *event)
{
	u64 total = total_of(event);

	if (!event->hw.state)
		local64_add(total - local64_xchg(&event->hw.prev_count, total), &event->count);
}

static void pmu_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, total_of(event));
	event->hw.state = 0;
}

static void pmu_stop(struct perf_event *event, int flags)
{
	pmu_read(event);
	event->hw.state = PERF_HES_STOPPED;
}

static int pmu_add(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED;
	if (flags & PERF_EF_START)
		pmu_start(event, flags);
	return 0;
}

PMU_FORMAT_ATTR(event, "config:0-7");
PMU_EVENT_ATTR_STRING(stalls, stalls_attr, "event=0");
PMU_EVENT_ATTR_STRING(stall_ns, stall_ns_attr, "event=1");
PMU_EVENT_ATTR_STRING(lockups, lockups_attr, "event=2");

static struct attribute *format_attrs[] = { &format_attr_event.attr, NULL };
static struct attribute *event_attrs[] = {
	&stalls_attr.attr.attr, &stall_ns_attr.attr.attr, &lockups_attr.attr.attr, NULL
};

static const struct attribute_group format_group = { .name = "format", .attrs = format_attrs };
static const struct attribute_group event_group = { .name = "events", .attrs = event_attrs };
static const struct attribute_group *groups[] = { &format_group, &event_group, NULL };

static struct pmu pmu = {
	.module = THIS_MODULE,
	.attr_groups = groups,
	.capabilities = PERF_PMU_CAP_NO_INTERRUPT,
	.task_ctx_nr = perf_invalid_context,
	.event_init = pmu_event_init,
	.add = pmu_add,
	.del = pmu_stop,
	.start = pmu_start,
	.stop = pmu_stop,
	.read = pmu_read,
};

static bool registered;

void nw_pmu_setup(void)
{
	int err = perf_pmu_register(&pmu, "nmiwatch", -1);

	if (err)
		pr_warn("perf will not have our events: %pe\n", ERR_PTR(err));
	registered = !err;
}

void nw_pmu_shutdown(void)
{
	if (registered)
		perf_pmu_unregister(&pmu);
}
