#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# nmiwatch record.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/guest/record_lib.sh
. "$here/record_lib.sh"

# One thread names every CPU's samples, so a machine that needs more patience gets fewer.
test_it_loads_the_module_with_the_watchdog_off_and_its_totals_agree() {
	exits 0 nmiwatch record -F $((997 * 60 / PATIENCE)) -o a.folded -o b.folded -o p.data -- \
		dd if=/dev/urandom of=/dev/null bs=1M count=20
	same "$(cat $KNOBS/nmi_watchdog)" 0
	has ' 0 lost' out
	at_least "$(samples a.folded '^dd;.*;vfs_read_\[k\];.*random')" 10 'reading'
	same "$(grep -cvE '^[^;]+(;[^;]+)+ [1-9][0-9]*$' a.folded)" 0
	same "$(samples a.folded .)" "$(taken)"
	same "$(awk '$1 ~ /^[0-9]+$/ { sum += $1 } END { print sum }' out)" "$(taken)"
	cmp a.folded b.folded
	same "$(stat -c %a p.data)" 600
	has_nmi || has 'Masked code is unseen' out
}

# Four fifths of the time are masked. A sampler that waits for the unlock finds none of it.
masked_sections_are_charged_to_their_code() {
	need_nmi
	need_injector
	exits 0 nmiwatch record -C 1 -o p.folded -- taskset -c 1 sh -c "echo sections 1500 $1 >$INJECT"
	all=$(samples p.folded inject_sections)
	at_least "$all" 100 'the number of samples'
	masked=$((100 * $(samples p.folded inject_masked_section) / all))
	open=$((100 * $(samples p.folded inject_open_section) / all))
	echo "masked $masked%, open $open% of $all samples"
	at_least $masked 50 'the masked share'
	at_least $open 5 'the open share'
}

test_5_ms_spins_with_interrupts_off_are_charged_to_the_spinner() {
	masked_sections_are_charged_to_their_code 5000
}

test_200_us_spins_with_interrupts_off_are_charged_to_the_spinner() {
	masked_sections_are_charged_to_their_code 200
}

test_a_lockup_shows_in_both_the_report_and_the_profile() {
	need_nmi
	need_injector
	load watchdog_thresh_ms=200
	exits 0 nmiwatch record -o p.folded -- taskset -c 1 sh -c "echo spin 1500 >$INJECT"
	await "$HEADLINE 1"
	at_least "$(samples p.folded 'inject_write_\[k\];inject_spin')" 30 'its samples'
}

recording() {
	grep -q 'recording until' out &&
		[ "$(cell 0 pulses)" -ge 100 ]
}

test_watchdog_and_sampler_share_one_counter() {
	need_cycle_nmi
	need_consent
	need_programs perf
	free=$(free_counters)
	load
	nmiwatch record >out 2>&1 &
	wait_for recording
	same "$(free_counters) $(cell 1 state)" "$((free - 1)) watching"
}

test_the_highest_rate_is_kept_or_lowered_aloud_and_leaves_the_cpu_time_to_work() {
	need_consent
	load watchdog_thresh=1
	exits 0 nmiwatch record -F 20000 -C 1 -o p.folded -- taskset -c 1 "$BUSY" calls 1000
	at_least "$(samples p.folded ';leaf')" 30 'the samples at work'
	same "$(cell 1 lockups)" 0
	rate=$(sed -n 's/.*cannot bear .* lowered to //p' out | tail -n 1)
	echo "it ran at ${rate:-20000} Hz"
	has " s at ${rate:-20000} Hz" out
	[ -n "$rate" ] || at_least "$(taken)" 200 'the number of samples'
}

test_a_signal_finishes_the_files() {
	load nmi_watchdog=0
	nmiwatch record -C 0 -o p.folded >out 2>&1 &
	wait_for recording
	[ ! -e p.folded ]
	kill $!
	wait $!
	at_least "$(taken)" 50 'the number of samples'
	same "$(samples p.folded .)" "$(taken)"
}

# At this rate a ring has 128 KiB, which is 250 of these samples.
test_a_stopped_reader_counts_what_it_loses_and_says_so() {
	need_consent
	load nmi_watchdog=0
	taskset -c 1 "$BUSY" deep 60000 &
	nmiwatch record --unwind fp -F 128 -C 1 -o p.folded -o p.data >out 2>&1 &
	wait_for grep -q 'recording until' out
	kill -STOP $!
	pulses_grow_by 300
	kill -CONT $!
	kill $!
	wait $!
	lost=$(sed -n 's/.* samples taken, \([0-9]*\) lost.*/\1/p' out)
	at_least "$lost" 10 'the loss'
	has "^nmiwatch: $lost samples were lost" out
	same $(($(samples p.folded .) + lost)) "$(taken)"
	at_least "$(taken)" 300 'the number taken'
	at_least "$(cell 1 pulses)" "$(taken)" 'the number of pulses'
	at_least "$(samples p.folded '^busy;\[truncated\](;descend|;sink){50}')" 50 'the cut stacks'
}

test_p_follows_threads_and_children_and_ends_with_them() {
	mkfifo go
	cp "$BUSY" bystander
	"$BUSY" family 200 <go &
	target=$!
	exec 3>go
	nmiwatch record -C 0 -p $target -o p.folded >out 2>&1 3>&- &
	wait_for grep -q 'recording until' out
	./bystander calls 100
	exec 3>&-
	wait $!
	found '^busy;.*in_thread;outer;middle;leaf'
	found '^busy;.*in_child;outer;middle;leaf'
	same "$(grep -v '^busy;' p.folded)" ''
	has ' [1-9][0-9]+ left out' out
}

