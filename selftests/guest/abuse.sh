#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Bad input for the device. It must give errors and leave the kernel quiet, and the module free.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

withstands() {
	need_consent 1
	load
	exits 0 "$here/abuse" "$1"
	same "$(cat /sys/module/nmiwatch/refcnt)" 0
}

test_random_arguments_get_errors_and_nothing_worse() {
	withstands ioctls
}

test_a_scribbled_ring_only_loses_samples() {
	withstands scribbles
}

test_forks_kills_and_closes_may_race_with_every_call() {
	withstands races
}

test_a_stack_aimed_anywhere_gives_only_the_programs_own_frames() {
	withstands stacks
}

run_tests
