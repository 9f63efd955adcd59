// SPDX-License-Identifier: GPL-2.0
/* The analysis of a running kernel and the report's words, on more CPUs than a guest can have. */
#include "arch/dump.h"
#include "kselftest_harness.h"
#include "watchdog/incident/symbol.h"
#include "watchdog/report/report.h"
#include "watchdog/report/samples.h"
#include "watchdog/snapshot/diagnose.h"

#define MS		1000000ULL
#define MAX_CPUS	1024
#define TEXT		0xffffffff81000000ULL
#define FUNCTION_SIZE	0x100
#define LOCK(n)		(0xffff888000000000ULL + 64 * (n))

/* The kernel's functions. Those from OTHERS up have long names that differ in a number. */
enum { SLOWPATH, CALL, XMIT, POLL, RESET, DISPATCH, SYSCALL, TRAP, THUNK, OTHERS };

static struct nw_stuck cpus[MAX_CPUS], oops;
static struct nw_saved_words saved[MAX_CPUS + 1];
static unsigned int nr_cpus;
static bool some_unwatched;
static char output[1 << 20];
static size_t logged;

static u64 address_of(unsigned int function)
{
	return TEXT + function * FUNCTION_SIZE + 0x10;
}

/* Further functions, which stack_of() names as it meets them. */
#define NAMED		(4 * MAX_CPUS)
static char *named[128];

static const char *name_at(u64 address)
{
	u64 index = (address - TEXT) / FUNCTION_SIZE - NAMED;

	return index < ARRAY_SIZE(named) ? named[index] : NULL;
}

void nw_name_frame(char *buf, size_t size, u64 frame)
{
	static const char *const names[] = {
		"queued_spin_lock_slowpath", "smp_call_function_single", "acme_xmit", "acme_poll",
		"acme_reset", "irq_work_single", "do_syscall_64", "asm_exc_int3",
		"__x86_return_thunk"
	};
	u64 at = nmiwatch_frame_address(frame) - TEXT, function = at / FUNCTION_SIZE;

	if (function < OTHERS || name_at(TEXT + at))
		snprintf(buf, size, "%s+%#llx/%#x", name_at(TEXT + at) ?: names[function],
			 at % FUNCTION_SIZE, FUNCTION_SIZE);
	else if (function < 2 * MAX_CPUS)
		snprintf(buf, size, "function_with_a_long_name_%llu+%#llx/%#x [a_long_module]",
			 function, at % FUNCTION_SIZE, FUNCTION_SIZE);
	else
		snprintf(buf, size, "%#llx", nmiwatch_frame_address(frame));
}

/* As much as arm64 has. */
bool nw_format_regs(const struct pt_regs *regs, unsigned int line, char *buf, size_t size)
{
	return line < 15 && snprintf(buf, size, "x%u: %060d", line, 0);
}

static void keep_line(struct nw_text *text, const char *line)
{
	size_t len = strlen(output);

	snprintf(output + len, sizeof(output) - len, "%s\n", line);
	logged += strlen("<2>[12345.123456][T12345] ") + strlen(line) + 1;
}

static void fill_stack(struct nw_stuck *s, unsigned int leaf, unsigned int caller)
{
	s->stack.frames[0] = nw_frame(NMIWATCH_FRAME_PC, address_of(leaf));
	s->stack.frames[1] = nw_frame(NMIWATCH_FRAME_RETURN, address_of(caller));
	for (int i = 2; i < NW_STACK_DEPTH; i++)
		s->stack.frames[i] = nw_frame(NMIWATCH_FRAME_RETURN, address_of(OTHERS + i));
	s->stack.nr_frames = NW_STACK_DEPTH;
	s->stack.context = NMIWATCH_CONTEXT_TASK;
	s->node.diagnosis = nw_diagnose_stack(&s->stack);
}

/* The next CPU, stuck for 10 s, with @held in a register. */
static struct nw_stuck *runs(unsigned int leaf, unsigned int caller, u64 held)
{
	unsigned int cpu = nr_cpus++;

