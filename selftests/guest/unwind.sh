#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# User stacks without frame pointers. programs/frames.c has each kind of frame.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/guest/record_lib.sh
. "$here/record_lib.sh"

# The C library has few symbols.
LIBC='(libc\.so\.6\+0x[0-9a-f]+|__[a-z_]+)'
MAIN="_start(;$LIBC){2};main"

# profile PROGRAM MS 'WORKS' [OPTION]...
profile() {
	command="$here/$1 $2 $3"
	shift 3
	# shellcheck disable=SC2086
	exits 0 nmiwatch record -C 0 -o p.folded "$@" -- $command
}

# only_under MARK STACK: samples whose innermost user frames match MARK have STACK or say what they
# lack of it. Nearly all have it.
only_under() {
	end='(;[^;]*_\[k\].*)? [0-9]+$'
	grep -E "^frames[a-z_]*;(.*;)?$1$end" p.folded >under || fail "no sample in $1"
	same "$(grep -vE "^frames[a-z_]*;($2|\[missing\];[^;]*)$end" under)" ''
	at_least "$(samples under "^[^;]*;$2$end")" $(($(samples under .) * 95 / 100)) "whole in $1"
}

stacks_are_whole() {
	profile "$1" 100 'plain callback vdso thread signalled signalled_aside coroutine realigned
		hole tall' --unwind "$2"
	found ";$MAIN;plain;spin "
	found ";$MAIN;callback(;qsort(_r)?|;$LIBC)+;compare "
	found ";$MAIN;vdso;clock_gettime;[^;]*(clock_gettime|vdso)[^;]*[; ]"
	found "^$1(;$LIBC){2};in_thread;spin "
	found ";$MAIN;signalled;interrupted;$LIBC;handler;spin "
	found ";$MAIN;signalled_aside;interrupted;$LIBC;handler;spin "
	found "^$1;$LIBC;in_coroutine;spin "
	found ";$MAIN;realigned;spin "
	found ";$MAIN;hole;spin "
	found ";$MAIN;tall(;level){151};spin "
	only_under spin "($MAIN;(plain|realigned|hole|tall(;level){151})|$LIBC;in_coroutine|$LIBC;$LIBC;in_thread|$MAIN;signalled(_aside)?;interrupted;$LIBC;handler);spin"
	only_under compare "$MAIN;callback(;qsort(_r)?|;$LIBC)+;compare"
}

test_each_kind_of_frame_is_unwound_by_default_without_frame_pointers() {
	stacks_are_whole frames auto
}

test_each_kind_of_frame_is_unwound_by_eh_frame_with_frame_pointers() {
	stacks_are_whole frames_fp eh_frame
}

test_a_stack_deeper_than_a_limit_is_marked() {
	profile frames 100 'too_tall too_wide'
	found '^frames;\[truncated\](;level){200,};spin '
	found '^frames;\[truncated\](;level){25,99};spin '
	only_under spin '\[truncated\](;level)+;spin'
	set_knob max_stack 3
	profile frames 100 plain
	found '^frames;\[truncated\];main;plain;spin '
}

# Two deep stacks by turns soon fill a ring.
test_stacks_are_true_after_a_full_ring_has_lost_some() {
	need_consent
	load nmi_watchdog=0
	nmiwatch record -F 500 -C 1 -o p.folded >out 2>&1 &
	reader=$!
	wait_for grep -q 'recording until' out
	kill -STOP $reader
	# shellcheck disable=SC2046
	taskset -c 1 "$here/frames" 4 $(yes too_tall hole | head -n 15000) &
	pulses_grow_by 1000
	kill $!
	kill -CONT $reader
	BUSY_READER=$reader taskset -c 1 "$BUSY" calls 0
	taskset -c 1 "$here/frames" 100 tall
	kill $reader
	wait $reader
	has 'samples were lost' out
	found ";$MAIN;tall(;level){151};spin "
	only_under spin "($MAIN;hole|$MAIN;tall(;level){151}|\[truncated\](;level)+);spin"
}

test_fp_copies_nothing_and_a_bad_method_is_refused() {
	profile frames 100 realigned --unwind fp
	found ';spin '
	lacks ';main;.*spin' p.folded
	refused "takes auto, fp or eh_frame, not 'dwarf'" --unwind dwarf
}

