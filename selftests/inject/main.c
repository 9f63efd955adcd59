// SPDX-License-Identifier: GPL-2.0
/*
 * Bugs on demand, for the tests. Never install this module.
 *
 *   echo 'NAME MS [ARG]' >/sys/kernel/debug/nmiwatch_inject
 *
 * runs one in the writer's context for MS milliseconds, or if MS is 0 until
 * "release" is written, which ends all of them, but for 5 minutes at most. Only
 * "release" ends a deadlock, and a few say that nothing does. A read gives the number
 * of bugs that have got into place.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include "callbacks.h"
#include "console.h"
#include "endless.h"
#include "evidence.h"
#include "excused.h"
#include "hardware.h"
#include "holders.h"
#include "idle.h"
#include "locks.h"
#include "many.h"
#include "masked.h"
#include "mutexes.h"
#include "nap.h"
#include "paravirt.h"
#include "probe.h"
#include "sections.h"
#include "shapes.h"
#include "storm.h"
#include "threads.h"
#include "unyielding.h"
#include "work.h"
#include "writes.h"

/* Beside stuck CPUs, a debug kernel on a busy host can take a minute for one command. */
#define LONGEST_MS 300000

/* Waiting for other people's work is frowned upon, but it is just what we want. */
#define __warn_flushing_systemwide_wq() do {} while (0)

static unsigned int fail_nth;
module_param(fail_nth, uint, 0200);
MODULE_PARM_DESC(fail_nth, "Fail this allocation of the next module's start");

static bool idle_driver;
module_param(idle_driver, bool, 0400);
MODULE_PARM_DESC(idle_driver, "Give s2idle a way to freeze the tick");

static atomic_t running;
static const struct bug *const lists[] = {
	callback_bugs, console_bugs, endless_bugs, evidence_bugs, excused_bugs, hardware_bugs,
	holder_bugs, lock_bugs, many_bugs, masked_bugs, mutex_bugs, paravirt_bugs, probe_bugs,
	section_bugs, shape_bugs, storm_bugs, thread_bugs, unyielding_bugs, work_bugs, write_bugs
};

static struct dentry *control;

static const struct bug *bug_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		for (const struct bug *bug = lists[i]; bug->name; bug++) {
			if (!strcmp(bug->name, name))
				return bug;
		}
	}
	return NULL;
}

/*
 * Freeing a module's init text, or enough vmalloc space, flushes every CPU's TLB.
 * Done late, that would hang the CPU that the test runs on behind the stuck one.
 */
static void finish_deferred_work(void)
{
	flush_scheduled_work();
	vm_unmap_aliases();
}

static ssize_t inject_write(struct file *file, const char __user *from, size_t len, loff_t *pos)
{
	struct fault fault = { .releases = atomic_read(&inject_releases) };
	char text[64] = "", name[32];
	const struct bug *bug;
	unsigned int ms;

	if (len >= sizeof(text))
		return -EINVAL;
	if (copy_from_user(text, from, len))
		return -EFAULT;
	if (sysfs_streq(text, "release")) {
		inject_release();
		inject_rescue();
		inject_hear_again();
		inject_adopt_leak();
		inject_end_naps();
		return len;
	}
	if (sscanf(text, "%31s %u %u", name, &ms, &fault.arg) < 2)
		return -EINVAL;
	bug = bug_named(name);
	if (!bug)
		return -ENOENT;

	if (atomic_inc_return(&running) == 1)
		finish_deferred_work();
	pr_info("%s starts on cpu %d\n", name, raw_smp_processor_id());
	fault.end_ns = ktime_get_mono_fast_ns() + (u64)(ms ?: LONGEST_MS) * NSEC_PER_MSEC;
	bug->run(&fault);
	atomic_dec(&running);
	return len;
}

static ssize_t inject_read(struct file *file, char __user *to, size_t len, loff_t *pos)
{
	char text[16];

	return simple_read_from_buffer(to, len, pos, text,
				       scnprintf(text, sizeof(text), "%d\n", inject_nr_begun()));
}

static const struct file_operations control_ops = {
	.owner = THIS_MODULE,
	.read = inject_read,
	.write = inject_write,
};

/* Tracing registers a module's events before this, and does not survive a failure there. */
static int on_module_event(struct notifier_block *block, unsigned long state, void *module)
{
#ifdef CONFIG_FAULT_INJECTION
	if (state == MODULE_STATE_COMING)
		current->fail_nth = xchg(&fail_nth, 0);
#endif
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = {
	.notifier_call = on_module_event,
	.priority = INT_MIN,
};

static int __init inject_init(void)
{
	int err;

	control = debugfs_create_file(KBUILD_MODNAME, 0600, NULL, NULL, &control_ops);
	if (IS_ERR(control))
		return PTR_ERR(control);
	err = idle_driver ? inject_idle_driver(true) : 0;
	if (err) {
		debugfs_remove(control);
		return err;
	}
	register_module_notifier(&module_notifier);
	inject_hide_locks();
	return 0;
}

static void __exit inject_exit(void)
{
	unregister_module_notifier(&module_notifier);
	if (idle_driver)
		inject_idle_driver(false);
	debugfs_remove(control);
	inject_forget_leak();
}

module_init(inject_init);
module_exit(inject_exit);

MODULE_DESCRIPTION("Locks up CPUs and hangs tasks, to test nmiwatch");
MODULE_LICENSE("GPL");
