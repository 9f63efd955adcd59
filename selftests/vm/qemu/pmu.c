// SPDX-License-Identifier: GPL-2.0
/*
 * A PMU for QEMU's x86 emulation, which a CPU gets with pmu=on. This file goes into
 * QEMU's source as target/i386/tcg/system/pmu.c, and pmu.patch adds the calls to it.
 *
 * An Intel CPU gets architectural version 2, with four general counters and three fixed
 * ones. Any other gets AMD's six core counters, as before Zen 4. A count is the virtual
 * time in which the CPU was not halted, and was at a chosen privilege level, times a speed.
 * A guest sets that speed by writing MSR_SPEED.
 *
 * Not modelled:
 * - Any event but cycles, reference cycles and instructions. The last two count one a
 *   nanosecond, and all others nothing.
 * - What a slower clock does to the code: only the counters slow down.
 * - PEBS, LBR, IBS, PerfMonV2, and the bits that tell a nested guest from its host.
 * - Skid. But without -icount an overflow is as late as the host's timers are.
 * - Snapshots: restoring one resets the PMU.
 *
 * The big lock covers everything here.
 */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "cpu.h"
#include "hw/i386/apic_internal.h"
#include "system/reset.h"

/* The low half is in MHz, and the high half has a bit for each CPU that is to get it. */
#define MSR_SPEED		0x4e570000
#define FIRST_MHZ		2000
#define STEADY_MHZ		1000

#define MSR_AMD_PAIRS		0xc0010200
#define MSR_AMD_OLD_SELECT	0xc0010000
#define MSR_AMD_OLD_COUNT	0xc0010004

#define MAX_CPUS		32
#define INTEL_GENERAL		4
#define INTEL_FIXED		3
#define AMD_GENERAL		6
#define AMD_OLD_GENERAL		4
#define NR_COUNTERS		(INTEL_GENERAL + INTEL_FIXED)
#define WIDTH			48
#define COUNT_MASK		(BIT_ULL(WIDTH) - 1)

#define SELECT_USER		BIT_ULL(16)
#define SELECT_KERNEL		BIT_ULL(17)
#define SELECT_INTERRUPT	BIT_ULL(20)
#define SELECT_ENABLE		BIT_ULL(22)

#define EVENT_INTEL_CYCLES	0x003c
#define EVENT_INTEL_REFERENCE	0x013c
#define EVENT_AMD_CYCLES	0x0076
#define EVENT_INSTRUCTIONS	0x00c0

#define RETRY_NS		100000

/**
 * struct counter - one of a CPU's
 * @select: its event and its bits; for a fixed one, made up from their control register
 * @count: as of the PMU's @synced_ns
 * @thousandths: of the next count
 */
struct counter {
	uint64_t select;
	uint64_t count;
	uint64_t thousandths;
};

/**
 * struct pmu - one CPU's; the masks of counters have a bit for each index of @counters
 * @cpu: whose
 * @timer: for the next overflow, or the next try to deliver one
 * @synced_ns: the virtual time up to which all has been counted
 * @mhz: the speed of cycles
 * @fixed_control: Intel's register
 * @global_control: likewise
 * @global_status: likewise
 * @enabled: the counters that count in the kernel, and those that do in user space
 * @counting: those that count now. Only the CPU itself changes this and @enabled.
 * @undelivered: those whose interrupt is yet to come
 * @counters: on Intel, the fixed ones follow the general ones
 */
struct pmu {
	X86CPU *cpu;
	QEMUTimer *timer;
	int64_t synced_ns;
	uint32_t mhz;
	uint64_t fixed_control;
	uint64_t global_control;
	uint64_t global_status;
	unsigned int enabled[2];
	unsigned int counting;
	unsigned int undelivered;
	struct counter counters[NR_COUNTERS];
};

static struct pmu pmus[MAX_CPUS];

static bool is_intel(const struct pmu *pmu)
{
	return IS_INTEL_CPU(&pmu->cpu->env);
}

