// SPDX-License-Identifier: GPL-2.0
/* The lists of kernel functions, and how names are matched against them and each other. */
#include "names.h"

/* What x86 jumps through in place of an indirect branch or a return. */
#define THUNKS "__x86_* srso_* its_return_thunk"

#define SLOW_PATHS \
	"queued_spin_lock_slowpath native_queued_spin_lock_slowpath __pv_queued_spin_lock_slowpath pv_wait_* queued_read_lock_slowpath queued_write_lock_slowpath hv_qlock_wait xen_qlock_wait"

/* The first that matches counts. */
static const struct nw_role_names roles[] = {
	{ NW_ROLE_LOCK, SLOW_PATHS
	  " _raw_spin_lock* _raw_read_lock* _raw_write_lock* do_raw_spin_lock do_raw_read_lock do_raw_write_lock raw_spin_rq_lock*"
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
	  " delay_* __delay __udelay __ndelay __const_udelay ktime_get* read_tsc read_hpet acpi_pm_read* arch_counter_* arch_timer_read* pvclock_* kvm_clock_* kvm_sched_clock* sched_clock* native_sched_clock local_clock* jiffies_read ioread* iowrite* memcpy* memset* memmove* __memcpy* __memset* __memmove* __pi_* _raw_* do_raw_* kvm_wait native_halt native_safe_halt pv_native_* __raw_callee_save_* preempt_count_* touch_* arch_touch_* __fentry__ __asan_* __kasan_* kasan_* __sanitizer_* lock_acquire lock_release __pfx_* __lock_text_start rep_nop cpu_relax arch_local_irq_* __cmpwait* native_read_tsc native_read_msr* native_write_msr* native_apic_* xen_hypercall_* xen_poll_irq* __kvm_vcpu_is_preempted __local_bh_enable_ip local_bh_enable* trace_hardirqs_* lockdep_hardirqs_* check_preemption_disabled debug_smp_processor_id __lock_acquire lock_is_held_type rcu_is_watching __rcu_read_* check_kcov_mode write_comp_data clear_page* copy_page copy_user_* rep_movs_alternative rep_stos_alternative _find_next_* find_next_* _find_first_* cpumask_next* __cond_resched _cond_resched rcu_all_qs __might_sleep __might_resched ___might_sleep"
	},
	{}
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
	for (const struct nw_role_names *list = roles; list->names; list++) {
		if (nw_name_is(name, list->names))
			return list->role;
	}
	return NW_ROLE_OTHER;
}

bool nw_is_slow_path(const char *name)
{
	return nw_name_is(name, SLOW_PATHS);
}

bool nw_is_emulation_entry(const char *name)
{
	return nw_name_is(name, "asm_exc_virtualization_exception asm_exc_vmm_communication");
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
