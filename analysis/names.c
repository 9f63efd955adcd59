// SPDX-License-Identifier: GPL-2.0
/* The lists of kernel functions, and how names are matched against them and each other. */
#include "names.h"

/* What x86 jumps through in place of an indirect branch or a return. New kernels have aliases. */
#define THUNKS "__x86_* __pi___x86_* srso_* its_return_thunk"

#define SLOW_PATHS \
	"queued_spin_lock_slowpath native_queued_spin_lock_slowpath __pv_queued_spin_lock_slowpath pv_wait_* queued_read_lock_slowpath queued_write_lock_slowpath hv_qlock_wait xen_qlock_wait"

/* The first that matches counts. */
static const struct nw_role_names roles[] = {
	{ NW_ROLE_LOCK, SLOW_PATHS
	  " _raw_spin_lock* _raw_read_lock* _raw_write_lock* do_raw_spin_lock do_raw_read_lock do_raw_write_lock raw_spin_rq_lock* __raw_spin_lock* __raw_read_lock* __raw_write_lock* queued_spin_lock queued_read_lock queued_write_lock"
	},
	{ NW_ROLE_CALL,
	  "smp_call_function* __smp_call_function* on_each_cpu* csd_lock_wait* __csd_lock_wait generic_exec_single multi_cpu_stop stop_machine_yield rcu_momentary_*"
	},
	{ NW_ROLE_CONSOLE,
	  "console_unlock __console_flush_and_unlock console_flush_* console_emit_next_record call_console_drivers console_trylock_spinning legacy_kthread_func nbcon_kthread_func nbcon_emit_* nbcon_legacy_emit_next_record nbcon_atomic_flush_* __nbcon_atomic_flush_*"
	},
	{ NW_ROLE_DISPATCH,
	  "__handle_irq_event_percpu handle_irq_event_percpu handle_percpu_devid_irq ipi_handler do_handle_IPI __hrtimer_run_queues __run_hrtimer irq_work_single irq_work_run_list irq_work_run __flush_smp_call_function_queue flush_smp_call_function_queue"
	},
	{ NW_ROLE_WORKER,
	  "process_one_work process_scheduled_works"
	},
	{ NW_ROLE_HELPER, THUNKS
	  " delay_* __delay* __udelay __ndelay __const_udelay ktime_get* read_tsc read_hpet acpi_pm_read* arch_counter_* arch_timer_read* pvclock_* kvm_clock_* kvm_sched_clock* sched_clock* native_sched_clock local_clock* jiffies_read ioread* iowrite* memcpy* memset* memmove* __memcpy* __memset* __memmove* __pi_* _raw_* do_raw_* kvm_wait native_halt native_safe_halt pv_native_* __raw_callee_save_* preempt_count_* touch_* arch_touch_* __fentry__ __asan_* __kasan_* kasan_* __sanitizer_* lock_acquire lock_release __pfx_* __lock_text_start rep_nop cpu_relax arch_local_irq_* __cmpwait* native_read_tsc native_read_msr* native_write_msr* native_apic_* xen_hypercall_* xen_poll_irq* __kvm_vcpu_is_preempted __local_bh_enable_ip local_bh_enable* trace_hardirqs_* lockdep_hardirqs_* check_preemption_disabled debug_smp_processor_id __lock_acquire lock_is_held_type rcu_is_watching __rcu_read_* check_kcov_mode write_comp_data clear_page* copy_page copy_user_* rep_movs_alternative rep_stos_alternative _find_next_* find_next_* _find_first_* cpumask_next* __cond_resched _cond_resched rcu_all_qs __might_sleep __might_resched ___might_sleep"
	},
	{}
};

/* The first that matches counts. */
static const struct {
	enum nw_callee callee;
	const char *names;
} callees[] = {
	{ NW_CALLEE_UNLOCK,
	  "_raw_spin_unlock* _raw_read_unlock* _raw_write_unlock* do_raw_spin_unlock do_raw_read_unlock do_raw_write_unlock __raw_callee_save___pv_queued_spin_unlock"
	},
	{ NW_CALLEE_TRYLOCK,
	  "_raw_spin_trylock* _raw_read_trylock _raw_write_trylock do_raw_spin_trylock do_raw_read_trylock do_raw_write_trylock"
	},
	{ NW_CALLEE_RETURN,
	  "__x86_return_thunk __pi___x86_return_thunk srso_return_thunk srso_alias_return_thunk retbleed_return_thunk its_return_thunk call_depth_return_thunk __x86_return_skl"
	},
	{ NW_CALLEE_CLOCK,
	  "ktime_get* sched_clock* local_clock* native_sched_clock read_tsc arch_counter_* arch_timer_read*"
	},
	/* These are helpers on a stack, but lead to what matters. */
	{ NW_CALLEE_PLAIN, "__x86_indirect_* __pi___x86_indirect_* ioread*" },
	{}
};

