// SPDX-License-Identifier: GPL-2.0
/* The lists of the kernel's functions that sleep. Which of them are inlined varies. */
#include "sleep_names.h"

#define IRQ_PREEMPTION "preempt_schedule_irq arm64_preempt_schedule_irq"

#define UNLOCKS \
	"mutex_unlock ww_mutex_unlock up_read up_read_non_owner up_write up percpu_up_write rt_mutex_unlock rt_spin_unlock rt_read_unlock rt_write_unlock"

#define TRYLOCKS \
	"mutex_trylock _mutex_trylock* down_read_trylock down_write_trylock rt_mutex_trylock rt_spin_trylock* rt_read_trylock rt_write_trylock"

/* The first that matches counts. */
static const struct {
	enum nw_wait_kind kind;
	enum nw_resource resource;
	const char *names;
} waits[] = {
	{ NW_WAIT_TIME, NW_RESOURCE_TIME,
	  "msleep msleep_interruptible usleep_range* schedule_timeout_interruptible schedule_timeout_uninterruptible schedule_timeout_killable schedule_timeout_idle"
	},
	{ NW_WAIT_IO, NW_RESOURCE_IO,
	  "io_schedule* bit_wait_io* wait_for_completion_io* folio_wait_* wait_on_page_* __folio_lock* __wait_on_buffer __lock_buffer submit_bio_wait bio_await* blk_wait_io blk_io_schedule __bh_read __sync_dirty_buffer sync_dirty_buffer"
	},
	{ NW_WAIT_COMPLETION, NW_RESOURCE_COMPLETION,
	  "wait_for_completion* wait_for_common* __wait_for_common do_wait_for_common"
	},
	{ NW_WAIT_EVENT, NW_RESOURCE_EVENT, IRQ_PREEMPTION
	  " __switch_to __schedule schedule schedule_preempt_disabled schedule_rtlock schedule_timeout schedule_hrtimeout* preempt_schedule* dynamic_preempt_schedule* rt_mutex_schedule yield do_sched_yield __cond_resched* wait_woken bit_wait bit_wait_timeout __wait_on_bit* out_of_line_wait_on_bit*"
	},
	{ NW_WAIT_RT_MUTEX, NW_RESOURCE_RT_MUTEX,
	  "rt_mutex_lock* _rt_mutex_lock* rt_mutex_slowlock* __rt_mutex_slowlock* rtmutex_spin_on_owner rtlock_slowlock* rt_spin_lock*"
	},
	{ NW_WAIT_MUTEX, NW_RESOURCE_MUTEX,
	  "mutex_lock* _mutex_lock* __mutex_lock* ww_mutex_lock* __ww_mutex_lock* __ww_rt_mutex_lock mutex_spin_on_owner mutex_optimistic_spin rtnl_lock rtnl_lock_*"
	},
	{ NW_WAIT_RWSEM, NW_RESOURCE_RWSEM,
	  "down_read* down_write* __down_read* __down_write* rwsem_down_* rwsem_spin_on_owner rwsem_optimistic_spin __rwbase_read_lock rwbase_read_lock rwbase_write_lock rt_read_lock* rt_write_lock*"
	},
	{ NW_WAIT_PERCPU_RWSEM, NW_RESOURCE_RWSEM,
	  "percpu_rwsem_wait __percpu_down_read percpu_down_read* percpu_down_write cpus_read_lock"
	},
	{ NW_WAIT_SEMAPHORE, NW_RESOURCE_SEMAPHORE,
	  "down down_interruptible down_killable down_timeout __down __down_common ___down_common __down_interruptible __down_killable __down_timeout"
	},
	{ NW_WAIT_WORK, NW_RESOURCE_WORK,
	  "__flush_work flush_work flush_delayed_work flush_rcu_work __cancel_work_* cancel_work_sync cancel_delayed_work_sync disable_work_sync disable_delayed_work_sync work_on_cpu*"
	},
	{ NW_WAIT_WORKQUEUE, NW_RESOURCE_WORKQUEUE,
	  "__flush_workqueue flush_workqueue drain_workqueue destroy_workqueue"
	},
	{ NW_WAIT_KTHREAD_WORK, NW_RESOURCE_WORK,
	  "kthread_flush_* __kthread_cancel_work_sync kthread_cancel_* kthread_destroy_worker"
	},
	{ NW_WAIT_KTHREAD, NW_RESOURCE_KTHREAD, "kthread_stop kthread_stop_put kthread_park" },
	{ NW_WAIT_SRCU, NW_RESOURCE_RCU,
	  "synchronize_srcu* __synchronize_srcu srcu_barrier synchronize_rcu_tasks*"
	},
	{ NW_WAIT_COMPLETION, NW_RESOURCE_COMPLETION, "__wait_rcu_gp" },
	{ NW_WAIT_RCU, NW_RESOURCE_RCU,
	  "synchronize_rcu* synchronize_net exp_funnel_lock rcu_exp_wait_wake rcu_barrier cond_synchronize_rcu*"
	},
	{ NW_WAIT_STOP, NW_RESOURCE_STOP,
	  "stop_one_cpu stop_two_cpus stop_cpus __stop_cpus stop_machine stop_machine_cpuslocked affine_move_task"
	},
	{ NW_WAIT_IRQ_THREAD, NW_RESOURCE_CALLBACK, "synchronize_irq __synchronize_irq" },
	{ NW_WAIT_HOTPLUG_THREAD, NW_RESOURCE_CALLBACK,
	  "cpuhp_kick_ap cpuhp_kick_ap_work __cpuhp_kick_ap cpuhp_invoke_ap_callback cpuhp_issue_call"
	},
	{ NW_WAIT_CALLBACK, NW_RESOURCE_CALLBACK,
	  "tasklet_kill tasklet_unlock_wait async_synchronize_*"
	},
	{ NW_WAIT_OTHER_LOCK, NW_RESOURCE_LOCK,
	  "__lock_sock lock_sock_nested __lock_sock_fast __vma_start_write __vma_enter_locked"
	},
	{}
};