	cpus[cpu] = (struct nw_stuck) {
		.node.cpu = cpu, .node.masked = true, .node.live.words = &saved[cpu],
		.node.live.waiting_ns = 10000 * MS, .node.live.stuck_ns = 10000 * MS,
		.tid = 100 + cpu, .comm = "worker", .start_ns = 10000 * MS,
	};
	saved[cpu].own[7] = held;
	fill_stack(&cpus[cpu], leaf, caller);
	return &cpus[cpu];
}

static struct nw_stuck *waits(unsigned int site, u64 lock, u64 held)
{
	struct nw_stuck *s = runs(SLOWPATH, site, held);

	s->node.live.lock = lock;
	return s;
}

/* A task on CPU 5, a second before the waits began. */
static void oopsed(const struct nw_saved_words *words)
{
	oops.node = (struct nw_node) {
		.cpu = 5, .dead = true, .live.free_ns = 9000 * MS, .live.words = words,
	};
	fill_stack(&oops, RESET, POLL);
}

static void analyse(struct nw_analysis *analysis)
{
	analysis->now = 20000 * MS;
	analysis->subject = &cpus[0].node;
	nw_graph_init(&analysis->graph, nw_compare_functions);
	analysis->graph.incomplete = some_unwatched;
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
		nw_add_stuck(&analysis->graph, &cpus[cpu]);
	if (oops.node.dead)
		nw_add_stuck(&analysis->graph, &oops);
	nw_analyse(analysis);
}

/* The report on CPU 0, with the deepest stack and the most modules that there can be. */
static const char *report(void)
{
	static struct nw_text text = { .emit = keep_line };
	static struct nw_sample sample;
	static struct nw_report all;
	static struct nw_incident incident = { .passed = 1 << NW_LOCKUP, .length.ns = 10000 * MS };
	static struct nw_samples samples;

	for (int i = 0; i < NMIWATCH_MAX_STACK; i++)
		sample.frames[i] = cpus->stack.frames[i < NW_STACK_DEPTH ? i : 2];
	sample.nr_frames = NMIWATCH_MAX_STACK;
	nw_profile_add(&samples.profile, &sample);
	all = (struct nw_report) {
		&incident, &samples, 10000 * MS, "cycles", false, &sample, (void *)&all
	};
	for (size_t i = 0; i < sizeof(all.machine.modules) - 1; i++)
		all.machine.modules[i] = i % 10 ? 'm' : ' ';
	analyse(&all.analysis);
	nw_say_report(&text, &all);
	return output;
}

static bool says(const char *words)
{
	const char *text = *output ? output : report();

	return strstr(text, words);
}

TEST(a_pile_up_of_1024_cpus_fits_8_kb_with_the_verdict_first)
{
	while (nr_cpus < MAX_CPUS - 1)
		waits(XMIT, LOCK(0), 0);
	runs(POLL, RESET, LOCK(0));
	EXPECT_TRUE(says("in acme_xmit\nnmiwatch: likely cause: acme_poll on cpu 1023,"));
	EXPECT_TRUE(says(" which holds the lock\nCPU: 0"));
	EXPECT_TRUE(says("waiting for one lock, in acme_xmit: cpus 0-1022 "));
	EXPECT_TRUE(says("interrupts off\n acme_poll+0x10/0x100\n acme_reset+"));
	EXPECT_LE(logged, 8192);
}

TEST(so_do_1024_cpus_that_are_each_stuck_in_their_own_way)
{
	for (unsigned int i = 0; i < MAX_CPUS - 1; i++) {
		if (i % 2)
			runs(OTHERS + i, RESET, 0);
		else
			waits(OTHERS + i, LOCK(i % 100), 0);
	}
	runs(POLL, RESET, LOCK(0));
	EXPECT_TRUE(says("likely holder: cpu 1023,"));
	EXPECT_TRUE(says("interrupts off\n acme_poll+"));
	EXPECT_TRUE(says(" more lines are left out\n"));
	EXPECT_LE(logged, 8192);
}

