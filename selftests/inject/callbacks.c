// SPDX-License-Identifier: GPL-2.0
/* A driver's callbacks that sleep: in the kernel's threads, and under its locks. */
#include <linux/cpuhotplug.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/notifier.h>

#include "callbacks.h"
#include "nap.h"

static BLOCKING_NOTIFIER_HEAD(inject_chain);
static DEFINE_MUTEX(inject_callback_mutex);
static DECLARE_COMPLETION(notified);
static const struct fault *hotplug_fault;

static noinline irqreturn_t inject_irq_thread(int irq, void *fault)
{
	inject_begun();
	sleep_until_over(fault);
	return IRQ_HANDLED;
}

static noinline void inject_sync_irq(const struct fault *fault)
{
	int irq = irq_alloc_desc(NUMA_NO_NODE);
	void *cookie = (void *)fault;

	if (irq < 0)
		return;
	irq_set_chip_and_handler(irq, &dummy_irq_chip, handle_simple_irq);
	irq_clear_status_flags(irq, IRQ_NOREQUEST);
	if (!request_threaded_irq(irq, NULL, inject_irq_thread, IRQF_ONESHOT, "inject", cookie)) {
		irq_wake_thread(irq, cookie);
		synchronize_irq(irq);
		free_irq(irq, cookie);
	}
	irq_free_desc(irq);
}

static noinline int inject_cpu_online(unsigned int cpu)
{
	if (!cpu) {
		inject_begun();
		poll_until_over(hotplug_fault);
	}
	return 0;
}

static noinline void inject_sync_hotplug(const struct fault *fault)
{
	int state;

	hotplug_fault = fault;
	state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "inject:online", inject_cpu_online, NULL);
	if (state >= 0)
		cpuhp_remove_state_nocalls(state);
}

static noinline int inject_notified(struct notifier_block *block, unsigned long event, void *fault)
{
	struct nap nap;

	inject_begun();
	complete(&notified);
	if (nap_begin(&nap, fault, current) && !mutex_lock_killable(&inject_callback_mutex))
		mutex_unlock(&inject_callback_mutex);
	nap_end(&nap);
	return NOTIFY_DONE;
}

/* With "notify", which comes second, a deadlock. The release kills that task. */
static noinline void inject_subscribe(const struct fault *fault)
{
	struct notifier_block block = { .notifier_call = inject_notified };

	lockdep_off();
	reinit_completion(&notified);
	blocking_notifier_chain_register(&inject_chain, &block);
	mutex_lock(&inject_callback_mutex);
	inject_begun();
	while (!try_wait_for_completion(&notified) && !fault_is_over(fault))
		schedule_timeout_idle(1);
	blocking_notifier_chain_unregister(&inject_chain, &block);
	mutex_unlock(&inject_callback_mutex);
	lockdep_on();
}

static void inject_notify(const struct fault *fault)
{
	lockdep_off();
	blocking_notifier_call_chain(&inject_chain, 0, (void *)fault);
	lockdep_on();
}

const struct bug callback_bugs[] = {
	{ "sync_irq", inject_sync_irq },
	{ "sync_hotplug", inject_sync_hotplug },
	{ "subscribe", inject_subscribe },
	{ "notify", inject_notify },
	{}
};
