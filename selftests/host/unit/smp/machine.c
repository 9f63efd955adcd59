// SPDX-License-Identifier: GPL-2.0
/* The machine of machine.h: its CPUs' state, and what the files under test call. */
#include <stdlib.h>

#include "arch/dump.h"
#include "compat/slab.h"
#include "health.h"
#include "history.h"
#include "log.h"
#include "machine.h"
#include "memory.h"
#include "thread.h"
#include "watchdog/detect/check_rate.h"
#include "watchdog/detect/knobs.h"
#include "watchdog/detect/silence.h"
#include "watchdog/incident/symbol.h"
#include "watchdog/report/causes.h"
#include "watchdog/report/drain.h"
#include "watchdog/snapshot/flood.h"
#include "watchdog/snapshot/lock.h"
#include "watchdog/snapshot/observe.h"
#include "watchdog/snapshot/oops.h"
#include "watchdog/snapshot/records.h"
#include "watchdog/snapshot/sleeper.h"

#define TEXT		0xffffffff81000000ULL
#define FUNCTION_SIZE	0x100
#define BEAT_NS		(THRESH_NS / 4)
#define OUTPUT_BYTES	BIT(20)
#define STORES_AHEAD	4

unsigned int nr_cpu_ids, this_cpu, nw_all_cpu_backtrace, nw_shadow;
int preempted_cpu = -1;
u64 clock_ns, work;
bool in_printer;
char output[OUTPUT_BYTES];
void (*on_lookup)(void);

DEFINE_PER_CPU(struct nw_rates, nw_cpu_rates);
DEFINE_PER_CPU(struct nw_check_rate, nw_check_rates);
struct nw_cpu_incidents *nw_incidents;
struct nw_history *nw_histories;

static struct nw_check checks[MAX_CPUS];
static struct nw_sample samples[MAX_CPUS];
static struct nw_outlook outlooks[MAX_CPUS];
static u64 left_loop_ns[MAX_CPUS];
static struct nw_report_buffer *buffer;
static void (*interrupt)(void);
static u64 interrupt_at;

/* The compiler puts a call into each basic block of the files under test. */
void __sanitizer_cov_trace_pc(void)
{
	void (*handler)(void) = interrupt;
	unsigned int cpu = this_cpu;
	bool printing = in_printer;

	if (++work != interrupt_at || !handler)
		return;
	interrupt = NULL;
	in_printer = false;
	handler();
	in_printer = printing;
	this_cpu = cpu;
}

void interrupt_after(unsigned int blocks, void (*handler)(void))
{
	interrupt_at = work + blocks;
	interrupt = handler;
}

bool was_interrupted(void)
{
	return !xchg(&interrupt, NULL);
}

unsigned int cpumask_next(int cpu, const struct cpumask *mask)
{
	for (unsigned int nr = cpu + 1; nr < nr_cpu_ids; nr += BITS_PER_LONG - nr % BITS_PER_LONG) {
		unsigned long rest = mask->bits[nr / BITS_PER_LONG] >> nr % BITS_PER_LONG;

		if (rest)
			return nr + __builtin_ctzl(rest);
	}
	return nr_cpu_ids;
}

/* Each block points to the one before, so that none has leaked. */
void *nw_alloc(size_t size)
{
	static void **last;
	void **block = calloc(1, 2 * sizeof(*block) + size);

	*block = last;
	last = block;
	return block + 2;
}

void *nw_alloc_percpu_bytes(size_t size, size_t align)
{
	return nw_alloc(size * nr_cpu_ids);
}

void nw_printk(const char *fmt, ...)
{
	static size_t len;
	va_list args;

	va_start(args, fmt);
	len += vscnprintf(output + len, sizeof(output) - len, fmt, args);
	va_end(args);
}

unsigned int count_lines(const char *words)
{
	unsigned int count = 0;

	for (const char *at = output; (at = strstr(at, words)); at++)
		count++;
	return count;
}

u64 address_of(unsigned int function)
{
	return TEXT + function * FUNCTION_SIZE;
}

