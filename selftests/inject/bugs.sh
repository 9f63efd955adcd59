# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Bugs that take one CPU or several, from CPU 1 up, until "release" is written to $INJECT.

INJECT=/sys/kernel/debug/nmiwatch_inject

# start CPU BUG [ARG]: returns once it is in place. It lasts until released, or for $BUG_MS.
start() {
	read -r begun <$INJECT
	taskset -c "$1" sh -c "echo $2 ${BUG_MS:-0} ${3-} >$INJECT" &
	for _ in $(seq 1200); do
		read -r now <$INJECT
		[ "$now" = "$begun" ] || return 0
		sleep 0.02
	done
	echo "$2 does not start on cpu $1"
	return 1
}

# Each sets $guilty to the function that a report should name.
# shellcheck disable=SC2034
provoke() {
	case $1 in
	spin) guilty=inject_spin && start 1 spin ;;
	loop) guilty=inject_loop && start 1 loop ;;
	work) guilty=inject_work_item && start 1 work ;;
	handler) guilty=inject_handler && start 1 handler ;;
	holder) guilty=inject_hold && start 3 hold && start 1 wait && start 2 wait ;;
	masked_holder) guilty=inject_hold_masked && start 3 hold_masked && start 1 wait ;;
	dead_holder)
		guilty=inject_oops
		taskset -c 3 sh -c "echo die 0 >$INJECT" && start 1 wait
		;;
	reader) guilty=inject_hold_read && start 3 hold_read && start 1 wait_write ;;
	abba) guilty=inject_ab && start 2 ab && start 1 ba ;;
	self_deadlock)
		guilty=inject_forget_irqsave
		start 3 forget_irqsave 2 && start 1 wait && start 2 wait
		;;
	relock) guilty=inject_lock_twice && start 1 lock_twice ;;
	call) guilty=inject_spin && start 3 spin && start 1 call 3 ;;
	storm) guilty=inject_storm_handler && start 1 storm ;;
	ipi_storm) guilty=inject_ipi_handler && start 1 ipi_storm ;;
	hog) guilty=inject_hold && start 3 hog && start 1 wait_open && start 2 wait_open ;;
	flood) guilty='ring overrun' && start 2 flood && start 1 innocent ;;
	*) return 1 ;;
	esac
}
