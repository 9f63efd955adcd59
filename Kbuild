# SPDX-License-Identifier: GPL-2.0

# In a tree before 6.10, $(src) is not where the sources are.
nmiwatch_top := $(dir $(lastword $(MAKEFILE_LIST)))
ccflags-y := -I$(nmiwatch_top)include -include $(nmiwatch_top)core/compat.h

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

nmiwatch-y := core/main.o core/buddy.o core/cpu.o core/knob.o core/knock.o core/log.o \
	      core/pulse.o core/settings.o core/status.o core/timer.o core/user_stack.o
nmiwatch-y += $(if $(CONFIG_PERF_EVENTS),core/counters.o core/cycles.o core/idle.o \
		   core/perf_limit.o core/speed.o,core/no_perf.o)
nmiwatch-$(CONFIG_ARM64) += core/arch_arm64.o core/arch_arm64_waiter.o
nmiwatch-$(CONFIG_X86_64) += core/arch_x86.o

nmiwatch-$(CONFIG_NMIWATCH_WATCHDOG) += $(addprefix watchdog/, \
	watchdog.o knobs.o detect.o case.o stall.o silence.o hog.o storm.o pose.o oops.o \
	excuse.o tally.o symbol.o diagnose.o blame.o lock.o scene.o machine.o flood.o \
	text.o report.o report_cause.o report_profile.o report_others.o notice.o printer.o \
	archive.o incidents.o histogram.o selftest.o counts.o $(if $(CONFIG_PERF_EVENTS),pmu.o))

nmiwatch-$(CONFIG_NMIWATCH_SAMPLER) += $(addprefix nmi_timer/, \
	device.o modules.o ring.o session.o $(if $(CONFIG_EVENT_TRACING),tracer.o))

# One small file goes first, so that a kernel which compat.h refuses gets that error alone.
$(obj)/core/log.o: ccflags-y += -Wfatal-errors
$(addprefix $(obj)/,$(filter-out core/log.o,$(nmiwatch-y))): | $(obj)/core/log.o
