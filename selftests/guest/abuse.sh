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

test_a_session_is_charged_to_its_cgroup_and_one_too_many_allocates_nothing() {
	need_consent 1
	mkdir groups
	mount -t cgroup2 none groups || skip 'no cgroups'
	echo "umount $PWD/groups" >>undo
	grep -qw memory groups/cgroup.controllers || skip 'no memory controller'
	echo +memory >groups/cgroup.subtree_control
	mkdir groups/nmiwatch
	echo "rmdir $PWD/groups/nmiwatch" >>undo
	echo 12M >groups/nmiwatch/memory.max
	load
	exits 0 sh -c "echo 0 >groups/nmiwatch/cgroup.procs && exec $here/abuse memory"
}

run_tests
