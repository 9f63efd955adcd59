# SPDX-License-Identifier: GPL-2.0

# In a tree before 6.10, $(src) is not where the sources are.
nmiwatch_top := $(dir $(lastword $(MAKEFILE_LIST)))
ccflags-y := -I$(nmiwatch_top)include -I$(nmiwatch_top) -include $(nmiwatch_top)core/compat/compat.h
ccflags-y += $(if $(wildcard $(srctree)/include/linux/hrtimer_bases.h),-DNW_HAS_HRTIMER_BASES)
ccflags-y += $(if $(shell grep -l first_waiter $(srctree)/include/linux/semaphore.h), \
	-DNW_HAS_FIRST_WAITER)

# Outside a kernel tree nothing has read Kconfig.
ifneq ($(origin CONFIG_NMIWATCH),file)
CONFIG_NMIWATCH ?= m
CONFIG_NMIWATCH_WATCHDOG ?= y
CONFIG_NMIWATCH_SAMPLER ?= y
ifeq ($(filter yy yn ny,$(CONFIG_NMIWATCH_WATCHDOG)$(CONFIG_NMIWATCH_SAMPLER)),)
$(error CONFIG_NMIWATCH_WATCHDOG and CONFIG_NMIWATCH_SAMPLER take y or n, and one must be y)
endif
ccflags-$(CONFIG_NMIWATCH_WATCHDOG) += -DCONFIG_NMIWATCH_WATCHDOG
ccflags-$(CONFIG_NMIWATCH_SAMPLER) += -DCONFIG_NMIWATCH_SAMPLER
endif

obj-$(CONFIG_NMIWATCH) += nmiwatch.o

nmiwatch-y := $(addprefix core/, main.o client.o clock.o health.o history.o hotplug.o kick.o \
	knob.o memory.o pulse.o pulse_lock.o rate.o resched.o sleep.o stack.o status.o system.o \
	thread.o compat/log.o compat/next_timer.o \
	$(addprefix sources/, buddy.o fallback.o nmi.o source.o timer.o) \
	$(if $(CONFIG_PERF_EVENTS), counters.o roll_call.o \
		$(addprefix sources/, cycles.o idle.o speed.o) \
		$(if $(CONFIG_ARM_PMU), compat/pmu_irq.o) \
		$(if $(and $(CONFIG_X86_64),$(CONFIG_KPROBES)), compat/perf_limit.o)))
nmiwatch-$(CONFIG_ARM64) += $(addprefix core/arch/arm64_, dump.o inspect.o unmask.o unwind.o user.o)
nmiwatch-$(CONFIG_X86_64) += $(addprefix core/arch/x86_, dump.o inspect.o nmi.o parse.o unmask.o \
	unwind.o user.o) $(if $(CONFIG_UNWINDER_ORC), core/arch/x86_orc.o) \
	$(if $(CONFIG_TRACEPOINTS), core/compat/nmi_claims.o)

nmiwatch-$(CONFIG_NMIWATCH_WATCHDOG) += $(addprefix watchdog/, watchdog.o outside.o selftest.o \
	$(addprefix detect/, actions.o callback.o check.o check_rate.o excuse.o grace.o haste.o \
		hog.o holders.o knobs.o lockup_clock.o loop.o nosched.o silence.o softirq.o stall.o \
		storm.o test_stall.o $(if $(CONFIG_PREEMPT_RCU), reader.o)) \
	$(addprefix incident/, counters_knob.o incident_log.o life_cycle.o pending.o profile.o \
		stats.o symbol.o symbol_cache.o $(if $(CONFIG_PERF_EVENTS), pmu.o)) \
	$(addprefix snapshot/, collect.o complaint.o conclude.o cpu.o diagnose.o examine.o flood.o \
		lock.o machine.o message.o observe.o oops.o records.o sleeper.o stuck.o wording.o \
		$(if $(CONFIG_ARM64), descent.o dispatched.o remote.o remote_stack.o)) \
	$(addprefix report/, buffer.o cause.o causes.o copy.o drain.o evidence.o findings.o \
		incidents.o later.o others.o printer.o report.o samples.o task_words.o text.o \
		verdict_data.o) \
	$(addprefix flight/, bank.o draft.o ending.o files.o flight.o modules.o ongoing.o region.o \
		samples.o verdicts.o) \
	$(addprefix hung/, answer.o code.o cpus.o detector.o hangs.o holders.o hung_thread.o \
		image.o node.o owners.o pass.o report.o survey.o verdict.o wait.o walk.o \
		why.o writers.o))
nmiwatch-$(CONFIG_NMIWATCH_WATCHDOG) += $(if $(CONFIG_X86_IO_APIC), core/sources/deadman.o \
	core/sources/relay.o core/arch/x86_pit.o $(if $(CONFIG_ACPI), core/arch/x86_hpet.o))
nmiwatch-$(CONFIG_NMIWATCH_WATCHDOG) += $(addprefix core/arch/, \
	$(if $(CONFIG_ARM64), arm64_decode.o arm64_persist.o arm64_prologue.o, \
		x86_decode.o x86_effects.o x86_persist.o))
nmiwatch-$(CONFIG_NMIWATCH_WATCHDOG) += $(addprefix analysis/, call.o callees.o code.o emulate.o \
	explore.o flow.o graph.o lap.o live_rules.o look.o loops.o names.o replay.o sleep_names.o \
	task_rules.o ties.o $(if $(CONFIG_ARM64), resume.o))
nmiwatch-$(CONFIG_NMIWATCH_WATCHDOG) += $(addprefix core/compat/, boot.o call_queue.o locks.o \
	slab.o taint.o workers.o $(if $(CONFIG_ARM64), task.o) \
	$(if $(CONFIG_SERIAL_CORE_CONSOLE), uart.o) \
	$(if $(and $(CONFIG_KPROBES),$(CONFIG_LOCKUP_DETECTOR)), touch.o))

nmiwatch-$(CONFIG_NMIWATCH_SAMPLER) += $(addprefix nmi_timer/, \
	device.o modules.o probes.o ring.o section_record.o sections.o session.o stack_copy.o \
	user_page.o $(if $(CONFIG_EVENT_TRACING),tracer.o))

# One small file goes first, so that a kernel which compat.h refuses gets that error alone.
$(obj)/core/compat/log.o: ccflags-y += -Wfatal-errors
$(addprefix $(obj)/,$(filter-out core/compat/log.o,$(nmiwatch-y))): | $(obj)/core/compat/log.o
