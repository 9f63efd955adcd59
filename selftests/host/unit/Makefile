# SPDX-License-Identifier: GPL-2.0
# Tests of plain functions, on the host. KSFT is a kernel source's tools/testing/selftests.

O ?= .
top := ../../..
CFLAGS := -std=gnu11 -g -O1 -Wall -Werror -fsanitize=address,undefined -fno-sanitize-recover=all
CPPFLAGS := -D_GNU_SOURCE -isystem $(KSFT) -I$(top) -I$(top)/include -I$(top)/include/uapi
headers := $(wildcard include/linux/*.h $(top)/*/*.h $(top)/*/*/*.h)

module_tests := $(addprefix $(O)/,calibrate detect report schedules)
command_tests := $(addprefix $(O)/,profile views names event)
tests := $(module_tests) $(command_tests)
tools = $(patsubst %,$(top)/tools/%.c,$1)

all: $(tests) $(O)/tools/nmiwatch

$(module_tests): CPPFLAGS += -Iinclude
$(O)/detect $(O)/schedules: $(top)/watchdog/detect/lockup_clock.c
$(O)/report: $(addprefix $(top)/watchdog/,snapshot/diagnose.c snapshot/stuck.c \
	incident/symbol.c incident/profile.c report/text.c report/report.c report/cause.c \
	report/others.c report/samples.c) $(addprefix $(top)/analysis/,graph.c live_rules.c names.c)

$(command_tests): CPPFLAGS += -I$(top)/tools
$(command_tests): $(call tools,$(addprefix lib/,alloc clock lookup message number text)) \
	$(wildcard $(top)/tools/*/*.h)
$(O)/profile: $(call tools,lib/cpulist lib/line profile/folded)
$(O)/views: $(call tools,profile/flame profile/gzip profile/summary profile/svg \
	top/textbuf top/top) $(top)/tools/profile/flamegraph.js
$(O)/profile $(O)/views: $(call tools,profile/counts profile/profile profile/table)
$(O)/views: CPPFLAGS += -Wa,-I$(top)/tools
$(O)/views: LDLIBS += -lz
$(O)/names: $(call tools,$(addprefix symbols/,budget build_id cfi demangle elf_file files image \
	jit process procfs spans symtab))
$(O)/names: LDLIBS += -ldw -lelf -liberty
$(O)/event: $(call tools,$(addprefix lib/,cpulist kallsyms line suggest) \
	$(addprefix perf/,open parse pmu watchpoint))
$(O)/event: CPPFLAGS += -DPMU_DIR='"$(CURDIR)/pmus"' -DKALLSYMS='"$(CURDIR)/kallsyms"'

$(tests): $(O)/%: %.c $(headers)
	$(CC) $(CPPFLAGS) $(CFLAGS) -o $@ $(filter %.c,$^) $(LDLIBS)

# The command with the sanitizers. Its own Makefile knows what is out of date.
$(O)/tools/nmiwatch: FORCE
	$(MAKE) -C $(top)/tools O=$(abspath $(O))/tools CPPFLAGS= CFLAGS='$(CFLAGS)' LDFLAGS='$(CFLAGS)'

run: all
	@status=0; for test in $(tests); do $$test || status=1; done; \
		$(top)/selftests/host/explain/run $(O)/tools/nmiwatch || status=1; \
		$(top)/selftests/host/options $(O)/tools/nmiwatch || status=1; exit $$status

.PHONY: all run FORCE
