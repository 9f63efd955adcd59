// SPDX-License-Identifier: GPL-2.0
/*
 * Writes rings as the module does, and stands in for what else the recorder asks of a kernel.
 *
 * Each CPU takes turns at two processes, which all have this one's mappings. Each process goes
 * through the snapshots from a place of its own. A third of those are in the kernel too.
 */
#include <err.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/cpulist.h"
#include "lib/kallsyms.h"
#include "machine.h"
#include "nmi_timer/changes.h"
#include "symbols/procfs.h"

#define NR_PROCESSES	(2 * MACHINE_CPUS)
#define NR_TASK_NAMES	8
#define FIRST_PID	0x800000
#define KERNEL_TEXT	0xffffffff81000000
#define NR_FUNCTIONS	100000
#define FUNCTION_BYTES	256
#define MAX_RECORD_BYTES (32 << 10)

struct cpu {
	struct nmiwatch_ring *page;
	uint64_t head, due_ns;
	unsigned int process;
	uint64_t kernel[NMIWATCH_MAX_STACK], user[NMIWATCH_MAX_STACK];
	__u64 mirror[NMIWATCH_MIRROR_WORDS];
};

static struct {
	uint64_t frames[24];
	size_t count;
} kernel_stacks[NR_SNAPSHOTS];

static const struct snapshot *snapshots;
static struct cpu cpus[MACHINE_CPUS];
static size_t places[NR_PROCESSES];
static struct nmiwatch_setup setup;
static uint64_t now_ns = NSEC_PER_SEC;
static int device = -1;

/* A path from the root of a tree, in which each function calls up to four others. */
static void make_kernel_stack(size_t index)
{
	size_t count = 6 + random() % 18;
	uint64_t function = 1;

	kernel_stacks[index].count = count;
	while (count--) {
		uint64_t call = random() % 4 ? 0 : random() % 4;

		kernel_stacks[index].frames[count] =
			(KERNEL_TEXT + function * FUNCTION_BYTES + 16 + 40 * call) << 8 >> 8;
		function = (function * 4099 + call * 7919 + 1) % NR_FUNCTIONS;
	}
	kernel_stacks[index].frames[0] |= (uint64_t)NMIWATCH_FRAME_PC << 56;
}

void machine_boot(const struct snapshot *taken)
{
	snapshots = taken;
	for (size_t i = 0; i < NR_SNAPSHOTS; i += 3)
		make_kernel_stack(i);
	for (size_t i = 0; i < NR_PROCESSES; i++)
		places[i] = random() % NR_SNAPSHOTS;
	for (size_t i = 0; i < MACHINE_CPUS; i++) {
		cpus[i].due_ns = now_ns + random() % NSEC_PER_MSEC;
		cpus[i].process = ~0U;
	}
}

static void put_record(struct cpu *cpu, void *record, int type, const void *end)
{
	char *records = (char *)cpu->page + sysconf(_SC_PAGESIZE);
	size_t size = (char *)end - (char *)record;
	size_t rest = setup.ring_bytes - cpu->head % setup.ring_bytes;

	if (cpu->head + rest % (size + 1) + size - cpu->page->tail > setup.ring_bytes)
		errx(1, "a ring is full");
	if (rest < size) {
		*(struct nmiwatch_record *)(records + setup.ring_bytes - rest) =
			(struct nmiwatch_record) { NMIWATCH_RECORD_PAD, rest };
		cpu->head += rest;
	}
	*(struct nmiwatch_record *)record = (struct nmiwatch_record) { type, size };
	memcpy(records + cpu->head % setup.ring_bytes, record, size);
	cpu->head += size;
}

/* They go to the mirror from @first on, and fill one record at most. */
static void put_words(struct cpu *cpu, size_t first, const uint64_t *words, size_t count)
{
	static uint64_t record[MAX_RECORD_BYTES / sizeof(uint64_t)];
	struct nmiwatch_words *header = (void *)record;
	void *at = header + 1;
	size_t size;

	for (size_t index = first; index < first + count;) {
		struct nw_changes changes = nw_begin_group(at, index);

		do {
			nw_note_word(&changes, cpu->mirror, index, words[index - first]);
		} while (++index % NMIWATCH_GROUP_WORDS && index < first + count);
		at = nw_end_group(&changes);
	}
	size = nw_end_words(header, at);
	if (size)
		put_record(cpu, record, NMIWATCH_RECORD_WORDS, (char *)record + size);
}

static void put_copy(struct cpu *cpu, const struct snapshot *snapshot)
{
	const size_t piece = NMIWATCH_PIECE_BYTES / sizeof(uint64_t);
	struct nmiwatch_stack part = {
		.start = snapshot->start,
		.bytes = snapshot->nr_words * sizeof(uint64_t),
		.first = snapshot->start / sizeof(uint64_t) % NMIWATCH_STACK_WORDS,
	};

	put_words(cpu, NMIWATCH_STACK_WORDS, snapshot->registers, ARRAY_SIZE(snapshot->registers));
	for (size_t done = 0, count; done < snapshot->nr_words; done += count) {
		count = piece - (part.first + done) % piece;
		count = count < snapshot->nr_words - done ? count : snapshot->nr_words - done;
		put_words(cpu, (part.first + done) % NMIWATCH_STACK_WORDS, snapshot->words + done,
			  count);
	}
	put_record(cpu, &part, NMIWATCH_RECORD_STACK, &part + 1);
}

