# SPDX-License-Identifier: GPL-2.0
# The kselftests. KSFT is a kernel source's tools/testing/selftests.

KSFT ?= ..

CFLAGS += -O2 -Wall -Wextra -I../include/uapi -isystem $(KSFT)

TEST_GEN_PROGS := device
TEST_PROGS := knobs.sh status.sh lockup.sh cause.sh stalls.sh lifecycle.sh
TEST_PROGS += record.sh names.sh shares.sh top.sh trace.sh counters.sh events.sh
TEST_PROGS += alarms.sh excuses.sh misses.sh takeover.sh
TEST_PROGS += deadlines.sh weights.sh
TEST_PROGS += abuse.sh privilege.sh
# Last; see there.
TEST_PROGS += oops.sh
TEST_GEN_FILES := await_log fail_each counted
TEST_GEN_FILES += abuse as_nobody
TEST_GEN_FILES += busy busy_frameless busy_other busy_no_id busy_other_no_id busy_stripped
TEST_GEN_FILES += busy.debug libbusy.so
TEST_GEN_FILES += $(if $(findstring x86_64,$(shell $(CROSS_COMPILE)gcc -dumpmachine)),busy_32)
TEST_FILES := blame.sh bugs.sh checks.sh choice.sh lib.sh profiling.sh timing.sh
LOCAL_HDRS += ../include/uapi/nmiwatch.h aimed.h session.h
LDLIBS += -pthread

include $(KSFT)/lib.mk
include programs/programs.mk
