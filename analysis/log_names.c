// SPDX-License-Identifier: GPL-2.0
/* The further lists that a saved log needs, and how its names are matched against each other. */
#include "log_names.h"

/* All that match count. */
static const struct nw_role_names log_roles[] = {
	{ NW_ROLE_LOCK,
	  "_spin_lock* _read_lock* _write_lock* __read_lock_failed __write_lock_failed __ticket_spin_lock ticket_spin_lock* queue_read_lock_slowpath queue_write_lock_slowpath queued_spin_lock* queued_read_lock* queued_write_lock* resilient_queued_spin_lock_slowpath kvm_lock_spinning xen_lock_spinning osq_lock mutex_spin_on_owner rwsem_spin_on_owner mutex_optimistic_spin rwsem_optimistic_spin"
	},
	{ NW_ROLE_CALL,
	  "stop_machine_cpu_stop native_flush_tlb_others native_flush_tlb_multi flush_tlb_others_ipi kick_all_cpus_sync"
	},
	{ NW_ROLE_CONSOLE,
	  "vprintk_emit serial8250_console_write uart_console_write vt_console_print pl011_console_write* serial8250_console_putchar pl011_console_putchar wait_for_xmitr"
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

unsigned int nw_roles_in_log(const char *name)
{
	unsigned int found = nw_role_of(name);

	for (const struct nw_role_names *list = log_roles; list->names; list++) {
		if (nw_name_is(name, list->names))
			found |= list->role;
	}
	return found;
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
