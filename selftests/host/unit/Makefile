# SPDX-License-Identifier: GPL-2.0
# Tests of plain functions, on the host. KSFT is a kernel source's tools/testing/selftests.

O ?= .
top := ../../..
CFLAGS := -std=gnu11 -g -O1 -Wall -Werror -fsanitize=address,undefined -fno-sanitize-recover=all
CPPFLAGS := -D_GNU_SOURCE -isystem $(KSFT) -I$(top) -I$(top)/include -I$(top)/include/uapi
headers := $(wildcard *.h include/linux/*.h include/linux/*/*.h smp/*.h \
	$(top)/*/*.h $(top)/*/*/*.h)

smp_tests := $(addprefix $(O)/,collecting later many_cpus posting)
scene_tests := $(addprefix $(O)/,diagnose report ties verdicts)
module_tests := $(addprefix $(O)/,calibrate complaints detect schedules tasks) $(scene_tests) \
	$(smp_tests)
command_tests := $(addprefix $(O)/,profile views names unwind event incidents why metrics flight)
code_tests := $(addprefix $(O)/,decode look random_code)
tests := $(module_tests) $(code_tests) $(command_tests)
# The command's own objects, which its tests are linked with.
tools = $(patsubst %,$(O)/tools/%.o,$1)

all: $(tests) $(O)/lookup $(O)/tools/nmiwatch

$(module_tests) $(O)/scene.o: private CPPFLAGS += -Iinclude
$(O)/complaints: $(addprefix $(top)/watchdog/snapshot/,complaint.c message.c wording.c)
$(O)/detect $(O)/schedules: $(top)/watchdog/detect/lockup_clock.c
$(O)/tasks: $(patsubst %,$(top)/analysis/%.c,names sleep_names task_rules)
on_one_cpu := $(addprefix $(top)/watchdog/,snapshot/diagnose.c incident/symbol.c \
	incident/profile.c report/text.c report/report.c report/samples.c) $(top)/analysis/names.c
on_all_cpus := $(patsubst %,$(top)/analysis/%.c,callees graph live_rules ties) \
	$(patsubst %,$(top)/watchdog/%.c,snapshot/conclude snapshot/stuck report/cause \
	report/evidence report/others report/task_words)
$(O)/scene.o: scene.c $(on_one_cpu) $(on_all_cpus)
$(scene_tests): $(O)/scene.o

# These run on smp/machine.c, which counts the basic blocks of counted.o, and can interrupt any.
# smp/kernel.h stands for all the headers that are left empty.
empty := $(patsubst %,$(O)/smp/linux/%.h,atomic bitops cpumask irq_work lockdep percpu printk \
	ptrace ratelimit sched timekeeping)
smp_flags := -Iinclude -I$(O)/smp -include smp/kernel.h
$(empty):
	mkdir -p $(@D) && touch $@
$(O)/counted.o: $(on_all_cpus) $(top)/core/health.c $(addprefix $(top)/watchdog/,detect/holders.c \
	incident/incident_log.c incident/pending.c report/buffer.c report/drain.c report/findings.c \
	report/later.c snapshot/collect.c)
$(O)/counted.o: private CFLAGS += -fsanitize-coverage=trace-pc
$(O)/machine.o: smp/machine.c $(on_one_cpu)
$(O)/counted.o $(O)/machine.o: $(headers) $(empty)
	$(CC) $(CPPFLAGS) $(smp_flags) $(CFLAGS) -r -o $@ $(filter %.c,$^)
$(smp_tests): private CPPFLAGS += $(smp_flags)
$(smp_tests): $(O)/counted.o $(O)/machine.o

# What the decoders' test runs as steps. Like the kernel, it uses only the general registers.
samples := $(foreach arch,x86 arm64 arm64-lse,$(foreach level,O0 O2 Os,$(O)/sample-$(arch)-$(level)))
sample_cc = $(if $(findstring x86,$*),$(CC) -fcf-protection,aarch64-linux-gnu-gcc \
	-mno-outline-atomics -mbranch-protection=standard $(if $(findstring lse,$*),-march=armv8.3-a))
$(samples): $(O)/sample-%: decode_sample.c decode_sample.h
	$(sample_cc) -$(lastword $(subst -, ,$*)) -I$(top) -mgeneral-regs-only -fno-stack-protector \
		-static -nostdlib -Wl,-e,sample,-Ttext-segment=0x10000 -o $@ $<
$(O)/decode: decode_sample.c $(samples)

# The same for the look at code, with the kernel's frame pointers and no red zone.
spinners := $(foreach arch,x86 arm64,$(foreach level,O1 O2 Os,$(O)/spinner-$(arch)-$(level)))
$(spinners): $(O)/spinner-%: look_sample.c look_sample.h
	$(sample_cc) -$(lastword $(subst -, ,$*)) -I$(top) -mgeneral-regs-only -fno-stack-protector \
		-fno-omit-frame-pointer -fno-pie $(if $(findstring x86,$*),-mno-red-zone) \
		-static -nostdlib -Wl,-e,kthread,-Ttext-segment=0x10000 -o $@ $<