two_turns() {
	[ "$(grep -c 'samples taken' out)" -ge 2 ]
}

test_every_rotates_and_loses_nothing_between_files() {
	need_consent
	need_programs perf
	load nmi_watchdog=0
	taskset -c 1 "$BUSY" calls 60000 &
	nmiwatch record -C 1 --every 1 -o 'p-%H%M%S.folded' -o 'p-%s.data' >out 2>&1 &
	wait_for two_turns
	kill $!
	wait $!
	lacks ' [1-9][0-9]* lost' out
	same "$(for file in p-*.folded; do samples "$file" .; done | sort)" "$(taken | sort)"
	cat p-*.folded >p.folded
	# Only at the start and the stop can a pulse fall outside the session.
	at_least "$(samples p.folded .)" $(($(cell 1 pulses) - 5)) 'the number of samples'
	# A later file names a process that was there before it.
	set -- p-*.data
	perf script -i "$2" -F comm,ip,sym -G >printed
	has '^ *busy .* leaf$' printed
	same "$(wc -l <printed)" "$(taken | sed -n 2p)"
}

has_files() {
	[ "$(find . -name 'p-*.folded' | wc -l)" -ge "$1" ]
}

test_every_goes_on_writing_files_when_its_output_pipe_closes() {
	mkfifo pipe
	# The module is not loaded, so there is a message too.
	nmiwatch record -F 50 --every 1 -o 'p-%s.folded' -- \
		sh -c 'grep ^Sig[IB] /proc/self/status >signals; exec sleep 600' >pipe 2>&1 &
	: <pipe
	wait_for has_files 2
	kill $!
	wait $!
	# COMMAND would still get its SIGPIPE.
	same "$(awk '{ print substr($2, 13, 1) }' signals | grep -c '[02468ace]')" 2
}

test_a_full_disk_is_an_error_and_leaves_the_old_file() {
	need_consent
	mkdir small
	mount -t tmpfs -o size=16k none small
	echo "umount $scratch/small" >>undo
	echo old >small/p.folded
	exits 2 nmiwatch record -C 0 -o small/p.folded -o small/p.data -o p.folded -- \
		sh -c "! cat /dev/zero >small/filler; $BUSY calls 50"
	has "cannot write 'small/p.folded': No space left" out
	has "cannot write 'small/p.data': No space left" out
	same "$(find small -type f | sort | xargs) $(cat small/p.folded)" \
		'small/filler small/p.folded old'
	same "$(samples p.folded .)" "$(taken)"
	refused "cannot write 'small/p.data': No space left" -o small/p.data
}

test_it_starts_and_ends_beside_a_cpu_that_stays_stuck() {
	need_nmi
	need_injector
	load watchdog_thresh_ms=200
	inject 1 spin 0 &
	await "$HEADLINE 1"
	# CPU 1 recovers and gets an event, and is stuck again when that is to be closed.
	exits 0 nmiwatch record -F 100 -d 25 -o p.folded -- sh -c "
		sleep 0.2
		echo release >$INJECT
		sleep 1.2
		taskset -c 1 sh -c 'echo spin 0 >$INJECT' >/dev/null 2>&1 &
		until grep -q '^1 .* stalled ' $STATUS; do sleep 0.05; done"
	has '^1 .* (stalled|pending) ' $STATUS
	found ';inject_write_\[k\];inject_spin'
	echo release >$INJECT
}

samples_cpu_2() {
	record "while grep -q '^2 .* pending ' $STATUS; do sleep 0.05; done
		taskset -c 2 busy calls 300" 2
	found '^busy;'
}

# Intel's driver calls every CPU for the machine's first counter, and for its last.
test_no_counter_is_made_or_released_by_calling_a_stuck_cpu_that_nobody_watches() {
	need_cycle_nmi
	need_injector 3
	load nmi_watchdog=0
	start 1 spin
	samples_cpu_2
	if is_x86 && ! is_amd; then
		await '^nmiwatch: cpu 2: degraded: making a counter could hang'
	else
		has 'source cycles' out
	fi
	release
	wait_for settled
	record "until grep -q '^2  *cycles ' $STATUS; do sleep 0.05; done
		taskset -c 1 sh -c 'echo spin 0 >$INJECT' >/dev/null 2>&1 &
		while grep -qx $(cat $INJECT) $INJECT; do sleep 0.05; done" 2
	samples_cpu_2
	has 'source cycles' out
}

test_without_permission_it_says_what_to_do() {
	exits 2 su -s /bin/sh nobody -c 'nmiwatch record -d 1'
	has 'Run this as root' out
	load nmi_watchdog=0
	exits 2 su -s /bin/sh nobody -c 'nmiwatch record -d 1'
	has 'It needs root, or .*CAP_PERFMON' out
}

test_bad_arguments_are_refused_by_name_before_anything_starts() {
	refused "from 1 to 20000, not '0'" -F 0
	refused "not '20001'" -F 20001
	refused "not '1e3'" -F 1e3
	refused "seconds above 0, not 'nan'" -d nan
	refused "list of CPUs.*not '1-'" -C 1-
	refused 'has no cpu 8000' -C 0,8000
	refused "format of 'p.txt'" -o p.txt
	refused "cannot write 'none/p.folded': No such file" -o none/p.folded
	refused 'no process 4194305' -p 4194305
	refused 'needs a file' --every 60
	refused "'p-%H%M.svg' would replace each other" --every 10 -o 'p-%H%M.svg'
	refused "cannot write '[0-9]{4}/p-.*No such file" --every 10 -o '%Y/p-%s.data'
	refused 'record --help' -Z
	[ ! -e ran ] && [ ! -d /sys/module/nmiwatch ]
}

run_tests
