// SPDX-License-Identifier: GPL-2.0
/* The scene of scene.h: its kernel's symbols and records, and the way from it to a report. */
#include "arch/dump.h"
#include "compat/slab.h"
#include "scene.h"
#include "watchdog/snapshot/conclude.h"

#define TEXT 0xffffffff81000000ULL

struct nw_stuck cpus[MAX_CPUS];
struct nw_saved_words saved[MAX_CPUS + 1];
unsigned int nr_cpus, subject, name_padding;
bool some_unwatched;
const struct nw_stuck *on_record;
size_t logged;

static struct nw_stuck oops, sleeper;
static struct nw_report all;
static char output[1 << 20];

u64 address_of(unsigned int function)
{
	return TEXT + function * FUNCTION_SIZE + 0x10;
}

/* Further functions, which stack_of() names as it meets them. */
#define NAMED		(4 * MAX_CPUS)
static char *named[128];

const char *name_at(u64 address)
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
		snprintf(buf, size, "function_with_a_long_name_%0*llu+%#llx/%#x [a_long_module]",
			 name_padding, function, at % FUNCTION_SIZE, FUNCTION_SIZE);
	else if (nmiwatch_frame_address(frame) == LAST_VARIABLE)
		snprintf(buf, size, "acme_state+0x0/%#llx [acme]", -0x1000ULL);
	else
		snprintf(buf, size, "%#llx", nmiwatch_frame_address(frame));
}

/* As much as arm64 has. */
bool nw_format_regs(const struct pt_regs *regs, unsigned int line, char *buf, size_t size)
{
	return line < 15 && snprintf(buf, size, "x%u: %060d", line, 0);
}

bool nw_find_slab_object(u64 address, char *cache, size_t size, unsigned int *offset)
{
	*offset = address - IN_SLAB;
	return address - IN_SLAB < 512 && snprintf(cache, size, "acme_queue");
}

static bool has_call(unsigned int cpu, u64 word)
{
	return on_record == &cpus[cpu];
}

static bool runs_awaited(const struct nw_node *runner, const struct nw_node *waiter)
{
	return on_record == nw_stuck_of(runner);
}

void keep_line(struct nw_text *text, const char *line)
{
	size_t len = strlen(output);

	snprintf(output + len, sizeof(output) - len, "%s\n", line);
	logged += strlen("<2>[12345.123456][T12345] ") + strlen(line) + 1;
}

struct nw_stack stack_of(const char *text)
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

struct nw_stuck *runs(unsigned int leaf, unsigned int caller, u64 held)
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

struct nw_stuck *runs_in(const char *names)
{
	struct nw_stuck *s = runs(POLL, RESET, 0);

	s->stack = stack_of(names);
	s->node.diagnosis = nw_diagnose_stack(&s->stack);
	return s;
}

struct nw_stuck *waits(unsigned int site, u64 lock, u64 held)
{
	struct nw_stuck *s = runs(SLOWPATH, site, held);

	s->node.live.lock = lock;
	return s;
}

struct nw_stuck *examined(struct nw_stuck *s)
{
	s->node.live.outlook = &s->outlook;
	s->outlook.whole = true;
	s->outlook.lock = s->node.live.lock;
	return s;
}

struct nw_write *will(struct nw_stuck *s, enum nw_write_kind kind, u64 address)
{
	struct nw_write *write = &examined(s)->outlook.writes[s->outlook.nr_writes++];

	*write = (struct nw_write) { address, s->node.diagnosis.place, sizeof(u32), kind };
	return write;
}

struct nw_stuck *sleeps(void)
{
	sleeper = (struct nw_stuck) {
		.node.cpu = 6, .node.asleep = true, .tid = 77, .comm = "dozer",
	};
	fill_stack(&sleeper, RESET, POLL);
	return &sleeper;
}

void oopsed(const struct nw_saved_words *words)
{
	oops.node = (struct nw_node) {
		.cpu = 5, .dead = true, .live.free_ns = 9000 * MS, .live.words = words,
	};
	fill_stack(&oops, RESET, POLL);
}

static void analyse(struct nw_analysis *analysis)
{
	static const struct nw_live_ops ops = { has_call, runs_awaited };

	analysis->now = 20000 * MS;
	analysis->subject = &cpus[subject].node;
	nw_graph_init(&analysis->graph, nw_compare_functions);
	analysis->graph.incomplete = some_unwatched;
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
		nw_add_stuck(&analysis->graph, &cpus[cpu]);
	if (oops.node.dead)
		nw_add_stuck(&analysis->graph, &oops);
	nw_analyse(analysis, &ops);
	if (sleeper.node.asleep && nw_consider_task(&analysis->graph, &sleeper.node))
		nw_find_cause(&analysis->graph, analysis->subject, &analysis->cause);
}

/* With the deepest stack and the most modules that there can be. */
static void report(void)
{
	static struct nw_text text = { .emit = keep_line };
	static struct nw_sample sample;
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
	nw_conclude(&all.finding, &all.analysis, all.analysis.subject);
	nw_say_report(&text, &all);
}

const struct nw_finding *verdict(void)
{
	if (!*output)
		report();
	return &all.finding;
}

bool says(const char *words)
{
	verdict();
	return strstr(output, words);
}

void start_again(void)
{
	memset(saved, 0, sizeof(saved));
	oops.node.dead = false;
	sleeper.node.asleep = false;
	nr_cpus = 0;
	logged = 0;
	*output = '\0';
}
