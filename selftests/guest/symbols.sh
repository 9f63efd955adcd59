#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Stacks and names in what nmiwatch record writes. The programs are in programs/.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/guest/record_lib.sh
. "$here/record_lib.sh"

test_programs_libraries_and_jits_get_whole_stacks_and_demangled_names() {
	record 'busy mixed 600; busy reads 150; busy jit 150; busy late-jit 150
		busy_stripped calls 150'
	found ';main;mixed;acme::Queue<int>::push '
	found ';main;mixed;acme::parse::line '
	found ';main;mixed;acme::scan::word '
	found ';main;mixed;in_library '
	found ';clock_gettime;(__kernel_)?clock_gettime '
	has ' \[vdso\] +(__kernel_)?clock_gettime$' out
	found ';main;reader;read;.*;vfs_read_\[k\];'
	found ';run_jit;.*JS:\*hot loop.js:1 '
	found ';run_late_jit;.*Lacme/Late\\x3b::run '
	found '^busy_stripped;.*(;busy_stripped\+0x[0-9a-f]+){4} '

	exits 0 nmiwatch record -C 0 --unwind fp -o p.folded -- sh -ec "
		$here/busy_frameless calls 150; $here/busy_frameless decoy 100"
	found '^busy_frameless;(run_decoy;)?decoy '
	lacks ';outer;.*decoy' p.folded
	# The caller of a leaf is known without frame pointers. Any further ones are true too.
	found '^busy_frameless;.*middle;leaf '
	same "$(grep '^busy_frameless;.*;leaf[; ]' p.folded | grep -vE \
		'^busy_frameless;((_start;)?__libc_start_main;\[missing\];)?middle;leaf')" ''
}

test_inlined_functions_get_frames_but_perf_data_has_only_the_real_ones() {
	need_programs perf
	cp "$BUSY" gone
	exits 0 nmiwatch record -C 0 -o p.folded -o p.data -- sh -c "
		$BUSY inlined 200; BUSY_READER=\$PPID ./gone inlined 200; rm gone"
	for task in busy gone; do
		found "^$task;.*;main;run_inlined;inlined_caller;inlined_leaf "
		found "^$task;.*;main;run_inlined;inlined_caller;middle;leaf "
	done
	lacks 'run_inlined;(middle|inlined_leaf)' p.folded
	has ' busy +inlined_leaf$' out
	perf script -i p.data --comms busy --no-inline -F ip,sym | awk '{ printf "%s ", $2 }' >printed
	has ' leaf middle run_inlined main ' printed
}

test_a_stripped_program_has_one_name_for_each_function() {
	need_programs objdump
	record 'busy_stripped calls 200'
	for name in outer middle leaf; do
		objdump -t "$BUSY" | sed -n "s/^0*\([0-9a-f]*\) .* $name\$/;busy_stripped.0x\1/p"
	done >starts
	same "$(wc -l <starts)" 3
	found "$(tr -d '\n' <starts) "
}

test_a_process_whose_first_thread_has_exited_is_named() {
	cp "$BUSY" headless
	taskset -c 1 ./headless headless 60000 &
	wait_for grep -q '^State:.*zombie' "/proc/$!/status"
	rm headless
	record 'busy calls 300' 1
	found '^headless;.*;outlive;outer;middle;leaf'
}

test_a_module_has_inlined_frames_in_each_of_its_sections() {
	echo 'rmmod inlined' >>undo
	record 'modprobe inlined'
	init='inlined_init_\[k\]'
	found ";$init;call_others_\[k\];in_text_\[k\];within_text_\[k\] "
	found ";$init;call_others_\[k\];in_unlikely_\[k\];within_unlikely_\[k\] "
	found ";$init;within_init_\[k\] "
}

