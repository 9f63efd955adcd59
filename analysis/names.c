// SPDX-License-Identifier: GPL-2.0
/* The lists of kernel functions, and how names are matched against them and each other. */
#include "names.h"

/* What x86 jumps through in place of an indirect branch or a return. */
#define THUNKS "__x86_* srso_* its_return_thunk"

struct role_names {
	enum nw_role role;
	const char *names;
};

/* The first that matches counts. */
static const struct role_names roles[] = {
	{ NW_ROLE_LOCK,
	  "queued_spin_lock_slowpath native_queued_spin_lock_slowpath __pv_queued_spin_lock_slowpath pv_wait_* queued_read_lock_slowpath queued_write_lock_slowpath _raw_spin_lock* _raw_read_lock* _raw_write_lock* do_raw_spin_lock do_raw_read_lock do_raw_write_lock raw_spin_rq_lock*"
	},
	{ NW_ROLE_CALL,
	  "smp_call_function* __smp_call_function* on_each_cpu* csd_lock_wait* __csd_lock_wait generic_exec_single multi_cpu_stop stop_machine_yield rcu_momentary_*"
	},
	{ NW_ROLE_CONSOLE,
	  "console_unlock console_flush_all console_emit_next_record call_console_drivers console_trylock_spinning"
	},
	{ NW_ROLE_DISPATCH,
	  "__handle_irq_event_percpu handle_irq_event_percpu handle_percpu_devid_irq ipi_handler do_handle_IPI __hrtimer_run_queues __run_hrtimer irq_work_single irq_work_run_list irq_work_run __flush_smp_call_function_queue flush_smp_call_function_queue"
	},
	{ NW_ROLE_WORKER,
	  "process_one_work process_scheduled_works"
	},
	{ NW_ROLE_HELPER, THUNKS
	  " delay_* __delay __udelay __ndelay __const_udelay ktime_get* read_tsc read_hpet acpi_pm_read* arch_counter_* arch_timer_read* pvclock_* kvm_clock_* kvm_sched_clock* sched_clock* native_sched_clock local_clock* jiffies_read ioread* iowrite* memcpy* memset* memmove* __memcpy* __memset* __memmove* __pi_* _raw_* do_raw_* kvm_wait native_halt native_safe_halt pv_native_* __raw_callee_save_* preempt_count_* touch_* arch_touch_* __fentry__ __asan_* __kasan_* kasan_* __sanitizer_* lock_acquire lock_release __pfx_* __lock_text_start rep_nop cpu_relax arch_local_irq_* __cmpwait* native_read_tsc native_read_msr* native_write_msr* native_apic_* xen_hypercall_* xen_poll_irq* __kvm_vcpu_is_preempted __local_bh_enable_ip local_bh_enable* trace_hardirqs_* lockdep_hardirqs_* check_preemption_disabled debug_smp_processor_id __lock_acquire lock_is_held_type rcu_is_watching __rcu_read_* check_kcov_mode write_comp_data clear_page* copy_page copy_user_* rep_movs_alternative rep_stos_alternative _find_next_* find_next_* _find_first_* cpumask_next* __cond_resched _cond_resched rcu_all_qs __might_sleep __might_resched ___might_sleep"
	},
	{}
};

