#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Long sleeps that are no hangs. Beside each, one task does hang, which shows that the detector
# has looked for a whole threshold. It must be the only one that is reported.
# shellcheck source=selftests/guest/hung_lib.sh
. "$(dirname "$0")/hung_lib.sh"

THRESH_MS=1000

start_the_control() {
	echo "${1:-$THRESH_MS}" >$KNOBS/hung_thresh_ms
	start 0 sleep
	control=$!
}

only_the_control_is_hung() {
	wait_for is_hung "$control"
	await "$HUNG $control "
	sleep 0.5
	read_log
	same "$(grep "$HUNG" text | cut -d ' ' -f 5 | xargs)" "$control"
	same "$(sed -n 's/.* kind=hung pid=\([0-9]*\) .*/\1/p' $INCIDENTS | xargs)" "$control"
	lacks '^nmiwatch: [0-9]+ (more )?tasks' text
}

# is_left_alone STATE:PID...: each sleeps so, without running once, while the control hangs.
is_left_alone() {
	for task; do
		wait_for sleeps_in "${task%:*}" "${task#*:}"
		switches_of "${task#*:}"
	done >before
	start_the_control
	only_the_control_is_hung
	for task; do
		is_in "${task%:*}" "${task#*:}" || fail "pid ${task#*:} has left state ${task%:*}"
		switches_of "${task#*:}"
	done >after
	diff before after
}

test_kernel_threads_with_nothing_to_do_are_not_hung() {
	prepare
	start 0 idle_threads
	is_left_alone "I:$(pid_of inject_idle)" "P:$(pid_of inject_parked)" \
		"D:$(pid_of inject_unwoken)" "D:$(pid_of inject_old)"
}

# put_in_a_cgroup TYPE [OPTION]...: sets $member, a task in mnt/frozen.
put_in_a_cgroup() {
	grep -qw "$1" /proc/filesystems || skip 'no cgroups'
	mkdir mnt
	mount -t "$@" cgroup mnt
	unmount_at_the_end
	mkdir mnt/frozen
	sleep 1000 &
	member=$!
	echo $member >mnt/frozen/cgroup.procs
	echo "until rmdir $PWD/mnt/frozen 2>/dev/null; do sleep 0.1; done" >>undo
}

test_a_task_that_the_freezer_of_cgroup_v1_holds_is_not_hung() {
	grep -qs '^freezer' /proc/cgroups || skip 'no freezer of cgroup v1'
	prepare
	put_in_a_cgroup cgroup -o freezer
	echo "echo THAWED >$PWD/mnt/frozen/freezer.state" >>undo
	echo FROZEN >mnt/frozen/freezer.state
	wait_for grep -qx FROZEN mnt/frozen/freezer.state
	is_left_alone D:$member
}

test_a_task_that_the_freezer_of_cgroup_v2_holds_is_not_hung() {
	prepare
	put_in_a_cgroup cgroup2
	echo 1 >mnt/frozen/cgroup.freeze
	wait_for grep -qx 'frozen 1' mnt/frozen/cgroup.events
	is_left_alone S:$member
}

test_a_parent_in_vfork_is_not_hung() {
	prepare
	"$here/vforker" &
	is_left_alone D:$!
}

# Each has the lock for 20 ms, and the last waits for several thresholds.
is_handed_on() {
	prepare
	start_the_control
	inject 1 "$1" 0 150
	await 'the longest sleep took'
	at_least "$(sed -n 's/.*the longest sleep took \([0-9]*\) ms/\1/p' text)" $((2 * THRESH_MS)) \
		'the longest sleep'
	only_the_control_is_hung
}

test_the_queue_of_a_mutex_that_is_handed_on_is_not_hung() {
	is_handed_on busy_mutex
}

test_the_queue_of_an_rwsem_that_is_handed_on_is_not_hung() {
	is_handed_on busy_rwsem
}

# survives_stress OPTION...: for two thresholds, in which they must often sleep uninterruptibly.
# Under emulation, honest I/O can take a second or two.
survives_stress() {
	need_programs perf stress-ng
	need_disk
	mount_ext4 $disk
	prepare
	start_the_control 4000
	exits 0 perf stat -a -x , -o sleeps -e sched:sched_switch \
		--filter 'prev_state & 2 && prev_comm ~ "stress-ng*"' -- \
		taskset -c 0,1 stress-ng --temp-path mnt --timeout 8 "$@"
	at_least "$(sed -n 's/^\([0-9]*\),.*sched_switch.*/\1/p' sleeps)" 20 'the number of sleeps'
	only_the_control_is_hung
}

# Most of these sleep interruptibly. The last two contend for the kernel's own locks.
test_the_lock_stressors_of_stress_ng_are_not_hung() {
	survives_stress --mutex 1 --futex 1 --flock 2 --lockf 2 --lockofd 1 --sem 1 --rename 2 \
		--dentry 2 --dentries 256 --mmap 1 --mmap-bytes 4M --chmod 4 --pipeherd 1
}

test_the_io_stressors_of_stress_ng_are_not_hung() {
	survives_stress --hdd 2 --hdd-bytes 8M --hdd-opts fsync --iomix 1 --iomix-bytes 4M --io 1 \
		--sync-file 1 --sync-file-bytes 4M --readahead 1 --readahead-bytes 4M
}

run_tests