enum nw_wait_kind nw_wait_kind_of(const char *name)
{
	unsigned int i = 0;

	while (waits[i].names && !nw_name_is(name, waits[i].names))
		i++;
	return waits[i].kind;
}

enum nw_resource nw_resource_of_wait(enum nw_wait_kind kind)
{
	unsigned int i = 0;

	while (waits[i].names && waits[i].kind != kind)
		i++;
	return waits[i].resource;
}

enum nw_callee nw_sleeping_callee_of(const char *name)
{
	enum nw_wait_kind kind = nw_wait_kind_of(name);

	if (nw_name_is(name, UNLOCKS))
		return NW_CALLEE_UNLOCK;
	if (nw_name_is(name, TRYLOCKS))
		return NW_CALLEE_TRYLOCK;
	if (nw_name_is(name, "kthread_should_stop* kthread_freezable_should_stop"))
		return NW_CALLEE_STOP;
	/* These take a lock that is not their argument. */
	if (nw_name_is(name, "rtnl_lock* cpus_read_lock"))
		return NW_CALLEE_PLAIN;
	if (nw_is_lock(nw_resource_of_wait(kind)) || nw_name_is(name, "down_trylock"))
		return NW_CALLEE_LOCK;
	if (kind || nw_name_is(name, "prepare_to_*wait* finish_*wait init_wait_entry"))
		return NW_CALLEE_HELPER;
	return NW_CALLEE_PLAIN;
}

bool nw_is_irq_preemption(const char *name)
{
	return nw_name_is(name, IRQ_PREEMPTION);
}

bool nw_has_runqueue_lock(const char *name)
{
	return nw_name_is(name, "__schedule try_to_wake_up wake_up_new_task sched_ttwu_pending scheduler_tick sched_tick load_balance sched_balance_* raw_spin_rq_lock* task_rq_lock __task_rq_lock enqueue_task* dequeue_task* pick_next_task* pick_task* update_curr* sched_cfs_* sched_rt_period_timer dl_task_timer hrtick");
}

bool nw_is_at_rest(const char *name)
{
	return nw_name_is(name, "exit_to_user_mode* __exit_to_user_mode* irqentry_exit* syscall_exit_* do_notify_resume get_signal do_signal_stop ptrace_stop do_freezer_trap do_nanosleep do_sys_poll do_poll poll_schedule_timeout do_select ep_poll do_epoll_wait futex_wait* __futex_wait futex_do_wait do_wait sigsuspend do_sigtimedwait __do_sys_pause __arm64_sys_pause __x64_sys_pause __ia32_sys_pause io_wq_worker io_cqring_wait worker_thread rescuer_thread kthread_worker_fn smpboot_thread_fn irq_thread irq_wait_for_interrupt __kthread_parkme kthread_parkme kthreadd kthread");
}

bool nw_waits_for_input(const char *name)
{
	return nw_name_is(name, "pipe_read anon_pipe_read n_tty_read unix_stream_read_generic unix_stream_data_wait sk_wait_data inet_csk_accept __skb_wait_for_more_packets");
}

bool nw_waits_for_process(const char *name)
{
	return nw_name_is(name, "kernel_clone wait_for_vfork_done call_usermodehelper* coredump_task_exit do_exit handle_userfault userfaultfd_event_wait_completion seccomp_do_user_notification fanotify_get_response fanotify_handle_event");
}
