# SPDX-License-Identifier: GPL-2.0
# Installs the kselftests of guest/, and all that they need, into one directory.
# KSFT is a kernel source's tools/testing/selftests.

KSFT ?= ..

CFLAGS += -O2 -Wall -Wextra -I../include/uapi -isystem $(KSFT)

TEST_GEN_PROGS := device
scripts := knobs.sh status.sh lockup.sh cause.sh stalls.sh lifecycle.sh
scripts += record.sh symbols.sh unwind.sh shares.sh top.sh trace.sh counters.sh events.sh
scripts += false_alarms.sh excused.sh corner_cases.sh failover.sh takeover.sh real_time.sh
scripts += incident_log.sh latency.sh loops.sh metrics.sh nosched.sh reconstructed.sh verdicts.sh
scripts += hung.sh hung_holders.sh not_hung.sh why.sh
scripts += deadlines.sh weights.sh
scripts += abuse.sh privilege.sh
# Last; see there.
scripts += oops.sh
TEST_PROGS := $(addprefix guest/,$(scripts))
TEST_GEN_FILES := await_log fail_each counted
TEST_GEN_FILES += abuse as_nobody deaf_fuse kill_at poller vforker
TEST_GEN_FILES += busy busy_frameless busy_other busy_no_id busy_other_no_id busy_stripped
TEST_GEN_FILES += busy.debug busy_kernel.debug libbusy.so frames frames_fp
TEST_GEN_FILES += $(if $(findstring x86_64,$(shell $(CROSS_COMPILE)gcc -dumpmachine)),busy_32)
TEST_FILES := guest/lib.sh guest/hung_lib.sh guest/latency_lib.sh guest/record_lib.sh
TEST_FILES += guest/report_lib.sh
TEST_FILES += inject/bugs.sh vm/lib/checks.sh vm/lib/choice.sh vm/lib/timing.sh
LOCAL_HDRS += ../include/uapi/nmiwatch.h ../include/uapi/nmiwatch_stack.h guest/aimed.h guest/session.h
LDLIBS += -pthread

vpath %.c guest programs

include $(KSFT)/lib.mk
include programs/programs.mk
