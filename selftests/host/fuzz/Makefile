# SPDX-License-Identifier: GPL-2.0
# libFuzzer targets for the command's parsers. O is where they go; see ./run.

top := ../../..
CC := clang
# Clang 14's runtime can crash at a PIE's random address, and a stack's depth varies with its start.
CFLAGS := -std=gnu11 -g -O1 -Wall -Werror -fno-pie -fsanitize=fuzzer,address,undefined \
	-fno-sanitize-recover=all -fno-sanitize-coverage=stack-depth
CPPFLAGS := -D_GNU_SOURCE -I$(top) -I$(top)/tools -I$(top)/include -I$(top)/include/uapi \
	-DPMU_DIR='"$(abspath ../unit/pmus)"' -DKALLSYMS='"$(abspath ../unit/kallsyms)"' \
	-DRECORDS_DIR='"$(abspath ../../records)"'
LDFLAGS := -no-pie -Wl,--wrap=die,--wrap=note

targets := $(addprefix $(O)/,log event ring perf_map flight)
tools = $(patsubst %,$(O)/tools/%.o,$1)

all: $(targets)

$(O)/log $(O)/flight: $(patsubst $(top)/%.c,$(O)/%.o,$(wildcard $(top)/tools/explain/*.c \
		$(top)/analysis/log_*.c)) \
	$(patsubst %,$(O)/analysis/%.o,graph names sleep_names) \
	$(call tools,lib/cpulist lib/line lib/signature lib/waits symbols/source)
$(O)/log: LDLIBS := -ldw -lelf -ljson-c
$(O)/flight: $(call tools,$(addprefix last/,account boot crash_log from_log from_record functions \
	json names record text) lib/fields lib/kallsyms incidents/incidents incidents/json module/kmod)
$(O)/flight: LDLIBS := -ldw -lelf -ljson-c -lkmod -lz
$(O)/event: $(call tools,$(addprefix lib/,cpulist kallsyms line suggest) \
	perf/parse perf/pmu perf/watchpoint)
$(O)/ring: $(call tools,$(addprefix lib/,cpulist kallsyms line suggest) \
	module/kmod module/mirror module/session perf/open perf/pmu \
	profile/counts profile/folded profile/profile \
	$(addprefix symbols/,answers budget build_id debug_file debug_info debug_reader demangle \
	elf_file files kernel_debug ksyms sites source spans))
$(O)/ring: LDLIBS := -ldw -lelf -liberty -lkmod
$(O)/ring: LDFLAGS += -Wl,--wrap=access,--wrap=open,--wrap=ioctl,--wrap=mmap,--wrap=munmap \
	-Wl,--wrap=madvise,--wrap=fopen,--wrap=build_id_in_notes
$(O)/perf_map: $(call tools,$(addprefix symbols/,budget demangle files jit procfs spans))
$(O)/perf_map: LDLIBS := -liberty
$(O)/perf_map: LDFLAGS += -Wl,--wrap=file_locate

$(targets): %: %.o $(O)/fuzz.o $(call tools,$(addprefix lib/,alloc clock lookup message number text))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(O)/fuzz.o: CFLAGS := -std=gnu11 -g -O1 -Wall -Werror
$(O)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(O)/%.o: $(top)/%.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

.PHONY: all

-include $(wildcard $(O)/*.d $(O)/analysis/*.d $(O)/tools/*/*.d)
