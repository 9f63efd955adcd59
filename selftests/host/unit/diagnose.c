// SPDX-License-Identifier: GPL-2.0
/* What a CPU does, and in which function, as far as its samples tell. */
#include "kselftest_harness.h"
#include "scene.h"

TEST(a_storm_is_blamed_on_the_innermost_handler)
{
	static const unsigned int functions[] = { POLL, DISPATCH, RESET, DISPATCH };
	struct nw_profile profile = {};

	/* Two samples in acme_poll, and one in acme_reset, which dispatches it. */
	for (int i = 0; i < 3; i++) {
		struct nw_sample sample = {};

		for (size_t j = i < 2 ? 0 : 2; j < ARRAY_SIZE(functions); j++)
			sample.frames[sample.nr_frames++] =
				nw_frame(NMIWATCH_FRAME_RETURN, address_of(functions[j]));
		nw_profile_add(&profile, &sample);
	}
	EXPECT_TRUE(nw_in_same_function(nw_diagnose_storm(&profile).handler, address_of(POLL)));
}

/* Linux 6.1 gives it a size that is negative. */
TEST(a_modules_last_variable_does_not_take_in_any_code)
{
	struct nw_symbol symbol;

	nw_lookup(&symbol, LAST_VARIABLE);
	EXPECT_STREQ("acme_state [acme]", symbol.text);
	EXPECT_NE(0, symbol.size);
	EXPECT_FALSE(nw_symbol_has(&symbol, address_of(POLL)));
}

TEST(a_common_stack_survives_a_crowd_of_rare_ones)
{
	struct nw_sample sample = { .nr_frames = 2 };
	struct nw_profile profile = {};

	sample.frames[0] = nw_frame(NMIWATCH_FRAME_PC, address_of(POLL));
	for (int i = 0; i < 3000; i++) {
		sample.frames[1] = nw_frame(NMIWATCH_FRAME_RETURN, address_of(i % 3 ? i : 0));
		nw_profile_add(&profile, &sample);
	}
	EXPECT_EQ(profile.stacks[0].count, 1000);
	EXPECT_EQ(profile.samples, 3000);
}

TEST(a_leaf_is_not_taken_for_its_caller_though_they_share_a_link_register)
{
	struct nw_sample sample = { .nr_frames = 2 };
	struct nw_profile profile = {};

	sample.frames[1] = nw_frame(NMIWATCH_FRAME_LINK, address_of(POLL));
	for (int i = 0; i < 30; i++) {
		sample.frames[0] = nw_frame(NMIWATCH_FRAME_PC, address_of(i % 3 ? POLL : 100) + i);
		nw_profile_add(&profile, &sample);
	}
	ASSERT_EQ(profile.nr_stacks, 2);
	EXPECT_EQ(profile.stacks[0].count, 20);
	EXPECT_LT(profile.stacks[0].high_pc - profile.stacks[0].low_pc, FUNCTION_SIZE);
}

TEST(an_earlier_system_call_does_not_move_the_blame_to_the_kernels_entry)
{
	struct nw_sample sample = { .nr_frames = 2, .context = NMIWATCH_CONTEXT_TASK };
	struct nw_profile profile = {};

	sample.frames[1] = nw_frame(NMIWATCH_FRAME_RETURN, address_of(SYSCALL));
	for (int i = 0; i < 20; i++) {
		sample.frames[0] = nw_frame(NMIWATCH_FRAME_PC, address_of(i < 3 ? 100 : POLL));
		nw_profile_add(&profile, &sample);
	}
	EXPECT_EQ(nw_diagnose(&profile).place, address_of(POLL));
}

/* The place of a loop whose samples are @leaf's and @stray's, 3 to 1, with the same caller. */
static u64 place_beside(unsigned int leaf, unsigned int stray)
{
	struct nw_profile profile = {
		.nr_stacks = 2, .stacks = { { .count = 3 }, { .count = 1 } },
	};

	profile.stacks[0].stack = runs(leaf, RESET, 0)->stack;
	profile.stacks[1].stack = runs(stray, RESET, 0)->stack;
	return nw_diagnose(&profile).place;
}