TEST(a_list_of_scattered_cpus_is_cut_and_counted)
{
	while (nr_cpus < MAX_CPUS)
		waits(XMIT, LOCK(nr_cpus % 2), 0);
	EXPECT_TRUE(says(" and more, 512 in all"));
}

TEST(of_two_candidates_without_evidence_neither_is_accused)
{
	waits(XMIT, LOCK(0), 0);
	runs(POLL, RESET, 0);
	runs(RESET, POLL, 0);
	EXPECT_FALSE(says("likely"));
	EXPECT_TRUE(says("possible holder: cpu 1,"));
	EXPECT_TRUE(says("possible holder: cpu 2,"));
}

TEST(the_only_candidate_is_accused)
{
	waits(XMIT, LOCK(0), 0);
	runs(POLL, RESET, 0);
	EXPECT_TRUE(says("likely cause: acme_poll on cpu 1,"));
}

TEST(but_not_while_some_cpu_is_unwatched)
{
	waits(XMIT, LOCK(0), 0);
	runs(POLL, RESET, 0);
	some_unwatched = true;
	EXPECT_FALSE(says("likely"));
}

TEST(a_cpu_that_has_scheduled_since_the_wait_began_holds_nothing)
{
	waits(XMIT, LOCK(0), 0);
	runs(POLL, RESET, LOCK(0))->node.live.free_ns = 10001 * MS;
	EXPECT_FALSE(says("holder"));
	EXPECT_TRUE(says("cause not found"));
}

TEST(an_oops_does_not_excuse_a_holder_that_has_the_address)
{
	waits(XMIT, LOCK(0), 0);
	runs(POLL, RESET, LOCK(0));
	oopsed(&saved[MAX_CPUS]);
	EXPECT_TRUE(says("likely cause: acme_poll on cpu 1,"));
	EXPECT_TRUE(says("earlier, cpu 5,"));
}

TEST(between_an_oops_and_a_live_candidate_without_evidence_neither_is_accused)
{
	waits(XMIT, LOCK(0), 0);
	runs(POLL, RESET, 0);
	oopsed(NULL);
	EXPECT_FALSE(says("likely"));
	EXPECT_TRUE(says("earlier, cpu 5,"));
}

TEST(a_cpu_that_calls_a_waiter_is_not_its_holder_for_that)
{
	waits(XMIT, LOCK(0), 0);
	runs(CALL, RESET, 0)->node.masked = false;
	EXPECT_FALSE(says("likely"));
	EXPECT_TRUE(says("possible holder: cpu 1,"));
}

TEST(waiters_without_an_address_are_grouped_by_call_site)
{
	waits(XMIT, 0, 0);
	waits(POLL, 0, 0);
	waits(XMIT, 0, 0);
	EXPECT_TRUE(says("waiting for a lock, in acme_xmit: cpus 0,2\n"));
	EXPECT_TRUE(says("waiting for a lock, in acme_poll: cpus 1\n"));
}

TEST(a_chain_is_followed_through_a_lock_and_a_call)
{
	waits(XMIT, LOCK(0), 0)->node.masked = false;
	runs(CALL, RESET, LOCK(0))->node.masked = false;
	runs(POLL, RESET, 0)->node.live.free_ns = 10001 * MS;
	EXPECT_TRUE(says("likely cause: acme_poll on cpu 2,"));
	EXPECT_TRUE(says("and so cannot answer; cpu 0 waits for it by way of cpu 1"));
}

TEST(a_call_is_not_blamed_on_one_of_two_causes_unless_the_other_came_much_later)
{
	struct nw_analysis analysis;

	runs(CALL, RESET, 0);
	runs(CALL, RESET, 0)->node.live.stuck_ns = 8000 * MS;
	runs(XMIT, RESET, 0)->node.live.stuck_ns = 4000 * MS;
	runs(POLL, RESET, 0);
	analyse(&analysis);
	EXPECT_EQ(cpus[0].node.edge.to, &cpus[3].node);
	EXPECT_EQ(cpus[1].node.edge.to, NULL);
}

