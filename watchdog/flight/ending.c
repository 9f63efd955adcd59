// SPDX-License-Identifier: GPL-2.0
/*
 * Records a shutdown, a suspend and a panic, and the kernel's last messages at an oops or a panic.
 * With kdump loaded, a panic that is not ours goes there before it tells anybody.
 */
#include <linux/kmsg_dump.h>
#include <linux/panic_notifier.h>
#include <linux/reboot.h>
#include <linux/string.h>
#include <linux/suspend.h>

#include "bank.h"
#include "clock.h"
#include "ending.h"

/* Bits that nobody waits for. A panic writes in any case: the holder may have been stopped. */
enum { HAS_PANICKED, COPIES_LOG };
static unsigned long bits;

static void (*on_resume)(void);

void nw_record_phase(enum nw_flight_phase phase, const char *reason)
{
	struct nw_flight_bank *bank = nw_bank();
	struct nw_flight_ending ending = {
		.time_ns = nw_now(), .epoch_ns = nw_epoch_ns(), .phase = phase,
	};

	if (phase == NW_PHASE_PANIC ? test_and_set_bit(HAS_PANICKED, &bits) :
				      test_bit(HAS_PANICKED, &bits))
		return;
	strscpy(ending.reason, reason ?: "", sizeof(ending.reason));
	bank->ending = ending;
	nw_seal(bank, &bank->ending, sizeof(ending));
}

static void copy_log(void)
{
	struct nw_flight_bank *bank = nw_bank();
	struct nw_flight_log *log = &bank->log;
	struct kmsg_dump_iter iter;
	size_t len = 0;

	kmsg_dump_rewind(&iter);
	kmsg_dump_get_buffer(&iter, true, log->text, sizeof(log->text) - 1, &len);
	nw_seal_text(bank, &log->head, sizeof(log->text), len, nw_now());
}

static void on_dump(struct kmsg_dumper *dumper, nw_dump_detail_t detail)
{
	enum kmsg_dump_reason reason = nw_dump_reason(detail);

	if (reason == KMSG_DUMP_SHUTDOWN) {
		nw_record_phase(NW_PHASE_STOPPED, NULL);
	} else if (reason == KMSG_DUMP_EMERG) {
		nw_record_phase(NW_PHASE_EMERGENCY, NULL);
	} else if (!test_and_set_bit_lock(COPIES_LOG, &bits) || reason == KMSG_DUMP_PANIC) {
		copy_log();
		clear_bit_unlock(COPIES_LOG, &bits);
	}
}

static int on_panic(struct notifier_block *block, unsigned long event, void *reason)
{
	nw_record_phase(NW_PHASE_PANIC, reason);
	return NOTIFY_DONE;
}

static int on_reboot(struct notifier_block *block, unsigned long event, void *unused)
{
	nw_record_phase(NW_PHASE_STOPPING, NULL);
	return NOTIFY_DONE;
}

static int on_power_event(struct notifier_block *block, unsigned long event, void *unused)
{
	if (event == PM_POST_HIBERNATION)
		on_resume();
	else if (event == PM_POST_SUSPEND || event == PM_POST_RESTORE)
		nw_record_phase(NW_PHASE_RUNNING, NULL);
	else if (event == PM_RESTORE_PREPARE)
		nw_record_phase(NW_PHASE_RESUMING, NULL);
	else
		nw_record_phase(NW_PHASE_SUSPENDING, NULL);
	return NOTIFY_DONE;
}

static struct kmsg_dumper dumper = { .dump = on_dump, .max_reason = KMSG_DUMP_SHUTDOWN };
static struct notifier_block panic_notifier = { .notifier_call = on_panic, .priority = INT_MAX };
static struct notifier_block reboot_notifier = { .notifier_call = on_reboot, .priority = INT_MAX };
static struct notifier_block power_notifier = { .notifier_call = on_power_event };

void nw_ending_setup(void (*resume)(void))
{
	on_resume = resume;
	kmsg_dump_register(&dumper);
	atomic_notifier_chain_register(&panic_notifier_list, &panic_notifier);
	register_reboot_notifier(&reboot_notifier);
	register_pm_notifier(&power_notifier);
}

void nw_ending_shutdown(void)
{
	unregister_pm_notifier(&power_notifier);
	unregister_reboot_notifier(&reboot_notifier);
	atomic_notifier_chain_unregister(&panic_notifier_list, &panic_notifier);
	kmsg_dump_unregister(&dumper);
	nw_record_phase(NW_PHASE_UNLOADED, NULL);
}