/* All that match count. */
static const struct role_names log_roles[] = {
	{ NW_ROLE_LOCK,
	  "_spin_lock* _read_lock* _write_lock* __read_lock_failed __write_lock_failed __ticket_spin_lock ticket_spin_lock* queue_read_lock_slowpath queue_write_lock_slowpath queued_spin_lock* queued_read_lock* queued_write_lock* resilient_queued_spin_lock_slowpath __raw_spin_lock* kvm_lock_spinning xen_lock_spinning xen_qlock_wait hv_qlock_wait osq_lock mutex_spin_on_owner rwsem_spin_on_owner mutex_optimistic_spin rwsem_optimistic_spin"
	},
	{ NW_ROLE_CALL,
	  "stop_machine_cpu_stop native_flush_tlb_others native_flush_tlb_multi flush_tlb_others_ipi kick_all_cpus_sync"
	},
	{ NW_ROLE_CONSOLE,
	  "vprintk_emit serial8250_console_write uart_console_write vt_console_print pl011_console_write serial8250_console_putchar pl011_console_putchar wait_for_xmitr"
	},
	{ NW_ROLE_IDLE,
	  "default_idle* arch_cpu_idle cpu_do_idle do_idle cpu_idle* cpu_startup_entry cpuidle_* intel_idle* acpi_idle_* acpi_safe_halt acpi_processor_ffh_cstate_enter mwait_idle* poll_idle amd_e400_idle psci_cpu_suspend_enter xen_safe_halt io_idle"
	},
	{ NW_ROLE_REPORTER,
	  "dump_stack* __dump_stack dump_backtrace show_stack show_regs panic vpanic nmi_panic warn_slowpath_* watchdog_overflow_callback watchdog_hardlockup_check sdei_watchdog_callback nmi_cpu_backtrace* nmi_trigger_cpumask_backtrace arch_trigger_* sched_show_task dump_cpu_task rcu_dump_cpu_stacks print_cpu_stall print_other_cpu_stall"
	},
	{ NW_ROLE_TIMER,
	  "watchdog_timer_fn watchdog_buddy_check_hardlockup watchdog_check_hardlockup*"
	},
	{ NW_ROLE_IRQ_ENTRY,
	  "asm_sysvec_* asm_common_interrupt asm_fred_entrypoint_kernel apic_timer_interrupt ret_from_intr call_function_interrupt call_function_single_interrupt reschedule_interrupt irq_work_interrupt xen_hypervisor_callback xen_do_hypervisor_callback hyperv_callback_vector hv_stimer0_callback_vector el1_irq el1h_64_irq el1h_64_fiq el0_irq_naked el0t_64_irq el0t_32_irq"
	},
	{ NW_ROLE_NMI_ENTRY,
	  "end_repeat_nmi asm_exc_nmi nmi __sdei_asm_handler"
	},
	{ NW_ROLE_SOFTIRQ,
	  "__do_softirq ____do_softirq handle_softirqs __softirqentry_text_start do_softirq* call_softirq"
	},
	{ NW_ROLE_ROOT,
	  "ret_from_fork* entry_SYSCALL* entry_SYSENTER* system_call* tracesys secondary_startup_64* common_startup_64 __secondary_switched __primary_switched el0t_64_sync el0_sync el0_svc_naked"
	},
	{ NW_ROLE_PLUMBING,
	  "kthread worker_thread smpboot_thread_fn run_ksoftirqd do_syscall_64 x64_sys_call invoke_syscall el0_* el0t_* el1_* el1h_* do_el0_svc sysvec_* __sysvec_* common_interrupt __common_interrupt do_IRQ smp_apic_timer_interrupt irq_exit* __irq_exit_rcu irqentry_* call_on_irq_stack exit_to_user_mode* syscall_exit_* __switch_to __schedule schedule schedule_* preempt_schedule* finish_task_switch finish_lock_switch _stext"
	},
	{ NW_ROLE_UNMASKS,
	  "_raw_spin_unlock_irq* _raw_read_unlock_irq* _raw_write_unlock_irq* finish_task_switch finish_lock_switch"
	},
	{ NW_ROLE_SCHEDULER,
	  "try_to_wake_up ttwu_* sched_* do_sched_* scheduler_tick __sched_setscheduler task_rq_lock __task_rq_lock double_rq_lock rto_* push_rt_task* pull_rt_task push_dl_task* pull_dl_task find_lowest_rq find_lock_lowest_rq load_balance newidle_balance update_blocked_averages enqueue_task* dequeue_task* update_curr*"
	},
	{}
};

/* First words that name no subsystem. */
static const char common_words[] = {
	"add_* alloc_* arch_* arm64_* call_* check_* clear_* copy_* del_* dev_* find_* finish_* flush_* free_* generic_* get_* handle_* init_* irq_* kernel_* ksys_* lock_* native_* prepare_* process_* put_* queue_* read_* release_* remove_* run_* set_* start_* stop_* sys_* task_* try_* update_* vfs_* wait_* wake_* write_* x64_* x86_*"
};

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
	for (const struct role_names *list = roles; list->names; list++) {
		if (nw_name_is(name, list->names))
			return list->role;
	}
	return NW_ROLE_OTHER;
}

unsigned int nw_roles_in_log(const char *name)
{
	unsigned int found = nw_role_of(name);

	for (const struct role_names *list = log_roles; list->names; list++) {
		if (nw_name_is(name, list->names))
			found |= list->role;
	}
	return found;
}

bool nw_is_rwlock_wait(const char *name)
{
	return nw_name_is(name, "queued_read_lock_* queued_write_lock_*");
}

bool nw_is_syscall_entry(const char *name)
{
	return nw_name_is(name, "do_syscall_* x64_sys_call invoke_syscall* el0_svc* do_el0_svc");
}

bool nw_is_frameless(const char *name)
{
	return nw_name_is(name, THUNKS
			  " asm_* error_entry error_return common_interrupt_return restore_regs_* native_irq_return_*");
}

int nw_compare_names(const char *a, const char *b)
{
	for (; *a && *a != '.' && *a == *b; a++)
		b++;
	return (*a == '.' ? 0 : *a) - (*b == '.' ? 0 : *b);
}

bool nw_names_begin_alike(const char *a, const char *b)
{
	unsigned int len = 0;

	while (*a == '_')
		a++;
	while (*b == '_')
		b++;
	while (a[len] && a[len] != '_' && a[len] == b[len])
		len++;
	return len >= 3 && a[len] == '_' && b[len] == '_' && !nw_name_is(a, common_words);
}