TEST(a_chain_of_locks_is_one_cause_for_a_caller_in_whatever_order)
{
	runs(CALL, RESET, 0)->node.live.free_ns = 10001 * MS;
	runs(POLL, RESET, LOCK(1));
	waits(RESET, LOCK(1), LOCK(0));
	waits(XMIT, LOCK(0), 0);
	EXPECT_TRUE(says("likely cause: acme_poll on cpu 1,"));
}

TEST(a_holder_that_calls_its_own_waiter_is_a_deadlock)
{
	waits(XMIT, LOCK(0), 0);
	runs(CALL, RESET, LOCK(0))->node.masked = false;
	EXPECT_TRUE(says("cause: acme_reset on cpu 1, in a deadlock with acme_xmit on cpu 0"));
}

TEST(a_deadlock_without_addresses_says_what_else_it_could_be)
{
	waits(XMIT, LOCK(0), 0);
	waits(POLL, LOCK(1), 0);
	EXPECT_TRUE(says("in a deadlock with acme_xmit on cpu 0; or else one of the locks"));
}

TEST(a_ring_of_three_is_one_deadlock)
{
	waits(XMIT, LOCK(0), LOCK(2));
	waits(POLL, LOCK(1), LOCK(0));
	waits(RESET, LOCK(2), LOCK(1));
	EXPECT_TRUE(says("likely cause: acme_poll on cpu 1,"));
	EXPECT_TRUE(says("in a deadlock with acme_xmit on cpu 0 and acme_reset on cpu 2\n"));
}

static void waits_silently(unsigned int site)
{
	struct nw_stuck *s = waits(site, 0, 0);

	s->node.live.words = NULL;
	s->node.live.from_memory = true;
}

TEST(a_silent_waiter_may_have_just_taken_the_lock_so_no_bystander_is_blamed)
{
	waits_silently(XMIT);
	runs(POLL, RESET, 0);
	EXPECT_TRUE(says("cause not found: nothing proves who holds the lock"));
	EXPECT_TRUE(says("possible holder: cpu 1,"));
	EXPECT_TRUE(says("possible holder: cpu 0,"));
}

TEST(two_silent_waiters_prove_no_deadlock)
{
	waits_silently(XMIT);
	waits_silently(POLL);
	EXPECT_TRUE(says("cause not found: nothing proves who holds the lock"));
}

TEST(a_silent_waiter_does_not_hide_a_holder_that_has_the_address)
{
	waits_silently(XMIT);
	waits(XMIT, LOCK(0), 0);
	runs(POLL, RESET, LOCK(0));
	EXPECT_TRUE(says("likely cause: acme_poll on cpu 2,"));
}

TEST(only_a_cpu_that_retires_next_to_nothing_is_said_to_wait_on_hardware)
{
	static struct nw_text text = { .emit = keep_line, .budget = 1000 };
	static struct nw_profile profile = { .samples = 1000 };
	static struct nw_incident incident = {
		.counters = { { 1 }, { "instructions" } },
		.counts = { .span_ns = 1000 * MS, .deltas = { 4000000 } },
	};

	nw_say_counts(&text, &incident, &profile);
	incident.counts.deltas[0] = 70000000;
	nw_say_counts(&text, &incident, &profile);
	EXPECT_TRUE(says("instructions 4000000, little but our own NMIs': it waits on hardware\n"));
	EXPECT_TRUE(says("instructions 70000000\n"));
}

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

/* From names, innermost first. A '!' marks one that an interrupt or exception interrupted. */
static struct nw_stack stack_of(const char *text)
{
	struct nw_stack stack = { .context = NMIWATCH_CONTEXT_TASK };
	static unsigned int nr_named;

	while (*text) {
		bool exact = !stack.nr_frames || *text == '!';
		size_t len;

		text += *text == '!';
		len = strcspn(text, " ");
		named[nr_named] = strndup(text, len);
		stack.frames[stack.nr_frames++] =
			nw_frame(exact ? NMIWATCH_FRAME_PC : NMIWATCH_FRAME_RETURN,
				 address_of(NAMED + nr_named++));
		text += len + strspn(text + len, " ");
	}
	return stack;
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
