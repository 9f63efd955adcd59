// SPDX-License-Identifier: GPL-2.0
/* The further lists that a saved log needs, and how its names are matched against each other. */
#include "log_names.h"

/* All that match count. */
static const struct nw_role_names log_roles[] = {
	{ NW_ROLE_LOCK,
	  "_spin_lock* _read_lock* _write_lock* __read_lock_failed __write_lock_failed __ticket_spin_lock ticket_spin_lock* queue_read_lock_slowpath queue_write_lock_slowpath queued_spin_lock* queued_read_lock* queued_write_lock* resilient_queued_spin_lock_slowpath kvm_lock_spinning xen_lock_spinning osq_lock mutex_spin_on_owner rwsem_spin_on_owner mutex_optimistic_spin rwsem_optimistic_spin arch_spin_lock* arch_spin_relax arch_read_lock* arch_write_lock* _raw_write_lock_wait splpar_spin_yield splpar_rw_yield __spin_yield __rw_yield __spin_lock_debug"
	},
	{ NW_ROLE_CALL,
	  "stop_machine_cpu_stop native_flush_tlb_others native_flush_tlb_multi flush_tlb_others_ipi kick_all_cpus_sync smp_call_on_cpu"
	},
	{ NW_ROLE_CONSOLE,
	  "vprintk_emit serial8250_console_write uart_console_write vt_console_print pl011_console_write* serial8250_console_putchar pl011_console_putchar wait_for_xmitr univ8250_console_write fbcon_putcs console_lock_spinning_disable_and_check"
	},
	{ NW_ROLE_IDLE,
	  "default_idle* arch_cpu_idle cpu_do_idle do_idle cpu_idle* cpu_startup_entry cpuidle_* intel_idle* acpi_idle_* acpi_safe_halt acpi_processor_ffh_cstate_enter mwait_idle* poll_idle amd_e400_idle psci_cpu_suspend_enter xen_safe_halt io_idle enabled_wait psw_idle* snooze_loop dedicated_cede_loop shared_cede_loop check_and_cede_processor pseries_lpar_idle power4_idle* power7_idle* power9_idle* arch300_idle* ppc6xx_idle cpu_v7_do_idle cpu_wait r4k_wait*"
	},
	{ NW_ROLE_REPORTER,
	  "dump_stack* __dump_stack dump_backtrace show_stack show_regs panic vpanic nmi_panic warn_slowpath_* watchdog_overflow_callback watchdog_hardlockup_check sdei_watchdog_callback nmi_cpu_backtrace* nmi_trigger_cpumask_backtrace arch_trigger_* sched_show_task dump_cpu_task rcu_dump_cpu_stacks print_cpu_stall print_other_cpu_stall unwind_backtrace walk_stackframe show_trace* spin_dump spin_bug rwlock_bug __schedule_bug sysrq_handle_* __handle_sysrq showacpu soft_nmi_interrupt handle_backtrace_ipi rcu_sched_clock_irq rcu_check_callbacks"
	},
	{ NW_ROLE_TIMER,
	  "watchdog_timer_fn watchdog_buddy_check_hardlockup watchdog_check_hardlockup*"
	},
	{ NW_ROLE_IRQ_ENTRY,
	  "asm_sysvec_* asm_common_interrupt asm_fred_entrypoint_kernel apic_timer_interrupt ret_from_intr call_function_interrupt call_function_single_interrupt reschedule_interrupt irq_work_interrupt xen_hypervisor_callback xen_do_hypervisor_callback hyperv_callback_vector hv_stimer0_callback_vector el1_irq el1h_64_irq el1h_64_fiq el0_irq_naked el0t_64_irq el0t_32_irq __irq_svc svc_preempt __irq_usr __fiq_svc do_irq decrementer_common* hardware_interrupt_common* h_virt_irq_common* doorbell_super_common* h_doorbell_common* replay_interrupt_return ext_int_handler io_int_handler ret_from_irq retint_kernel handle_vint handle_int except_vec_vi* tl0_irq*"
	},
	{ NW_ROLE_NMI_ENTRY,
	  "end_repeat_nmi asm_exc_nmi nmi __sdei_asm_handler soft_nmi_common"
	},
	{ NW_ROLE_SOFTIRQ,
	  NW_SOFTIRQS " __softirqentry_text_start do_softirq* call_softirq"
	},
	{ NW_ROLE_ROOT,
	  "ret_from_fork* entry_SYSCALL* entry_SYSENTER* system_call* tracesys secondary_startup_64* common_startup_64 __secondary_switched __primary_switched el0t_64_sync el0_sync el0_svc_naked ret_from_kernel_* start_kernel_thread ret_fast_syscall __sys_trace_return ret_from_syscall sysc_noemu kernel_thread_starter start_secondary_prolog"
	},
	{ NW_ROLE_PLUMBING,
	  "kthread worker_thread smpboot_thread_fn run_ksoftirqd do_syscall_64 x64_sys_call invoke_syscall el0_* el0t_* el1_* el1h_* do_el0_svc sysvec_* __sysvec_* common_interrupt __common_interrupt do_IRQ smp_apic_timer_interrupt irq_exit* __irq_exit_rcu irqentry_* call_on_irq_stack exit_to_user_mode* syscall_exit_* __switch_to __schedule schedule schedule_* preempt_schedule* finish_task_switch finish_lock_switch _stext __do_syscall system_call_exception do_trap_ecall_u handle_exception ret_from_exception handle_riscv_irq do_io_irq do_ext_irq __ret_from_fork call_with_stack irq_thread irq_thread_fn irq_forced_thread_fn do_one_initcall do_init_module load_module kernel_init kernel_init_freeable __x64_sys_* __ia32_sys_* __arm64_sys_* __s390x_sys_* __riscv_sys_* do_fast_syscall_32 __do_fast_syscall_32 do_int80_* run_timer_softirq __run_timers __run_timer_base expire_timers call_timer_fn tasklet_action* tasklet_hi_action net_rx_action __napi_poll napi_poll SyS_* sys_* ksys_* __se_sys_* vfs_read vfs_write __vfs_read __vfs_write new_sync_* vfs_ioctl do_vfs_ioctl full_proxy_* proc_reg_* kernfs_fop_* sysfs_kf_* dev_attr_* seq_read* iterate_dir task_work_run"
	},
	{ NW_ROLE_UNMASKS,
	  "_raw_spin_unlock_irq* _raw_read_unlock_irq* _raw_write_unlock_irq* finish_task_switch finish_lock_switch arch_local_irq_restore"
	},
	{ NW_ROLE_SCHEDULER,
	  "try_to_wake_up ttwu_* sched_* do_sched_* scheduler_tick __sched_setscheduler task_rq_lock __task_rq_lock double_rq_lock rto_* push_rt_task* pull_rt_task push_dl_task* pull_dl_task find_lowest_rq find_lock_lowest_rq load_balance newidle_balance update_blocked_averages enqueue_task* dequeue_task* update_curr*"
	},
	{ NW_ROLE_LIBRARY,
	  "rb_* __rb_* xa_* __xa_* xas_* __xas_* mas_* mt_* mtree_* radix_tree_* __radix_tree_* idr_* ida_* list_* __list_* llist_* klist_* bitmap_* __bitmap_* _find_* find_first_* sbitmap_* __sbitmap_* interval_tree_* rht_* rhashtable_* sg_* __sg_* strlen strnlen strcmp strncmp strchr strcpy strncpy strscpy sized_strscpy strncpy_from_user strnlen_user memcmp memchr* crc* csum_* do_csum sort sort_r bsearch int_sqrt refcount_* kref_* kobject_get kobject_put lockref_* percpu_counter_* _atomic_dec_and_lock* _copy_* copy_from_* copy_to_* __arch_copy_* __copy_* iov_iter_* fault_in_* __get_user* __put_user* readl* writel* regmap_* _regmap_* pci_conf1_* pci_mmcfg_* pci_bus_read_* pci_bus_write_* pci_read* pci_write* raw_pci_* __timer_delay __timer_const_udelay __loop_delay udelay get_cycles __wake_up* complete complete_all queue_work_on __queue_work queue_delayed_work_on mod_timer __mod_timer lock_timer_base add_wait_queue remove_wait_queue prepare_to_wait* finish_wait mutex_unlock __mutex_unlock_slowpath mutex_trylock up_read up_write down_read_trylock down_write_trylock skb_copy_bits skb_dequeue skb_queue_tail __ll_sc_* plpar_hcall* pSeries_lpar_* __arm_smccc_* ___ratelimit"
	},
	{ NW_ROLE_SERVICE,
	  "kfree* kvfree* kmalloc* __kmalloc* kmem_cache_alloc* kmem_cache_free* __kmem_cache_* krealloc* slab_free* __alloc_pages* __alloc_frozen_pages* alloc_pages* __folio_alloc* __free_pages* free_unref_* free_frozen_pages __free_frozen_pages lock_acquire lock_release __might_fault stack_trace_save* save_stack* stack_depot_* trace_event_* perf_trace_* ftrace_* vsnprintf __slab_alloc ___slab_alloc __slab_free mempool_alloc* mempool_free* dma_pool_alloc dma_pool_free __alloc_skb preempt_count_add preempt_count_sub wake_up_process wake_up_q get_random_*"
	},
	{ NW_ROLE_ENABLES,
	  "__setup_irq request_threaded_irq devm_request_threaded_irq enable_irq __irq_put_desc_unlock"
	},
	{ NW_ROLE_PRINTS,
	  "printk _printk vprintk* dev_vprintk_emit dev_printk_emit __dev_printk _dev_* dev_printk dev_err dev_warn dev_info __netdev_printk netdev_printk netdev_err netdev_warn netdev_info"
	},
	{ NW_ROLE_PREEMPTS,
	  "preempt_schedule* dynamic_preempt_schedule* arm64_preempt_schedule_irq __cond_resched* _cond_resched cond_resched_* yield"
	},
	{ NW_ROLE_THREAD, "kthread" },
	{ NW_ROLE_TICK,
	  "hrtimer_interrupt tick_* update_process_times watchdog_timer_fn arch_timer_handler_* enqueue_hrtimer __remove_hrtimer timerqueue_* gic_* rcu_core* rcu_process_callbacks run_rebalance_domains sched_balance_softirq run_timer_softirq"
	},
	{ NW_ROLE_CALLS_BACK, "call_timer_fn rcu_do_batch" },
	{ NW_ROLE_DELAYS,
	  "delay_* __delay* __udelay __ndelay __const_udelay udelay __timer_delay __timer_const_udelay __loop_delay cpu_relax rep_nop"
	},
	{ NW_ROLE_RECLAIMS,
	  "__alloc_pages_slowpath __alloc_pages_direct_* try_to_free_* try_to_compact_pages out_of_memory try_charge* mem_cgroup_charge* __memcg_kmem_charge* node_reclaim"
	},
	{}
};