/* A counter's bit in Intel's global registers. */
static uint64_t global_bit(int index)
{
	return BIT_ULL(index < INTEL_GENERAL ? index : index - INTEL_GENERAL + 32);
}

static uint32_t speed_mhz(const struct pmu *pmu, const struct counter *counter)
{
	uint16_t event = counter->select;

	if (event == (is_intel(pmu) ? EVENT_INTEL_CYCLES : EVENT_AMD_CYCLES))
		return pmu->mhz;
	if (event == EVENT_INSTRUCTIONS || (is_intel(pmu) && event == EVENT_INTEL_REFERENCE))
		return STEADY_MHZ;
	return 0;
}

static void count_up(struct pmu *pmu)
{
	int64_t now = MAX(qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL), pmu->synced_ns);

	for (int i = 0; i < NR_COUNTERS; i++) {
		struct counter *counter = &pmu->counters[i];

		if (!(pmu->counting & BIT(i)))
			continue;
		counter->thousandths += (now - pmu->synced_ns) * speed_mhz(pmu, counter);
		counter->count += counter->thousandths / 1000;
		counter->thousandths %= 1000;
		if (counter->count <= COUNT_MASK)
			continue;
		counter->count &= COUNT_MASK;
		pmu->global_status |= global_bit(i);
		if (counter->select & SELECT_INTERRUPT)
			pmu->undelivered |= BIT(i);
	}
	pmu->synced_ns = now;
}

/*
 * Intel masks the entry as it delivers. Linux unmasks it a few instructions after it has
 * restarted the counters, which emulated can be a whole period, so an overflow waits for that.
 */
static void deliver(struct pmu *pmu)
{
	uint32_t *entry = &APIC_COMMON(pmu->cpu->apic_state)->lvt[APIC_LVT_PERFORM];

	if (!pmu->undelivered || *entry & APIC_LVT_MASKED || (*entry >> 8 & 7) != APIC_DM_NMI)
		return;
	pmu->undelivered = 0;
	if (is_intel(pmu))
		*entry |= APIC_LVT_MASKED;
	cpu_interrupt(CPU(pmu->cpu), CPU_INTERRUPT_NMI);
}

static void catch_up(struct pmu *pmu)
{
	count_up(pmu);
	deliver(pmu);
}

/* Setting a timer wakes QEMU's main thread, so one that is early is left to find that out. */
static void set_timer(struct pmu *pmu)
{
	int64_t ns = pmu->undelivered ? RETRY_NS : INT64_MAX;

	for (int i = 0; i < NR_COUNTERS; i++) {
		const struct counter *counter = &pmu->counters[i];
		int64_t left = (COUNT_MASK + 1 - counter->count) * 1000 - counter->thousandths;

		if (pmu->counting & BIT(i) && counter->select & SELECT_INTERRUPT)
			ns = MIN(ns, DIV_ROUND_UP(left, speed_mhz(pmu, counter)));
	}
	if (ns != INT64_MAX)
		timer_mod_anticipate(pmu->timer, pmu->synced_ns + ns);
}

static void on_timer(void *opaque)
{
	catch_up(opaque);
	set_timer(opaque);
}

static void on_reset(void *opaque)
{
	struct pmu *pmu = opaque;

	*pmu = (struct pmu) {
		.cpu = pmu->cpu, .timer = pmu->timer, .mhz = FIRST_MHZ,
		.global_control = BIT_ULL(INTEL_GENERAL) - 1,
	};
}

static bool has_pmu(CPUX86State *env)
{
	return env_archcpu(env)->enable_pmu && env_cpu(env)->cpu_index < MAX_CPUS;
}

static struct pmu *pmu_of(CPUState *cpu)
{
	struct pmu *pmu = &pmus[cpu->cpu_index];

	if (!pmu->cpu) {
		pmu->cpu = X86_CPU(cpu);
		pmu->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, on_timer, pmu);
		qemu_register_reset(on_reset, pmu);
		on_reset(pmu);
	}
	return pmu;
}