TEST(a_function_that_frame_pointers_skip_has_not_returned)
{
	EXPECT_EQ(place_beside(POLL, TRAP), address_of(POLL));
	EXPECT_EQ(place_beside(POLL, THUNK), address_of(POLL));
	EXPECT_EQ(place_beside(POLL, 2 * MAX_CPUS), address_of(POLL));
}

TEST(but_one_that_takes_turns_with_another_has)
{
	EXPECT_TRUE(nw_in_same_function(place_beside(POLL, XMIT), address_of(RESET)));
}

/* The place of a stall: 'p' is 50 ms in acme_poll, 'x' in acme_xmit, and '.' a second unseen. */
static const char *place_after(const char *course)
{
	struct nw_sample sample = { .nr_frames = 2, .context = NMIWATCH_CONTEXT_TASK };
	static struct nw_symbol place;
	struct nw_profile profile = {};

	for (; *course; course++) {
		sample.time_ns += (*course == '.' ? 1000 : 50) * MS;
		if (*course == '.')
			continue;
		sample.frames[0] = nw_frame(NMIWATCH_FRAME_PC,
					    address_of(*course == 'p' ? POLL : XMIT));
		sample.frames[1] = nw_frame(NMIWATCH_FRAME_RETURN, address_of(RESET) + *course);
		nw_profile_add(&profile, &sample);
	}
	nw_lookup(&place, nw_diagnose(&profile).place);
	return place.text;
}

TEST(what_came_before_a_loop_does_not_move_the_blame_to_its_caller)
{
	EXPECT_STREQ(place_after("xppppppp"), "acme_poll");
	EXPECT_STREQ(place_after("xxxxpppppppppppppppp"), "acme_poll");
}

TEST(unless_it_took_long_or_came_back_or_there_are_too_few_samples_to_tell)
{
	EXPECT_STREQ(place_after("xxxxxxpppppppppppppp"), "acme_reset");
	EXPECT_STREQ(place_after("xpppppppppppppppxppp"), "acme_reset");
	EXPECT_STREQ(place_after("xpp"), "acme_reset");
}

TEST(a_stray_sample_long_after_a_loop_does_not_make_that_the_way_in)
{
	EXPECT_STREQ(place_after("pppppppppppppppppppp....x"), "acme_poll");
}

/* The symptom of a hog: 'w' is a sample in a wait for a lock, and 'i' one in an interrupt of it. */
static enum nw_symptom symptom_after(const char *course)
{
	struct nw_stack waiting = stack_of("_raw_spin_lock acme_xmit");
	struct nw_stack interrupted = stack_of("acme_poll asm_common_interrupt !_raw_spin_lock");
	struct nw_profile profile = {};

	interrupted.context = NMIWATCH_CONTEXT_HARDIRQ;
	for (; *course; course++) {
		const struct nw_stack *stack = *course == 'w' ? &waiting : &interrupted;
		struct nw_sample sample = { .nr_frames = stack->nr_frames };

		sample.context = stack->context;
		memcpy(sample.frames, stack->frames, sizeof(stack->frames));
		nw_profile_add(&profile, &sample);
	}
	return nw_diagnose(&profile).symptom;
}

TEST(a_waiter_stays_one_however_much_of_its_time_interrupts_take)
{
	EXPECT_EQ(symptom_after("wwiwwiwwiwwiwwiwwi"), NW_SYMPTOM_LOCK);
	EXPECT_EQ(symptom_after("iiiiwiiiiwiiiiwiiiiwii"), NW_SYMPTOM_LOCK);
}

TEST(but_not_once_an_interrupt_does_not_return)
{
	EXPECT_EQ(symptom_after("wwwwwwwwiiiiiiiiiiii"), NW_SYMPTOM_HANDLER);
	EXPECT_EQ(symptom_after("iiiiiiiw"), NW_SYMPTOM_HANDLER);
}