/* Older kernels' ways to wait, and those that only show in a trace. */
static const struct {
	enum nw_wait_kind kind;
	const char *names;
} log_waits[] = {
	{ NW_WAIT_EVENT,
	  "context_switch __switch_to_asm __switch_to_xtra finish_task_switch _cond_resched __wait_on_bit_lock"
	},
	{ NW_WAIT_IO,
	  "__lock_page* sleep_on_page* sleep_on_buffer __io_schedule folio_put_wait_locked put_and_wait_on_page_locked"
	},
	{ NW_WAIT_RWSEM, "call_rwsem_down_* __rt_down_read rt_down_*" },
	{ NW_WAIT_MUTEX, "__mutex_fastpath_lock* __mutex_add_waiter" },
	{ NW_WAIT_RCU, "synchronize_sched* wait_rcu_gp _rcu_barrier _synchronize_rcu_expedited" },
	{}
};

/* Each driver has accessors of its own, whose names end alike. */
static const char register_reads[] = {
	"ioread* readl* rd32* rreg* r32 read8 read16 read32 read64 read_reg reg_read regmap_read"
};

static const char debug_checks[] = {
	"debug_object_* debug_check_* debug_dma_* kmemleak_alloc* kmemleak_free* kasan_* tsan_* msan_*"
};