static unsigned int due_to_count(const struct pmu *pmu)
{
	return CPU(pmu->cpu)->halted ? 0 : pmu->enabled[!!(pmu->cpu->env.hflags & HF_CPL_MASK)];
}

/* The CPU may have halted, woken, or changed its privilege level. */
void x86_pmu_follow(CPUX86State *env)
{
	struct pmu *pmu = has_pmu(env) ? &pmus[env_cpu(env)->cpu_index] : NULL;

	if (!pmu || !(pmu->enabled[0] | pmu->enabled[1]) || pmu->counting == due_to_count(pmu))
		return;
	BQL_LOCK_GUARD();
	catch_up(pmu);
	pmu->counting = due_to_count(pmu);
	set_timer(pmu);
}

static void apply_controls(struct pmu *pmu)
{
	pmu->enabled[0] = 0;
	pmu->enabled[1] = 0;
	for (int i = 0; i < NR_COUNTERS; i++) {
		uint64_t select = pmu->counters[i].select;

		if (!(select & SELECT_ENABLE) || !speed_mhz(pmu, &pmu->counters[i]) ||
		    (is_intel(pmu) && !(pmu->global_control & global_bit(i))))
			continue;
		pmu->enabled[0] |= select & SELECT_KERNEL ? BIT(i) : 0;
		pmu->enabled[1] |= select & SELECT_USER ? BIT(i) : 0;
	}
	pmu->counting = due_to_count(pmu);
}

static void select_fixed(struct pmu *pmu)
{
	static const uint16_t events[INTEL_FIXED] = {
		EVENT_INSTRUCTIONS, EVENT_INTEL_CYCLES, EVENT_INTEL_REFERENCE
	};

	for (int i = 0; i < INTEL_FIXED; i++) {
		unsigned int bits = pmu->fixed_control >> 4 * i;

		pmu->counters[INTEL_GENERAL + i].select =
			events[i] | SELECT_ENABLE | (bits & 1 ? SELECT_KERNEL : 0) |
			(bits & 2 ? SELECT_USER : 0) | (bits & 8 ? SELECT_INTERRUPT : 0);
	}
}

static uint64_t *intel_register(struct pmu *pmu, uint32_t msr)
{
	if (msr - MSR_P6_EVNTSEL0 < INTEL_GENERAL)
		return &pmu->counters[msr - MSR_P6_EVNTSEL0].select;
	if (msr - MSR_P6_PERFCTR0 < INTEL_GENERAL)
		return &pmu->counters[msr - MSR_P6_PERFCTR0].count;
	if (msr - MSR_CORE_PERF_FIXED_CTR0 < INTEL_FIXED)
		return &pmu->counters[INTEL_GENERAL + msr - MSR_CORE_PERF_FIXED_CTR0].count;
	if (msr == MSR_CORE_PERF_FIXED_CTR_CTRL)
		return &pmu->fixed_control;
	if (msr == MSR_CORE_PERF_GLOBAL_CTRL)
		return &pmu->global_control;
	if (msr == MSR_CORE_PERF_GLOBAL_STATUS || msr == MSR_CORE_PERF_GLOBAL_OVF_CTRL)
		return &pmu->global_status;
	return NULL;
}

static uint64_t *amd_register(struct pmu *pmu, uint32_t msr)
{
	uint32_t offset = msr - MSR_AMD_PAIRS;

	if (offset < 2 * AMD_GENERAL)
		return offset % 2 ? &pmu->counters[offset / 2].count :
				    &pmu->counters[offset / 2].select;
	if (msr - MSR_AMD_OLD_SELECT < AMD_OLD_GENERAL)
		return &pmu->counters[msr - MSR_AMD_OLD_SELECT].select;
	if (msr - MSR_AMD_OLD_COUNT < AMD_OLD_GENERAL)
		return &pmu->counters[msr - MSR_AMD_OLD_COUNT].count;
	return NULL;
}

