#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# nmiwatch latency, and record --irqs-off. The tests of lengths are in ../boot/latency.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/guest/latency_lib.sh
. "$here/latency_lib.sh"

test_a_bad_length_or_file_is_refused_before_anything_runs() {
	for length in 200 us 1min -1ms nanms; do
		exits 2 nmiwatch latency --min $length -- touch ran
		has "^nmiwatch: --min takes a length .* not '$length'" out
	done
	exits 2 nmiwatch latency --min 199us -- touch ran
	has 'from 200us' out
	exits 2 nmiwatch latency -o p.txt -- touch ran
	has 'cannot tell the format' out
	[ ! -e ran ] || fail 'the command has run'
	[ ! -d /sys/module/nmiwatch ] || fail 'the module was loaded'
}

test_the_table_and_the_files_have_the_sections_and_a_second_hunt_is_refused() {
	need_nmi
	need_injector
	exits 3 nmiwatch latency --min 10ms -C 1 -o p.folded -o p.svg -o p.pb.gz -o p.data -- sh -c "
		$(on 1 1 400000 brief_locked); nmiwatch latency -d 1 2>second; exit 3"
	has 'another nmiwatch latency is running' second
	has 'costs a busy CPU (under )?[0-9]+% of its time' out
	has ' ms .* irqs-off  inject_locked \[nmiwatch_inject\]' out
	has '^  > inject_locked ' out
	has ';inject_locked_\[k\];inject_helper_\[k\]' p.folded
	has inject_locked p.svg
	gunzip <p.pb.gz >pprof
	has inject_locked pprof
	perf script -i p.data -F cpu >cpus
	same "$(sort -u cpus | xargs)" '[001]'
}

test_a_section_that_is_open_at_the_end_is_listed_or_said_to_be_unseen() {
	need_injector 3
	load nmi_watchdog=0
	hunt ". $here/bugs.sh; start 1 spin; start 2 rcu_spin; sleep 1" --min 10ms -C 1,2 2>notes
	echo release >$INJECT
	if has_nmi; then
		is_listed irqs-off inject_spin ' open=true .* cpus=,1, '
	else
		has 'cpu 1(-2)? does not answer' notes
		has 'no regular NMI reaches cpu 1-2' json
	fi
}

test_a_cpu_that_comes_back_online_is_watched_and_its_absence_is_no_section() {
	need_injector 3
	online=/sys/devices/system/cpu/cpu2/online
	echo "echo 1 >$online" >>"$scratch/undo"
	hunt "echo 0 >$online; sleep 2; echo 1 >$online; sleep 0.5
		$(on 2 1 400000 brief_saved brief_unpreemptible)" --min 10ms -C 2
	is_listed irqs-off '(inject_saved|null)' ' cpus=,2, stack=,inject_saved,'
	is_listed nosched inject_unpreemptible
	lacks ' worst_us=[0-9]{7}' rows
}

test_time_in_a_guest_is_no_section() {
	need_injector
	if ! is_x86 || ! modprobe kvm_amd; then
		skip 'needs x86 with kvm_amd'
	fi
	echo 'rmmod kvm_amd' >>undo
	hunt "taskset -c 1 $here/busy guest 1000; $(on 1 1 800000 brief_saved)" --min 100ms -C 1
	is_listed irqs-off inject_saved
	lacks 'vcpu_(run|enter)' rows
}

test_record_leads_with_the_function_that_masked() {
	need_nmi
	need_injector
	exits 0 nmiwatch record --irqs-off -C 1 -- sh -c "$(on 1 500 5000 brief_locked); sleep 0.5"
	cat out
	grep -A 1 -m 1 ' symbol$' out >first
	has ' inject_locked$' first
	has ' [1-7]?[0-9]\.[0-9]% with interrupts off' out
}

run_tests