/* First words that name no subsystem. */
static const char common_words[] = {
	"add_* alloc_* arch_* arm64_* call_* check_* clear_* copy_* del_* dev_* find_* finish_* flush_* free_* generic_* get_* handle_* init_* irq_* kernel_* ksys_* lock_* native_* prepare_* process_* put_* queue_* read_* release_* remove_* run_* set_* start_* stop_* sys_* task_* try_* update_* vfs_* wait_* wake_* write_* x64_* x86_*"
};

/* Whether what is left of @name from one of its words on is one of @patterns. */
static bool has_words(const char *name, const char *patterns)
{
	for (const char *word = name; *word; word++) {
		if ((word == name || word[-1] == '_') && nw_name_is(word, patterns))
			return true;
	}
	return false;
}

unsigned int nw_roles_in_log(const char *name)
{
	unsigned int found = nw_role_of(name) | (nw_awaits_callback(name) ? NW_ROLE_AWAITS : 0);

	for (const struct nw_role_names *list = log_roles; list->names; list++) {
		if (nw_name_is(name, list->names))
			found |= list->role;
	}
	if (has_words(name, register_reads))
		found |= NW_ROLE_READS;
	if (has_words(name, debug_checks))
		found |= NW_ROLE_SERVICE;
	return found;
}

enum nw_wait_kind nw_wait_kind_in_log(const char *name)
{
	unsigned int i = 0;

	while (log_waits[i].names && !nw_name_is(name, log_waits[i].names))
		i++;
	return log_waits[i].kind ?: nw_wait_kind_of(name);
}

bool nw_wraps_a_lock(const char *name)
{
	return has_words(name, "lock ilock lock_nested lock_irq lock_irqsave lock_bh lock_killable lock_interruptible unlock trylock");
}

bool nw_wraps_memory(const char *name)
{
	return has_words(name, "free put alloc free_* put_* alloc_*");
}

/* Whether @word, up to an underscore if @stem, is one of the first two words of @text. */
static bool is_first_word(const char *text, const char *word, bool stem)
{
	for (int words = 0; *text && words < 2; words += *text++ == ' ') {
		unsigned int len = 0;

		while (word[len] && word[len] == text[len] && (!stem || word[len] != '_'))
			len++;
		if (len >= 3 && word[len] == (stem ? '_' : '\0') &&
		    (text[len] < 'a' || text[len] > 'z'))
			return true;
	}
	return false;
}

bool nw_is_signed_by(const char *message, const char *function, const char *module)
{
	return is_first_word(message, module, false) || is_first_word(message, function, false) ||
	       (!nw_name_is(function, common_words) && is_first_word(message, function, true));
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