void nw_name_frame(char *buf, size_t size, u64 frame)
{
	static const char *const names[] = {
		"queued_spin_lock_slowpath", "smp_call_function_single", "irq_work_single",
		"acme_xmit", "acme_poll"
	};
	u64 at = nmiwatch_frame_address(frame) - TEXT, function = at / FUNCTION_SIZE;

	if (on_lookup)
		on_lookup();
	if (function < OTHERS)
		snprintf(buf, size, "%s+%#llx/%#x", names[function], at % FUNCTION_SIZE,
			 FUNCTION_SIZE);
	else if (function < OTHERS + MAX_CPUS)
		snprintf(buf, size, "other_%llu+%#llx/%#x", function, at % FUNCTION_SIZE,
			 FUNCTION_SIZE);
	else
		snprintf(buf, size, "%#llx", nmiwatch_frame_address(frame));
}

bool vcpu_is_preempted(unsigned int cpu)
{
	return cpu == preempted_cpu;
}

struct nw_limits nw_limits(unsigned int cpu)
{
	return nw_make_limits(THRESH_NS / MS, 0, false, 0);
}

const struct nw_check *nw_last_check(unsigned int cpu)
{
	return &checks[cpu];
}

u64 nw_quiet_ns(unsigned int cpu)
{
	return 0;
}

bool nw_is_silent(unsigned int cpu)
{
	const struct nw_incident *silence = nw_incident(cpu, NW_KIND_SILENCE);

	return silence->passed && silence->length.ns >= THRESH_NS / 2;
}

bool nw_copy_snapshot(unsigned int cpu, bool remote, struct nw_snapshot *to)
{
	*to = (struct nw_snapshot) { .time_ns = clock_ns, .view = { clock_ns, 0, outlooks[cpu] } };
	nw_stack_of(&to->stack, &samples[cpu]);
	return true;
}

const struct nw_saved_words *nw_saved_words_of(unsigned int cpu, bool remote)
{
	static const struct nw_saved_words zeros;

	return &zeros;
}

u64 nw_awaited_lock(const struct nw_snapshot *snapshot, u64 since_ns)
{
	return snapshot->view.outlook.lock;
}

u64 nw_last_seen_in(unsigned int cpu, u64 function)
{
	u64 place = nw_function_start(nw_frame_function(samples[cpu].frames[0]));

	return place == function ? left_loop_ns[cpu] ?: clock_ns : 0;
}

static bool has_call(unsigned int cpu, u64 word)
{
	return !cpu;
}

const struct nw_live_ops nw_records = { .has_call = has_call };

const char *nw_source_name(enum nw_source source)
{
	return "cycles";
}

/* It has had no oops, and has no past samples, registers, modules or console to tell of. */
bool nw_latest_oops(struct nw_stuck *oops) { return false; }
bool nw_history(unsigned int cpu, unsigned int age, struct nw_sample *sample) { return false; }
bool nw_format_regs(const struct pt_regs *r, unsigned int n, char *to, size_t max) { return false; }
void nw_describe_machine(struct nw_machine *machine, const struct pt_regs *regs) { }
void nw_find_flood(struct nw_machine *machine, struct nw_flood *scratch) { }
atomic64_t nw_lost_ns;
void nw_copy_begin(const void *owner) { }
void nw_copy_line(const char *line) { }
void nw_copy_end(void) { }
void nw_say_copy_if_lost(const void *owner) { }
void nw_kick_healthy_other(void) { }
bool nw_in_thread(void) { return in_printer; }
void nw_count_verdict(const char *kind, const char *confidence, u64 culprit) { }

/* Nor has it slabs, complaints or tasks that sleep. */
bool nw_find_slab_object(u64 at, char *cache, size_t size, unsigned int *offset) { return false; }
bool nw_describe_sleeper(struct nw_stuck *to, struct nw_saved_words *w, u32 tid) { return false; }
bool nw_has_exited(u32 tid) { return false; }
void nw_search_sleepers(u64 lock, void (*done)(void)) { done(); }
bool nw_is_searching_sleepers(void) { return false; }
u32 nw_found_sleeper(void) { return 0; }
void nw_queue_work(void) { }

unsigned int nw_find_complaints(struct nw_complaint *found, unsigned int max, u64 max_age_ns,
				char *line, size_t line_size)
{
	return 0;
}

void take_nmi(void)
{
	nw_set_overflow_time(clock_ns);
	nw_stand_as_counting();
	nw_histories[this_cpu].last_ns = clock_ns;
}

void beat(void)
{
	nw_set_deadline(clock_ns + BEAT_NS);
}

