// SPDX-License-Identifier: GPL-2.0
/* Loops that let the scheduler run, and honest work that looks much like them. */
#include <linux/delay.h>
#include <linux/if_ether.h>
#include <linux/interrupt.h>
#include <linux/netdevice.h>
#include <linux/workqueue.h>

#include "compat.h"
#include "endless.h"

/* ARG is how many microseconds a callback or a section takes. */
struct job {
	const struct fault *fault;
	bool over;
	struct tasklet_struct tasklet;
	struct work_struct work;
	struct napi_struct napi;
};

static __always_inline void take_time(const struct fault *fault)
{
	u64 end_ns;

	if (!fault->arg)
		return;
	end_ns = ktime_get_mono_fast_ns() + (u64)fault->arg * NSEC_PER_USEC;
	while (ktime_get_mono_fast_ns() < end_ns)
		burn();
}

static __always_inline bool goes_on(const struct job *job)
{
	take_time(job->fault);
	return !READ_ONCE(job->over);
}

static void await_end(struct job *job, const struct fault *fault)
{
	while (!fault_is_over(fault))
		msleep(20);
	WRITE_ONCE(job->over, true);
}

/* Its last act is a jump, so it is on few of the stacks. */
static noinline void inject_tasklet_again(struct tasklet_struct *tasklet)
{
	if (goes_on(container_of(tasklet, struct job, tasklet)))
		tasklet_schedule(tasklet);
}

static void run_tasklet(const struct fault *fault)
{
	struct job job = { fault };

	tasklet_setup(&job.tasklet, inject_tasklet_again);
	tasklet_schedule(&job.tasklet);
	await_end(&job, fault);
	tasklet_kill(&job.tasklet);
}

static void inject_tasklet(const struct fault *fault)
{
	inject_begun();
	run_tasklet(fault);
}

/* No bug: it comes to an end every 40 ms or so. */
static void inject_tasklet_bursts(const struct fault *fault)
{
	inject_begun();
	while (!fault_is_over(fault)) {
		struct fault burst = fault_within(fault, 30);

		run_tasklet(&burst);
		usleep_range(1000, 2000);
	}
}

static noinline void inject_tasklet_once(struct tasklet_struct *tasklet)
{
	u64 end_ns = ktime_get_mono_fast_ns() + 100 * NSEC_PER_MSEC;

	while (ktime_get_mono_fast_ns() < end_ns)
		burn();
}

static void feed(void *tasklet)
{
	tasklet_schedule(tasklet);
}

/* No bug: CPU ARG, which may be this one, is given work a little faster than it can do it. */
static void inject_fed_tasklet(const struct fault *fault)
{
	struct tasklet_struct tasklet;

	tasklet_setup(&tasklet, inject_tasklet_once);
	inject_begun();
	while (!fault_is_over(fault)) {
		if (fault->arg == raw_smp_processor_id()) {
			local_bh_disable();
			feed(&tasklet);
			local_bh_enable();
		} else {
			smp_call_function_single(fault->arg, feed, &tasklet, true);
			msleep(60);
		}
		cond_resched();
	}
	tasklet_kill(&tasklet);
}

#ifndef INJECT_NO_BH_WORK
static noinline void inject_bh_work_again(struct work_struct *work)
{
	if (goes_on(container_of(work, struct job, work)))
		queue_work(system_bh_wq, work);
}

static void inject_bh_work(const struct fault *fault)
{
	struct job job = { fault };

	INIT_WORK_ONSTACK(&job.work, inject_bh_work_again);
	inject_begun();
	queue_work(system_bh_wq, &job.work);
	await_end(&job, fault);
	cancel_work_sync(&job.work);
	destroy_work_on_stack(&job.work);
}
#endif

#ifdef CONFIG_NET
static noinline int inject_poll_again(struct napi_struct *napi, int budget)
{
	if (goes_on(container_of(napi, struct job, napi)))
		return budget;
	napi_complete(napi);
	return 0;
}

/* Its packets are of a protocol that nobody takes. */
static noinline int inject_poll_packets(struct napi_struct *napi, int budget)
{
	for (int i = 0; i < budget; i++) {
		struct sk_buff *skb = netdev_alloc_skb(init_net.loopback_dev, ETH_ZLEN);

		if (!skb)
			break;
		skb_put_zero(skb, ETH_ZLEN);
		skb_reset_mac_header(skb);
		skb->protocol = htons(ETH_P_802_EX1);
		netif_receive_skb(skb);
	}
	return inject_poll_again(napi, budget);
}

static void run_poll(const struct fault *fault, int (*poll)(struct napi_struct *napi, int budget))
{
	struct net_device *device = alloc_netdev(0, "inject", NET_NAME_UNKNOWN, ether_setup);
	struct job job = { fault };

	inject_begun();
	if (!device)
		return;
	netif_napi_add(device, &job.napi, poll);
	napi_enable(&job.napi);
	local_bh_disable();
	napi_schedule(&job.napi);
	local_bh_enable();
	await_end(&job, fault);
	napi_disable(&job.napi);
	netif_napi_del(&job.napi);
	free_netdev(device);
}

static void inject_poll(const struct fault *fault)
{
	run_poll(fault, inject_poll_again);
}

/* No bug: a network card that gets more than its CPU can take. */
static void inject_packets(const struct fault *fault)
{
	run_poll(fault, inject_poll_packets);
}
#endif

static noinline void inject_reader(const struct fault *fault)
{
	rcu_read_lock();
	inject_begun();
	burn_until_over(fault);
	rcu_read_unlock();
}

static noinline void inject_yielding_reader(const struct fault *fault)
{
	rcu_read_lock();
	inject_begun();
	while (!fault_is_over(fault)) {
		burn();
		/* This is cond_resched() without the complaint of a debug kernel. */
		_cond_resched();
	}
	rcu_read_unlock();
}

/* No bug: it is nearly always in a section, but never in one for long. */
static noinline void inject_sections(const struct fault *fault)
{
	inject_begun();
	while (!fault_is_over(fault)) {
		rcu_read_lock();
		take_time(fault);
		rcu_read_unlock();
		cond_resched();
	}
}

const struct bug endless_bugs[] = {
	{ "tasklet", inject_tasklet },
	{ "tasklet_bursts", inject_tasklet_bursts },
	{ "fed_tasklet", inject_fed_tasklet },
#ifndef INJECT_NO_BH_WORK
	{ "bh_work", inject_bh_work },
#endif
#ifdef CONFIG_NET
	{ "poll", inject_poll },
	{ "packets", inject_packets },
#endif
	{ "rcu_reader", inject_reader },
	{ "yielding_rcu_reader", inject_yielding_reader },
	{ "rcu_sections", inject_sections },
	{}
};