# Only a whole copy has registers.
count_copies() {
	tracing=/sys/kernel/tracing
	[ -e $tracing/kprobe_events ] || mount -t tracefs - $tracing || true
	[ -e $tracing/kprobe_events ] || skip 'needs kprobe events'
	load nmi_watchdog=0
	echo 'p:copy nmiwatch:nw_arch_dwarf_registers' >$tracing/kprobe_events
	echo "echo 0 >$tracing/events/kprobes/enable; echo >$tracing/kprobe_events" >>undo
	echo 1 >$tracing/events/kprobes/enable
}

copies() {
	awk '{ print $2 + $3 }' "$tracing/kprobe_profile"
}

copies_have_stopped() {
	before=$(copies)
	pulses_grow_by 100
	[ $(($(copies) - before)) -lt 10 ]
}

copies_go_on() {
	! copies_have_stopped
}

test_auto_copies_only_while_frame_pointers_will_not_do() {
	need_consent
	count_copies
	taskset -c 1 "$here/frames_fp" 0 until_told &
	nmiwatch record -C 1 -o p.folded >out 2>&1 &
	wait_for copies_go_on
	wait_for copies_have_stopped
	pulses_grow_by 500
	kill $! && wait $!
	only_under interrupted "$MAIN;until_told;interrupted"
	killall frames_fp

	# Frame pointers do not lead through a signal.
	nmiwatch record -C 1 -o p.folded -- \
		taskset -c 1 "$here/frames_fp" 600000 until_told signalled >out 2>&1 &
	wait_for copies_go_on
	wait_for copies_have_stopped
	killall -USR1 frames_fp
	wait_for copies_go_on
	pulses_grow_by 100
	kill $!
	wait $! || true
	found ";$MAIN;signalled;interrupted;$LIBC;handler;spin "
}

test_the_entry_to_the_kernel_has_its_own_callers_and_not_the_last_ones() {
	# No stack can be read in a context switch, so the reader keeps off the program's CPU.
	exits 0 taskset 2 nmiwatch record -C 0 -F 4000 -o p.folded -- \
		taskset 1 "$here/frames" 1500 faults
	found ";$MAIN;faults;toucher;.*handle_mm_fault"
	found ";$MAIN;faults;madvise;.*sys_madvise"
	# error_entry tells nothing: an interrupt in either function goes through it too.
	lacks ';toucher;entry_SYSCALL_64|;madvise;asm_exc_page_fault' p.folded
	grep -E ';(toucher|madvise)[; ]' p.folded >under
	at_least "$(samples under ";$MAIN;faults;")" $(($(samples under .) * 99 / 100)) 'the whole'
}

test_no_file_has_a_stacks_bytes_and_none_are_copied_without_the_right() {
	profile frames 100 secret -o p.data -o p.svg -o p.pb.gz
	found ";$MAIN;secret;spin "
	gunzip p.pb.gz
	same "$(cat out p.* | grep -ac s3cr3t)" 0

	chmod 666 /dev/nmiwatch
	chmod 777 .
	exits 0 "$here/as_nobody" perfmon nmiwatch record -C 0 -o p.folded -- "$here/frames" 100 secret
	has 'without CAP_SYS_PTRACE no stack may be copied' out
	lacks '^frames;.*;main;secret;spin' p.folded
	exits 2 "$here/as_nobody" perfmon nmiwatch record --unwind eh_frame -d 0.1
	has 'needs CAP_SYS_PTRACE' out
}

test_an_events_stacks_are_unwound_when_that_is_asked_for() {
	exits 0 nmiwatch record -e page-faults/20 --unwind eh_frame -o p.folded -- \
		"$here/frames" 200 faults
	found "^frames;$MAIN;faults;toucher "
	only_under toucher "$MAIN;faults;toucher"
	# The kernel's frames alone are more than that.
	set_knob max_stack 1
	exits 0 nmiwatch record -e cpu-clock --unwind eh_frame -o p.folded -- "$here/frames" 200 faults
	found ';(toucher|madvise);.*_\[k\];.*_\[k\]'
	lacks ';main;faults;(toucher|madvise)' p.folded
}

run_tests
