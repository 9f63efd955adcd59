# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# For the tests of tasks that sleep. After "start" or "block", $! is the task.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

INCIDENTS=/proc/nmiwatch/incidents
OURS='\[nmiwatch_inject\]'
HUNG='^nmiwatch: hung task: pid'

# The detector is off until a test turns it on, however slow the set-up.
prepare() {
	need_injector
	load hung_thresh_ms=0
}

# is_in STATE PID
is_in() {
	grep -qs "^State:.$1" "/proc/$2/status"
}

# How often that task has left a CPU.
switches_of() {
	awk '/ctxt_switches/ { sum += $2 } END { print sum }' "/proc/$1/status"
}

# sleeps_in STATE PID: and does not merely pass through it.
sleeps_in() {
	switches=$(switches_of "$2")
	is_in "$@" && sleep 0.05 && is_in "$@" && [ "$(switches_of "$2")" = "$switches" ]
}

# block BUG [ARG]: as "start", but it returns once the task is in uninterruptible sleep.
block() {
	start 0 "$@"
	wait_for sleeps_in D $!
}

# pid_of COMM. Unlike pidof it takes no task's mmap_lock.
pid_of() {
	grep -lxs -e "$1" /proc/[0-9]*/comm | cut -d / -f 3
}

# record_of PID FILE: that task's last record, with all its lines, in a list of incidents.
record_of() {
	awk -v pid=" pid=$1 " '/^incident / { ours = / kind=(hung|task) / && index($0, pid) }
		/^incident / && ours { record = "" }
		ours { record = record $0 "\n" }
		END { printf "%s", record }' "$2"
}

is_hung() {
	grep -q " kind=hung pid=$1 " $INCIDENTS
}

need_modules() {
	for module; do
		[ -d "/sys/module/$module" ] && continue
		modinfo "$module" | grep -q . || skip "no $module module"
		modprobe "$module"
	done
}

# Sets $disk to an empty one of 64 MB.
need_disk() {
	need_consent 1
	[ ! -d /sys/module/brd ] || skip 'the RAM disks are in use'
	modinfo brd | grep -q . || skip 'no brd module'
	modprobe brd rd_nr=1 rd_size=65536
	echo 'rmmod brd' >>"${scratch:?}/undo"
	disk=/dev/ram0
}

# Makes /dev/mapper/nmiwatch_test, of 8 MB.
need_mapped_disk() {
	need_programs dmsetup
	need_disk
	need_modules dm_mod
	export DM_DISABLE_UDEV=1
	dmsetup create nmiwatch_test --table "0 16384 linear $disk 0"
	echo 'DM_DISABLE_UDEV=1 dmsetup remove nmiwatch_test' >>"$scratch/undo"
}

# mount_ext4 DEVICE: a new filesystem, on "mnt", until the test ends.
mount_ext4() {
	need_programs mke2fs
	need_modules ext4
	mke2fs "$1" >/dev/null
	mkdir mnt
	mount -t ext4 "$1" mnt
	unmount_at_the_end
}

# The tasks that a test has left in it take a moment to go.
unmount_at_the_end() {
	echo "for _ in \$(seq $PATIENCE); do umount $scratch/mnt 2>/dev/null && break; sleep 1; done" \
		>>"$scratch/undo"
}

# Sets $holder, which has a directory's lock and waits for a FUSE server, and $waiter, which
# wants that lock. Killing $server ends it.
hang_on_fuse() {
	need_consent 1
	[ -e /dev/fuse ] || need_modules fuse
	mkdir mnt
	"$here/deaf_fuse" mnt >requests &
	server=$!
	wait_for grep -qs mounted requests
	unmount_at_the_end
	mkdir mnt/first 2>/dev/null &
	holder=$!
	wait_for grep -q ignored requests
	mkdir mnt/second 2>/dev/null &
	waiter=$!
	wait_for sleeps_in D $waiter
}