static uint64_t *find_register(struct pmu *pmu, uint32_t msr)
{
	return is_intel(pmu) ? intel_register(pmu, msr) : amd_register(pmu, msr);
}

static void set_speed(uint64_t value)
{
	CPUState *cpu;

	CPU_FOREACH(cpu) {
		if (cpu->cpu_index < MAX_CPUS && value & BIT_ULL(32 + cpu->cpu_index)) {
			struct pmu *pmu = pmu_of(cpu);

			catch_up(pmu);
			pmu->mhz = (uint16_t)value ?: FIRST_MHZ;
			set_timer(pmu);
		}
	}
}

void x86_pmu_wrmsr(CPUX86State *env, uint32_t msr, uint64_t value)
{
	struct pmu *pmu;
	uint64_t *reg;

	if (!has_pmu(env))
		return;
	BQL_LOCK_GUARD();
	if (msr == MSR_SPEED)
		set_speed(value);
	pmu = pmu_of(env_cpu(env));
	reg = find_register(pmu, msr);
	if (!reg || msr == MSR_CORE_PERF_GLOBAL_STATUS)
		return;

	catch_up(pmu);
	if (msr == MSR_CORE_PERF_GLOBAL_OVF_CTRL)
		*reg &= ~value;
	else
		*reg = msr - MSR_P6_PERFCTR0 < INTEL_GENERAL ? (int32_t)value : value;
	if (msr == MSR_CORE_PERF_FIXED_CTR_CTRL)
		select_fixed(pmu);
	for (int i = 0; i < NR_COUNTERS; i++) {
		pmu->counters[i].count &= COUNT_MASK;
		/* The guest has found this overflow by itself. */
		if (reg == &pmu->counters[i].count)
			pmu->undelivered &= ~BIT(i);
	}
	apply_controls(pmu);
	set_timer(pmu);
}

/* Zero for one that is not ours, as for any that QEMU does not know. */
uint64_t x86_pmu_rdmsr(CPUX86State *env, uint32_t msr)
{
	struct pmu *pmu;
	uint64_t *reg;

	if (!has_pmu(env))
		return 0;
	BQL_LOCK_GUARD();
	pmu = pmu_of(env_cpu(env));
	if (msr == MSR_SPEED)
		return pmu->mhz;
	reg = find_register(pmu, msr);
	if (!reg)
		return 0;
	catch_up(pmu);
	set_timer(pmu);
	return *reg;
}

bool x86_pmu_rdpmc(CPUX86State *env)
{
	uint32_t number = env->regs[R_ECX], index = number & 0xff, msr;
	uint64_t count;

	if (!has_pmu(env))
		return false;
	if (!IS_INTEL_CPU(env))
		msr = MSR_AMD_PAIRS + 2 * index + 1;
	else
		msr = (number & BIT(30) ? MSR_CORE_PERF_FIXED_CTR0 : MSR_P6_PERFCTR0) + index;
	count = x86_pmu_rdmsr(env, msr);
	env->regs[R_EAX] = (uint32_t)count;
	env->regs[R_EDX] = count >> 32;
	return true;
}

/* Amends the registers that the instruction has just filled. */
void x86_pmu_cpuid(CPUX86State *env, uint32_t leaf)
{
	if (!has_pmu(env))
		return;
	if (leaf == 0xa && IS_INTEL_CPU(env)) {
		/* The version, the general counters, and how many events the next word is about. */
		env->regs[R_EAX] = 2 | INTEL_GENERAL << 8 | WIDTH << 16 | 7 << 24;
		/* Those that are missing: caches and branches. */
		env->regs[R_EBX] = 0x78;
		env->regs[R_EDX] = INTEL_FIXED | WIDTH << 5;
	} else if (leaf == 0x80000001 && !IS_INTEL_CPU(env)) {
		env->regs[R_ECX] |= CPUID_EXT3_PERFCORE;
	}
}
