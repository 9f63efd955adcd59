/* SPDX-License-Identifier: GPL-2.0 */
/* What a kernel function's name says about a stack. Shared by the module and the command. */
#ifndef NW_SYMPTOMS_H
#define NW_SYMPTOMS_H

/* What x86 jumps through in place of an indirect branch or a return. */
#define NW_THUNKS "__x86_* srso_* its_return_thunk"

enum nw_role {
	/* Code that can be to blame. */
	NW_ROLE_OTHER,
	/* Waits for a spinning lock. */
	NW_ROLE_LOCK,
	/* Waits for other CPUs to answer a call. */
	NW_ROLE_CALL,
	/* Writes the log's backlog to the consoles. */
	NW_ROLE_CONSOLE,
	/* Calls an interrupt's handler. */
	NW_ROLE_DISPATCH,
	/* Calls a work item's function. */
	NW_ROLE_WORKER,
	/* Does a small job for its caller, which is the one to look at. */
	NW_ROLE_HELPER,
};

/* Whether @name is one of @patterns, which spaces separate. A final '*' matches any ending. */
static inline int nw_name_is(const char *name, const char *patterns)
{
	while (*patterns) {
		const char *at = name;

		while (*patterns && *patterns == *at) {
			patterns++;
			at++;
		}
		/* The compiler's clones, such as NAME.isra.0, count as NAME. */
		if (*patterns == '*' || ((!*patterns || *patterns == ' ') && (!*at || *at == '.')))
			return 1;
		while (*patterns && *patterns++ != ' ')
			;
	}
	return 0;
}

static inline enum nw_role nw_role_of(const char *name)
{
	static const char *const names[] = {
		[NW_ROLE_LOCK] =
			"queued_spin_lock_slowpath native_queued_spin_lock_slowpath __pv_queued_spin_lock_slowpath pv_wait_* queued_read_lock_slowpath queued_write_lock_slowpath _raw_spin_lock* _raw_read_lock* _raw_write_lock* do_raw_spin_lock do_raw_read_lock do_raw_write_lock raw_spin_rq_lock*",
		[NW_ROLE_CALL] =
			"smp_call_function* __smp_call_function* on_each_cpu* csd_lock_wait* __csd_lock_wait generic_exec_single multi_cpu_stop stop_machine_yield rcu_momentary_*",
		[NW_ROLE_CONSOLE] =
			"console_unlock console_flush_all console_emit_next_record call_console_drivers console_trylock_spinning",
		[NW_ROLE_DISPATCH] =
			"__handle_irq_event_percpu handle_irq_event_percpu handle_percpu_devid_irq ipi_handler do_handle_IPI __hrtimer_run_queues __run_hrtimer irq_work_single irq_work_run_list irq_work_run __flush_smp_call_function_queue flush_smp_call_function_queue",
		[NW_ROLE_WORKER] = "process_one_work process_scheduled_works",
		[NW_ROLE_HELPER] = NW_THUNKS
			" delay_* __delay __udelay __ndelay __const_udelay ktime_get* read_tsc read_hpet acpi_pm_read* arch_counter_* arch_timer_read* pvclock_* kvm_clock_* kvm_sched_clock* sched_clock* native_sched_clock local_clock* jiffies_read ioread* iowrite* memcpy* memset* memmove* __memcpy* __memset* __memmove* __pi_* _raw_* do_raw_* kvm_wait native_halt native_safe_halt pv_native_* __raw_callee_save_* preempt_count_* touch_* arch_touch_* __fentry__ __asan_* __kasan_* kasan_* __sanitizer_* lock_acquire lock_release __pfx_* __lock_text_start rep_nop cpu_relax arch_local_irq_* __cmpwait* native_read_tsc native_read_msr* native_write_msr* native_apic_* xen_hypercall_* xen_poll_irq* __kvm_vcpu_is_preempted __local_bh_enable_ip local_bh_enable* trace_hardirqs_* lockdep_hardirqs_* check_preemption_disabled debug_smp_processor_id __lock_acquire lock_is_held_type rcu_is_watching __rcu_read_* check_kcov_mode write_comp_data clear_page* copy_page copy_user_* rep_movs_alternative rep_stos_alternative _find_next_* find_next_* _find_first_* cpumask_next* __cond_resched _cond_resched rcu_all_qs __might_sleep __might_resched ___might_sleep",
	};

	for (unsigned int role = NW_ROLE_LOCK; role <= NW_ROLE_HELPER; role++) {
		if (nw_name_is(name, names[role]))
			return role;
	}
	return NW_ROLE_OTHER;
}

#endif