test_the_kernel_has_inlined_frames_only_from_a_file_with_its_build_id() {
	need_consent
	need_programs objdump
	mkdir -p /usr/lib/debug
	mount -t tmpfs none /usr/lib/debug
	echo 'umount /usr/lib/debug' >>undo
	mkdir /usr/lib/debug/boot
	vmlinux=/usr/lib/debug/boot/vmlinux-$(uname -r)
	cp "$here/busy_kernel.debug" "$vmlinux"
	record 'busy reads 100'
	found ';vfs_read_\[k\];'
	lacks all_of_the_kernel p.folded

	notes=$(od -An -v -tx1 /sys/kernel/notes | tr -d ' \n')
	before=${notes%%1400000003000000474e5500*}
	note=$(objdump -h "$vmlinux" | awk '$2 == ".note.gnu.build-id" { print $6 }')
	dd if=/sys/kernel/notes bs=1 skip=$((${#before} / 2 + 12)) count=20 of="$vmlinux" \
		seek=$((0x$note + 16)) conv=notrunc
	record 'busy reads 100'
	found ';vfs_read_\[k\];all_of_the_kernel_\[k\];'
}

test_a_debug_file_is_let_go_while_its_program_runs_on() {
	cp "$BUSY" program
	taskset -c 1 ./program inlined 60000 &
	nmiwatch record -C 1 --every 1 -o 'p-%s.folded' >out 2>&1 &
	wait_for grep -q 'samples taken' out
	wait_for sh -c "! ls -l /proc/$!/fd | grep /program"
	# The first file has waited for its names.
	set -- p-*.folded
	cp "$1" p.folded
	found ';run_inlined;inlined_caller;'
	lacks 'run_inlined;middle' p.folded
	kill $!
	wait $!
}

test_32_bit_bpf_and_guest_code_are_told_for_what_they_are() {
	need_consent
	need_programs perf
	if ! is_x86 || [ ! -e /proc/sys/net/core/bpf_jit_enable ] || ! modprobe kvm_amd; then
		skip 'needs x86 with BPF and kvm_amd'
	fi
	echo 'rmmod kvm_amd' >>undo
	exits 0 nmiwatch record -C 0 -o p.folded -o p.data -- sh -ec "
		timeout 0.3 $here/busy_32 || true; $BUSY bpf 200; $BUSY guest 300"
	found '^busy_32;narrow_leaf '
	lacks ';start;narrow_leaf' p.folded
	found ';run_bpf;.*;bpf_prog_[0-9a-f]+_busy_filter_\[k\] '
	found ';kvm_arch_vcpu_ioctl_run_\[k\];.*\[guest\] '
	has '^Time in .* guest [0-9]' out
	perf script -i p.data -F ip,sym -G >printed
	has ' bpf_prog_[0-9a-f]+_busy_filter$' printed
}

test_200_runs_of_a_20_ms_program_are_named_though_it_has_exited() {
	# shellcheck disable=SC2016
	record 'for i in $(seq 200); do busy calls 20; done'
	at_least "$(samples p.folded '^busy;.*;main;outer;middle;leaf')" 200 'the named samples'
	lacks '^busy;(\[unknown\][; ]|.*busy\+0x[^;]*;busy\+0x)' p.folded
}

test_a_program_that_is_replaced_or_deleted_keeps_its_own_names() {
	cp "$BUSY" old
	./old calls 60000 &
	wait_for grep -q /old "/proc/$!/maps"
	cp "$here/busy_other" new
	mv new old
	# Each is written over the last, so all have one path and one inode. That has to
	# wait until the recorder has read it, and let go.
	# shellcheck disable=SC2016
	record 'busy_stripped calls 200
		for name in busy busy_other busy_no_id busy_other_no_id; do
			cat "$(command -v $name)" >program
			chmod +x program
			echo $name | BUSY_READER=$PPID ./program named 250
			while ls -l /proc/$PPID/fd | grep -q /program; do sleep 0.05; done
		done
		rm program'
	found '^old;.*;middle;leaf'
	found '^busy;.*;middle;leaf'
	found '^busy_other;.*;middle;twig'
	found '^busy_no_id;.*;middle;leaf'
	found '^busy_other_no_i;.*;middle;twig'
	lacks '^(old|busy|busy_no_id);.*twig|^busy_other.*;leaf[; ]' p.folded
}

test_another_mount_namespace_has_its_own_programs_debug_files_and_jit_maps() {
	need_consent
	need_programs objdump unshare
	id=$(objdump -s -j .note.gnu.build-id "$BUSY" | sed -n 's/^ [0-9a-f]* \(.\{35\}\).*/\1/p' |
		tr -d ' \n' | tail -c 40)
	mkdir -p /usr/lib/debug box
	cp "$here/busy_other" box/program
	own_pids=''
	[ ! -e /proc/self/ns/pid ] || own_pids='-p -f'
	cat >inside <<-EOF
		mount -t tmpfs none /usr/lib/debug
		mkdir -p /usr/lib/debug/.build-id/${id%"${id#??}"}
		cp $here/busy.debug /usr/lib/debug/.build-id/${id%"${id#??}"}/${id#??}.debug
		mount -t tmpfs none /tmp
		mkdir -p $scratch/box
		cp $here/busy_stripped $scratch/box/program
		$scratch/box/program calls 400
		$scratch/box/program jit 400
	EOF
	record "BUSY_READER=\$PPID unshare -m $own_pids sh -e inside"
	found '^program;.*;outer;middle;leaf'
	found '^program;.*JS:\*hot loop'
	lacks twig p.folded
}

test_it_names_code_from_inside_a_pid_namespace() {
	[ -e /proc/self/ns/pid ] || skip 'no pid namespaces'
	load nmi_watchdog=0
	exits 0 unshare -p -f --mount-proc nmiwatch record -C 0 -o p.folded -- "$BUSY" calls 150
	found '^busy;.*;outer;middle;leaf'
}

test_a_module_is_named_though_it_came_and_went_while_the_reader_stood_still() {
	need_test_lockup
	# shellcheck disable=SC2016
	record 'kill -STOP $PPID
		modprobe test_lockup time_nsecs=200000000 || true
		kill -CONT $PPID'
	found ';do_one_initcall_\[k\];test_lockup_init_\[k\];test_lockup'
}

test_programs_on_a_cpu_that_was_offline_are_named() {
	need_consent
	echo 'echo 1 >/sys/devices/system/cpu/cpu1/online' >>undo
	# The reader stands still until the program has gone, so /proc is of no help.
	# shellcheck disable=SC2016
	record 'echo 0 >/sys/devices/system/cpu/cpu1/online
		echo 1 >/sys/devices/system/cpu/cpu1/online
		sleep 1.5
		kill -STOP $PPID
		taskset -c 1 busy calls 150
		kill -CONT $PPID' 1
	found '^busy;.*;outer;middle;leaf'
}

test_perf_reads_the_same_samples_whatever_a_task_is_called() {
	need_injector
	need_programs perf objdump
	printf 'a;b c[d]\ntwo~lines\n<script>\n\033[31m\n\377\300\\\n' >names
	exits 7 nmiwatch record -C 0 -o p.folded -o p.data -- sh -c "
		$BUSY named 80 <names; $BUSY reads 100; echo toil 100 >$INJECT; exit 7"
	same "$(samples p.folded .)" "$(taken)"
	same "$(grep -cvE '^[ -:<-~]+(;[ -:<-~]+)+ [1-9][0-9]*$' p.folded)" 0

	perf script -i p.data -F comm,ip,sym,dso >printed
	same "$(grep -c '^[^	]' printed)" "$(taken)"
	lacks '[^	 -~]' printed
	for name in 'a(;|\\x3b)b c\[d\]' 'two\\x0alines' '<script>' '\\x1b\[31m' '\\xff\\xc0\\x5c'; do
		found "^$name;"
		has "^$name " printed
	done
	grep -A 20 ' vfs_read ' printed | has ' reader \(.*/busy\)' -

	perf report -i p.data --stdio --no-children -g none -n --sort dso,sym >listed
	same "$(awk '/%/ { sum += $2 } END { print sum }' listed)" "$(taken)"
	has ' \[kernel.kallsyms\] +\[k\] [a-z]' listed
	has '\[k\] inject_toil' listed
	has ' busy +\[\.\] leaf' listed
	perf annotate -i p.data --stdio -s leaf >annotated
	has '^ +[1-9][0-9.]+ : +[0-9a-f]+: +[a-z]' annotated
}

run_tests