static const struct {
	const char *runners;
	const char *waiters;
} callbacks[NW_CALLBACKS] = {
	[NW_CALLBACK_TIMER] = {
		"call_timer_fn expire_timers __run_timers __run_timer_base run_timer_softirq",
		"timer_delete_sync* __timer_delete_sync timer_shutdown_sync del_timer_sync try_to_del_timer_sync __try_to_del_timer_sync",
	},
	[NW_CALLBACK_HRTIMER] = {
		"__run_hrtimer __hrtimer_run_queues",
		"hrtimer_cancel hrtimer_try_to_cancel hrtimer_active",
	},
	[NW_CALLBACK_TASKLET] = {
		"tasklet_action_common tasklet_action tasklet_hi_action",
		"tasklet_unlock_spin_wait tasklet_unlock_wait tasklet_kill",
	},
	[NW_CALLBACK_IRQ] = {
		"__handle_irq_event_percpu",
		"synchronize_irq __synchronize_irq synchronize_hardirq __synchronize_hardirq",
	},
	[NW_CALLBACK_IRQ_WORK] = { "irq_work_single", "irq_work_sync" },
	/* It waits too, but so that it is a call: see NW_ROLE_CALL. */
	[NW_CALLBACK_STOP] = { "multi_cpu_stop", "" },
};

#define SYSCALL_ENTRIES "do_syscall_* x64_sys_call invoke_syscall* el0_svc* do_el0_svc"

bool nw_name_is(const char *name, const char *patterns)
{
	while (*patterns) {
		const char *at = name;

		while (*patterns && *patterns == *at) {
			patterns++;
			at++;
		}
		/* The compiler's clones, such as NAME.isra.0, count as NAME. */
		if (*patterns == '*' || ((!*patterns || *patterns == ' ') && (!*at || *at == '.')))
			return true;
		while (*patterns && *patterns++ != ' ')
			;
	}
	return false;
}

enum nw_role nw_role_of(const char *name)
{
	for (const struct nw_role_names *list = roles; list->names; list++) {
		if (nw_name_is(name, list->names))
			return list->role;
	}
	return NW_ROLE_OTHER;
}

enum nw_callee nw_callee_of(const char *name, enum nw_role role)
{
	/* The scheduler's take a runqueue, and not its lock. */
	if (role == NW_ROLE_LOCK && nw_name_is(name, "raw_spin_rq_* pv_wait_*"))
		return NW_CALLEE_PLAIN;
	if (role == NW_ROLE_LOCK)
		return NW_CALLEE_LOCK;
	for (unsigned int i = 0; callees[i].names; i++) {
		if (nw_name_is(name, callees[i].names))
			return callees[i].callee;
	}
	return role == NW_ROLE_OTHER && !nw_name_is(name, "_printk _dev_* __dynamic_*") ?
	       NW_CALLEE_PLAIN : NW_CALLEE_HELPER;
}

enum nw_callback nw_runs_callback(const char *name)
{
	enum nw_callback kind = NW_CALLBACKS - 1;

	while (kind && !nw_name_is(name, callbacks[kind].runners))
		kind--;
	return kind;
}

enum nw_callback nw_awaits_callback(const char *name)
{
	enum nw_callback kind = NW_CALLBACKS - 1;

	while (kind && !nw_name_is(name, callbacks[kind].waiters))
		kind--;
	return kind;
}

bool nw_is_outermost(const char *name)
{
	return nw_name_is(name, SYSCALL_ENTRIES
			  " kthread process_one_work process_scheduled_works smpboot_thread_fn cpu_stopper_thread ret_from_fork* do_idle asm_* sysvec_* __sysvec_* common_interrupt __common_interrupt irq_exit_rcu __irq_exit_rcu el0_* el1_* hrtimer_interrupt handle_irq_event gic_handle_irq");
}

bool nw_is_cold(const char *name)
{
	for (; *name; name++) {
		if (*name == '.' && nw_name_is(name + 1, "cold"))
			return true;
	}
	return false;
}

bool nw_is_slow_path(const char *name)
{
	return nw_name_is(name, SLOW_PATHS);
}

bool nw_is_emulation_entry(const char *name)
{
	return nw_name_is(name, "asm_exc_virtualization_exception asm_exc_vmm_communication");
}

bool nw_is_breakpoint_entry(const char *name)
{
	return nw_name_is(name, "asm_exc_int3");
}

bool nw_is_touch(const char *name)
{
	return nw_name_is(name, "arch_touch_nmi_watchdog touch_softlockup_watchdog");
}

bool nw_is_rwlock_wait(const char *name)
{
	return nw_name_is(name, "queued_read_lock_* queued_write_lock_*");
}

bool nw_is_syscall_entry(const char *name)
{
	return nw_name_is(name, SYSCALL_ENTRIES);
}

bool nw_is_frameless(const char *name)
{
	return nw_name_is(name, THUNKS
			  " asm_* error_entry error_return common_interrupt_return restore_regs_* native_irq_return_*");
}