$(O)/look: spinner.c $(spinners)
$(O)/look $(O)/random_code: $(O)/look.o
$(O)/look.o: $(patsubst %,$(top)/analysis/%.c,call code emulate explore flow lap look loops names \
	replay resume)
# An array at the end of a structure is checked too.
$(O)/look.o: CFLAGS += -fsanitize=bounds-strict
$(O)/stepper.o: stepper.c \
	$(patsubst %,$(top)/core/arch/%.c,arm64_decode x86_decode x86_effects x86_parse)
$(code_tests): $(O)/stepper.o
$(code_tests): CPPFLAGS += -DBUILD_DIR='"$(abspath $(O))"'

$(O)/scene.o $(O)/look.o $(O)/stepper.o: $(headers)
	$(CC) $(CPPFLAGS) $(CFLAGS) -r -o $@ $(filter %.c,$^)

$(command_tests) $(O)/lookup: CPPFLAGS += -I$(top)/tools
$(command_tests) $(O)/lookup: \
	$(call tools,$(addprefix lib/,alloc clock lookup message number text)) $(O)/tools/nmiwatch
$(O)/profile: $(call tools,lib/cpulist lib/line profile/folded)
$(O)/views: $(call tools,profile/flame profile/gzip profile/summary profile/svg \
	top/textbuf top/top)
$(O)/profile $(O)/views: $(call tools,profile/counts profile/profile profile/table)
$(O)/views: LDLIBS += -lz
$(O)/names $(O)/unwind $(O)/lookup: $(call tools,$(addprefix symbols/,answers bounds budget \
	build_id cfi debug_file debug_info debug_reader demangle elf_file files image jit process \
	procfs source spans symtab))
$(O)/names $(O)/unwind $(O)/lookup: LDLIBS += -ldw -lelf -liberty
$(O)/lookup: $(call tools,profile/profile symbols/sites symbols/usyms)
$(O)/lookup: LDLIBS += -Wl,--wrap=file_locate
$(O)/unwind: $(call tools,$(addprefix symbols/,chain expression rules walk))
$(O)/event: $(patsubst %,$(top)/tools/%.c,$(addprefix lib/,cpulist kallsyms line suggest) \
	$(addprefix perf/,open parse pmu watchpoint))
$(O)/event: CPPFLAGS += -DPMU_DIR='"$(CURDIR)/pmus"' -DKALLSYMS='"$(CURDIR)/kallsyms"'
$(O)/incidents: $(call tools,$(addprefix incidents/,incidents json print profile seen show) \
	$(addprefix lib/,atomic_file cpulist fields line signature) \
	profile/counts profile/profile)
$(O)/why: $(call tools,incidents/incidents incidents/json why/forest why/print \
	$(addprefix lib/,fields signature waits))
$(O)/incidents $(O)/why: LDLIBS += -ljson-c
$(O)/metrics: $(call tools,lib/fields lib/line module/status status/causes status/prometheus)
$(O)/flight: $(patsubst $(top)/%.c,$(O)/%.o,$(wildcard $(top)/tools/explain/*.c)) \
	$(patsubst $(top)/%.c,$(O)/tools/%.o,$(wildcard $(top)/analysis/log_*.c)) \
	$(call tools,$(addprefix analysis/,graph names sleep_names)) \
	$(call tools,$(addprefix last/,account boot crash_log from_log from_record functions names \
	record) $(addprefix lib/,cpulist fields kallsyms line signature waits) \
	incidents/incidents incidents/json module/kmod symbols/source)
$(O)/flight: CPPFLAGS += -DRECORDS_DIR='"$(abspath ../../records)"'
$(O)/flight: LDLIBS += -ldw -lelf -ljson-c -lkmod -lz

vpath lookup.c ../inlines
$(tests) $(O)/lookup: $(O)/%: %.c $(headers)
	$(CC) $(CPPFLAGS) $(CFLAGS) -o $@ $(filter %.c %.o,$^) $(LDLIBS)

# The command with the sanitizers. Its own Makefile knows what is out of date.
$(O)/tools/nmiwatch: FORCE
	$(MAKE) -C $(top)/tools O=$(abspath $(O))/tools CPPFLAGS= CFLAGS='$(CFLAGS)' LDFLAGS='$(CFLAGS)'
$(O)/tools/%.o: | $(O)/tools/nmiwatch ;

run: all
	@status=0; for test in $(tests); do $$test || status=1; done; \
		$(top)/selftests/host/explain/run $(O)/tools/nmiwatch || status=1; \
		$(top)/selftests/host/inlines/run $(O)/lookup || status=1; \
		$(top)/selftests/host/options $(O)/tools/nmiwatch || status=1; exit $$status

.PHONY: all run FORCE
