# SPDX-License-Identifier: GPL-2.0
#
#   make [KDIR=DIR]            the module, for the running kernel or DIR's, and the command
#   make deb [DEBDIR=DIR]      Debian packages of both
#   make install, uninstall    what make has built; these take DESTDIR and PREFIX
#   make dkms-install          the module, for this kernel and every later one
#   make demo [MACHINE=NAME]   a lockup and a profile, in QEMU
#   make quick                 lint of what has changed, unit tests, and a few tests in one guest
#   make check                 every test but the longest, each on one machine at least
#   make check-all             every test on every machine
#   make torture               35 minutes of races
#   make fuzz                  ten minutes of fuzzing for each of the parsers
#   make bench                 costs and delays, beside perf and the kernel's detector

KDIR ?= /lib/modules/$(shell uname -r)/build
MACHINE ?= x86-6.12

all: module tools

module:
	@test -f '$(KDIR)/Makefile' || { \
		echo 'There are no kernel headers in $(KDIR). Install them:'; \
		echo '  Debian, Ubuntu:  apt install linux-headers-$(shell uname -r)'; \
		echo '  Fedora, RHEL:    dnf install kernel-devel-$(shell uname -r)'; \
		echo 'or name another kernel with KDIR=. "make demo" needs none.'; \
		exit 1; } >&2
	$(MAKE) -C '$(KDIR)' M='$(CURDIR)' modules

tools:
	$(MAKE) -C tools

include deploy/install.mk

demo:
	@selftests/vm/demo $(MACHINE)

quick:
	@selftests/vm/check quick

check:
	@selftests/vm/check ci

check-all:
	@selftests/vm/check all

lint:
	@selftests/vm/check lint

torture:
	@selftests/boot/torture arm64-debug:1 arm64-debug:2 arm64-debug:8 \
		x86-6.12:2 x86-intel:2 x86-intel:8 x86-amd:2 300

fuzz:
	@selftests/host/fuzz/run 600

bench:
	@selftests/bench/costs

clean:
	if test -f '$(KDIR)/Makefile'; then $(MAKE) -C '$(KDIR)' M='$(CURDIR)' clean; fi
	$(MAKE) -C tools clean

.PHONY: all module tools demo quick check check-all lint torture fuzz bench clean