/* Those up to the outermost that is not as @told. */
static size_t put_frames(__u64 *to, const uint64_t *frames, size_t count, uint64_t *told)
{
	told += NMIWATCH_MAX_STACK - count;
	while (count && told[count - 1] == frames[count - 1])
		count--;
	memcpy(told, frames, count * sizeof(*told));
	memcpy(to, frames, count * sizeof(*to));
	return count;
}

static void put_sample(struct cpu *cpu, uint64_t weight_ns)
{
	static uint64_t record[NMIWATCH_MAX_SAMPLE_BYTES / sizeof(uint64_t)];
	unsigned int process = 2 * (cpu - cpus) + cpu->due_ns / (4 * NSEC_PER_MSEC) % 2;
	size_t place = (places[process] += weight_ns / SNAPSHOT_NS) % NR_SNAPSHOTS;
	const struct snapshot *snapshot = &snapshots[place];
	struct nmiwatch_update *update = (void *)record;
	struct nmiwatch_task *task;

	put_copy(cpu, snapshot);
	*update = (struct nmiwatch_update) {
		.context = kernel_stacks[place].count ? NMIWATCH_CONTEXT_TASK :
							NMIWATCH_CONTEXT_USER,
		.flags = NMIWATCH_SAMPLE_NMI | NMIWATCH_SAMPLE_CYCLES,
		.nr_kernel = kernel_stacks[place].count,
		.nr_user = snapshot->nr_frames,
		.time_ns = cpu->due_ns,
		.weight_ns = weight_ns,
	};
	update->new_kernel = put_frames(update->frames, kernel_stacks[place].frames,
					update->nr_kernel, cpu->kernel);
	update->new_user = put_frames(update->frames + update->new_kernel, snapshot->frames,
				      update->nr_user, cpu->user);
	task = (void *)(update->frames + update->new_kernel + update->new_user);
	if (process != cpu->process) {
		update->flags |= NMIWATCH_SAMPLE_TASK;
		*task = (struct nmiwatch_task) {
			FIRST_PID + process, FIRST_PID + process, "worker-a"
		};
		task++->comm[strlen("worker-")] += process % NR_TASK_NAMES;
	}
	cpu->process = process;
	put_record(cpu, update, NMIWATCH_RECORD_SAMPLE, task);
}

uint64_t machine_run(uint64_t ns)
{
	uint64_t period_ns = NSEC_PER_SEC / setup.hz, bytes = 0;

	now_ns += ns;
	for (struct cpu *cpu = cpus; cpu < cpus + MACHINE_CPUS; cpu++) {
		while (cpu->due_ns <= now_ns) {
			uint64_t weight_ns = period_ns * 3 / 4 + random() % (period_ns / 2);

			put_sample(cpu, weight_ns);
			cpu->due_ns += weight_ns;
		}
		bytes += cpu->head - cpu->page->head;
		cpu->page->head = cpu->head;
	}
	return bytes;
}

/* The linker puts each of the following in the place of the function without its prefix. */

typeof(open) __real_open;
typeof(mmap) __real_mmap;
typeof(procfs_mappings) __real_procfs_mappings;

int __wrap_open(const char *path, int flags, mode_t mode)
{
	if (strcmp(path, "/dev/nmiwatch") != 0)
		return __real_open(path, flags, mode);
	device = __real_open("/dev/null", flags);
	return device;
}

int __wrap_ioctl(int fd, unsigned long request, const void *arg)
{
	if (request == NMIWATCH_IOC_SETUP)
		setup = *(const struct nmiwatch_setup *)arg;
	return 0;
}

void *__wrap_mmap(void *at, size_t bytes, int protection, int flags, int fd, off_t offset)
{
	if (fd != device)
		return __real_mmap(at, bytes, protection, flags, fd, offset);
	at = __real_mmap(NULL, bytes, protection, MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	cpus[offset / bytes].page = at;
	return at;
}

uint64_t __wrap_monotonic_ns(void)
{
	return now_ns;
}

uint64_t __wrap_module_instance(void)
{
	return 1;
}

bool __wrap_session_may_copy_stacks(void)
{
	return true;
}

long __wrap_knob_read(const char *name)
{
	return NMIWATCH_DEFAULT_STACK;
}

bool __wrap_kallsyms_each(void (*visit)(void *arg, const struct kallsym *symbol), void *arg)
{
	char name[32];

	for (uint64_t i = 0; i <= NR_FUNCTIONS; i++) {
		struct kallsym symbol = { KERNEL_TEXT + i * FUNCTION_BYTES, name, NULL, true };

		snprintf(name, sizeof(name), "kernel_function_%lu", i);
		visit(arg, &symbol);
	}
	return true;
}

pid_t *__wrap_procfs_processes(size_t *count)
{
	pid_t *pids = xcalloc(NR_PROCESSES, sizeof(*pids));

	for (*count = 0; *count < NR_PROCESSES; ++*count)
		pids[*count] = FIRST_PID + *count;
	return pids;
}

void __wrap_procfs_mappings(pid_t pid, map_info_fn *visit, void *arg)
{
	__real_procfs_mappings(getpid(), visit, arg);
}

/* Its processes have ids that no real one can have. They never end. */
int __real_kill(pid_t pid, int signal);

int __wrap_kill(pid_t pid, int signal)
{
	return pid >= FIRST_PID ? 0 : __real_kill(pid, signal);
}

/* With no CPU present, no perf event is opened. */
void __wrap_cpulist_of_machine(struct cpulist *list, const char *which)
{
	*list = (struct cpulist) {};
}
