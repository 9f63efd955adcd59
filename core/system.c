// SPDX-License-Identifier: GPL-2.0
/* Times at which the whole machine may stand still, as the kernel's notifiers tell them. */
#include <linux/panic_notifier.h>
#include <linux/suspend.h>

#include "kick.h"
#include "system.h"

bool nw_suspending __read_mostly;
bool nw_panicking __read_mostly;

static int on_power_event(struct notifier_block *block, unsigned long event, void *unused)
{
	bool begins = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
		      event == PM_RESTORE_PREPARE;

	WRITE_ONCE(nw_suspending, begins);
	/* Its heartbeat stops the dead-man timer, and starts it again. */
	nw_kick(0);
	return NOTIFY_DONE;
}

static int on_panic(struct notifier_block *block, unsigned long event, void *unused)
{
	WRITE_ONCE(nw_panicking, true);
	return NOTIFY_DONE;
}

static struct notifier_block power_notifier = { .notifier_call = on_power_event };
static struct notifier_block panic_notifier = { .notifier_call = on_panic, .priority = INT_MAX };

void nw_system_setup(void)
{
	register_pm_notifier(&power_notifier);
	atomic_notifier_chain_register(&panic_notifier_list, &panic_notifier);
}

void nw_system_shutdown(void)
{
	atomic_notifier_chain_unregister(&panic_notifier_list, &panic_notifier);
	unregister_pm_notifier(&power_notifier);
}