TEST(our_breakpoint_on_touches_is_no_part_of_a_stack_but_an_interrupt_there_is)
{
	struct nw_stack trapped = stack_of("exc_int3 asm_exc_int3 !arch_touch_nmi_watchdog acme_xmit");
	struct nw_stack other = stack_of("exc_int3 asm_exc_int3 !acme_poll acme_xmit");
	struct nw_stack interrupted =
		stack_of("acme_poll asm_common_interrupt !arch_touch_nmi_watchdog acme_xmit");

	EXPECT_EQ(nw_frames_in_probe(trapped.frames, trapped.nr_frames), 2);
	EXPECT_EQ(nw_frames_in_probe(other.frames, other.nr_frames), 0);
	EXPECT_EQ(nw_frames_in_probe(interrupted.frames, interrupted.nr_frames), 0);
}

static bool shows(const char *text, enum nw_symptom symptom, const char *place)
{
	struct nw_stack stack = stack_of(text);
	struct nw_diagnosis found = nw_diagnose_stack(&stack);

	return found.symptom == symptom && (!place || !strcmp(name_at(found.place), place));
}

#define PV_LOCK "__pv_queued_spin_lock_slowpath _raw_spin_lock acme_xmit"

TEST(waiters_on_hyper_v_xen_and_tdx_are_waiters)
{
	static const char *const stacks[] = {
		"native_read_msr hv_qlock_wait " PV_LOCK,
		"xen_hypercall_sched_op xen_poll_irq_timeout xen_poll_irq xen_qlock_wait " PV_LOCK,
		"evtchn_fifo_is_pending xen_test_irq_pending xen_qlock_wait " PV_LOCK,
		"__tdcall_saved_ret __tdx_hypercall __halt tdx_halt tdx_safe_halt kvm_wait "
		PV_LOCK,
		"__tdx_hypercall __halt tdx_handle_virt_exception exc_virtualization_exception asm_exc_virtualization_exception !native_halt kvm_wait "
		PV_LOCK,
		"sev_es_ghcb_hv_call vc_handle_msr vc_handle_exitcode vc_raw_handle_exception kernel_exc_vmm_communication asm_exc_vmm_communication !native_read_msr hv_qlock_wait "
		PV_LOCK,
	};

	for (size_t i = 0; i < ARRAY_SIZE(stacks); i++) {
		EXPECT_TRUE(shows(stacks[i], NW_SYMPTOM_LOCK, "acme_xmit"))
			TH_LOG("%s", stacks[i]);
	}
}

TEST(what_interrupts_a_waiter_or_follows_an_unlock_does_not_wait)
{
	EXPECT_TRUE(shows("acme_poll asm_common_interrupt !native_safe_halt kvm_wait " PV_LOCK,
			  NW_SYMPTOM_SPIN, "acme_poll"));
	EXPECT_TRUE(shows("acme_poll do_softirq __local_bh_enable_ip _raw_spin_unlock_bh acme_xmit",
			  NW_SYMPTOM_SPIN, "acme_poll"));
}

TEST(each_way_of_printing_through_nbcon_drains_the_console)
{
	static const char *const stacks[] = {
		"acme_write nbcon_emit_next_record __nbcon_atomic_flush_pending_con vprintk_emit",
		"acme_write __nbcon_atomic_flush_pending_con nbcon_device_release acme_xmit",
		"acme_write nbcon_emit_next_record nbcon_emit_one nbcon_kthread_func kthread",
		"prb_read_valid printk_get_next_message nbcon_kthread_func kthread",
		"acme_write console_flush_one_record legacy_kthread_func kthread",
	};

	for (size_t i = 0; i < ARRAY_SIZE(stacks); i++) {
		EXPECT_TRUE(shows(stacks[i], NW_SYMPTOM_CONSOLE, NULL))
			TH_LOG("%s", stacks[i]);
	}
}

TEST_HARNESS_MAIN