void boot(unsigned int nr_cpus)
{
	nr_cpu_ids = nr_cpus;
	clock_ns = 100 * THRESH_NS;
	nw_incidents = nw_alloc_percpu(struct nw_cpu_incidents);
	nw_histories = nw_alloc_percpu(struct nw_history);
	buffer = nw_alloc_report_buffer();
	if (nw_pending_setup() || nw_incident_log_setup() || nw_drain_setup())
		abort();
	for_each_possible_cpu(this_cpu) {
		nw_cpu_rates[this_cpu] = (struct nw_rates) {
			.source = NW_SOURCE_CYCLES, .watch_ns = PERIOD_NS, .beat_ns = BEAT_NS,
		};
		take_nmi();
		beat();
		nw_set_in_ring(true);
	}
	this_cpu = 0;
}

static struct nw_incident *own(enum nw_kind kind)
{
	return &nw_incidents[this_cpu].of[kind];
}

struct nw_outlook *outlook(void)
{
	return &outlooks[this_cpu];
}

void leave_loop(void)
{
	left_loop_ns[this_cpu] = clock_ns;
}

/* All have stores ahead that nobody waits for, which a search has to get past. */
static void look_at_code(unsigned int leaf)
{
	struct nw_write *write = outlook()->writes;

	*outlook() = (struct nw_outlook) {
		.whole = true,
		.lock = leaf == SLOWPATH ? LOCK(0) : 0,
		.call = leaf == CALL ? WORD(this_cpu) : 0,
	};
	for (unsigned int i = 1; i <= STORES_AHEAD; i++)
		*write++ = (struct nw_write) { WORD(this_cpu) + 8 * i, address_of(leaf), 8 };
	if (leaf == POLL)
		*write++ = (struct nw_write) { LOCK(0), address_of(leaf), 4, NW_WRITE_UNLOCK };
	outlook()->nr_writes = write - outlook()->writes;
	left_loop_ns[this_cpu] = 0;
}

void begin(enum nw_kind kind, unsigned int leaf, unsigned int caller)
{
	struct nw_sample *sample = &samples[this_cpu];

	*own(kind) = (struct nw_incident) {
		.kind = kind, .cpu = this_cpu, .start_ns = clock_ns, .length.last_ns = clock_ns,
		.passed = BIT(NW_OPEN) | BIT(NW_TRACKED) | BIT(NW_CONFIRMED),
	};
	if (kind == NW_KIND_SILENCE)
		return;
	*sample = (struct nw_sample) { .context = NMIWATCH_CONTEXT_TASK, .nr_frames = 2 };
	/* No two neighbours are at the same instruction. */
	sample->frames[0] = nw_frame(NMIWATCH_FRAME_PC, address_of(leaf) + this_cpu % 64);
	sample->frames[1] = nw_frame(NMIWATCH_FRAME_RETURN, address_of(caller) + 1);
	nw_profile_clear(&nw_incidents[this_cpu].samples[kind].profile);
	nw_profile_add(&nw_incidents[this_cpu].samples[kind].profile, sample);
	look_at_code(leaf);
	if (kind == NW_KIND_STALL)
		nw_set_stuck(true);
}

const struct nw_incident *advance(enum nw_kind kind)
{
	own(kind)->length.ns = clock_ns - own(kind)->start_ns;
	own(kind)->length.last_ns = clock_ns;
	return own(kind);
}

struct nw_pending *pending_of(enum nw_kind kind)
{
	return nw_pending(this_cpu, nw_is_lockup(own(kind)) ? NW_HARD : NW_SOFT);
}

bool post_report(enum nw_kind kind, enum nw_state state)
{
	struct nw_pulse pulse = { .regs = &(struct pt_regs) {}, .sample = &samples[this_cpu] };
	bool live = kind != NW_KIND_SILENCE;

	if (!nw_pending_claim(nw_pending(this_cpu, state == NW_LOCKUP ? NW_HARD : NW_SOFT)))
		return false;
	own(kind)->passed |= BIT(state);
	nw_pending_fill(pending_of(kind), advance(kind),
			&nw_incidents[this_cpu].samples[kind], live ? &pulse : NULL, THRESH_NS);
	nw_post_report(pending_of(kind));
	return true;
}

void end(enum nw_kind kind)
{
	nw_post_end(pending_of(kind), &advance(kind)->length, true);
	own(kind)->passed = 0;
	nw_set_stuck(false);
}

void drain(void)
{
	nw_set_attention(false);
	in_printer = true;
	nw_drain(buffer);
	in_printer = false;
}
