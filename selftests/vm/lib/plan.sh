# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Jobs, and what they stand for. A job is a line: PART [MACHINE [ARGUMENT]...].

host_parts='system builds readers package unit lint fuzz monitors'

# The scripts in boot/ that have tests for a machine with the module.
boot_parts='all_stuck console false_alarms foreign_nmis harness kernel_reports last'
boot_parts+=' last_memory last_sources latency panic profiling scale takeover whole_stacks why'

machine_jobs() {
	local part
	# The others' tests load and unload the module.
	if [ "$1" = arm64-builtin ]; then
		echo "builtin $1"
		return
	fi
	# It is there for sched_ext, sys_info, and the owners in a report of hung tasks.
	if [ "$1" = x86-next ]; then
		printf '%s\n' "kernel_reports $1" "takeover $1"
		return
	fi
	echo "kselftests $1"
	for part in $boot_parts; do
		[ -z "$(chosen_tests "$top/selftests/boot/$part" "$1")" ] || echo "$part $1"
	done
}

# jobs_of WORD...: each is a plan in ../plans/, "all", a machine, or a part that needs none.
jobs_of() {
	local word
	for word; do
		if [ "$word" = all ]; then
			# shellcheck disable=SC2086
			jobs_of system $machines $host_parts
			jobs_of ci | grep ^torture
		elif [[ " $machines " = *" $word "* ]]; then
			machine_jobs "$word"
		elif [[ " $host_parts " = *" $word "* ]]; then
			echo "$word"
		elif [ -f "$vm/plans/$word" ]; then
			sed -E ':more; /\\$/ { N; s/\\\n\s*//; b more }; /^(#|$)/d' "$vm/plans/$word"
		else
			die "'$word' is none of: all $(cd "$vm/plans" && echo *) $host_parts $machines"
		fi
	done | awk '!seen[$0]++'
}

# program_of PART
program_of() {
	case $1 in
	kselftests) echo "$vm/$1" ;;
	bugs) echo "$top/selftests/$1/run" ;;
	builds | lint | package) echo "$top/selftests/host/$1" ;;
	fuzz | monitors | readers | unit) echo "$top/selftests/host/$1/run" ;;
	system) echo "$top/selftests/boot/$1/run" ;;
	*) echo "$top/selftests/boot/$1" ;;
	esac
}

# packages_of PART [MACHINE]: what it needs on the host.
packages_of() {
	local name guests=${2-}
	case $1 in
	lint) echo "$lint_packages" && guests='arm64-pmu' ;;
	unit) echo "$unit_packages" ;;
	fuzz) echo "$fuzz_packages" ;;
	readers | monitors) echo "$reader_packages" && guests='arm64-pmu' ;;
	kernel_reports | last*) echo jq ;;
	builds) echo clang && guests='arm64-pmu' ;;
	package) echo "$deb_packages" ;;
	system) echo "$deb_packages $system_packages" && guests=x86-6.1 ;;
	esac
	for name in $guests; do
		select_machine "${name%:*}"
		echo "$arch_packages"
		[ "$arch" != x86 ] || echo "$qemu_packages"
	done
}

# inputs_of PART: a digest of the checkout, but for the files that it is known not to read.
inputs_of() {
	local unread='selftests/vm/plans/'
	local manual='README|CONTRIBUTING|Documentation/[^/]*[.]rst|debian/'
	local tests='selftests/(bench/|host/(includes|lint|package)$|boot/system/)'
	case $1 in
	lint) unread='$' ;;
	package | system) ;;
	unit | fuzz)
		unread+="|$manual|$tests|selftests/(boot|bugs|guest|inject)/"
		unread+='|selftests/vm/([a-z.]*$|qemu/|rootfs/)'
		;;
	*)
		unread+="|$manual|$tests|selftests/host/(explain|fuzz|inlines|unit)/"
		[ "$1" = bugs ] || unread+='|selftests/bugs/'
		[ "$1" = kselftests ] || unread+='|selftests/guest/'
		[ "$1" != kselftests ] || unread+='|selftests/(boot|host)/'
		;;
	esac
	(cd "$top" && find . -name .git -prune -o -type f -printf '%P\0' | grep -zvE "^($unread)" |
		sort -z | xargs -0 sha256sum && env | sed -n /^NMIWATCH_/p | sort) | digest
}

# expected_skips MACHINE: their titles, from ../skips.
expected_skips() {
	awk -v machine=" $1 " '/^[[]/ { gsub(/[][]/, " "); ours = index($0, machine); next }
		ours && /^[^#]/' "$vm/skips"
}

# tests_of JOB: the test_* functions that it runs and is not expected to skip, as FILE:FUNCTION.
tests_of() {
	local file files only=${3:+:.*($3)} program
	program=$(program_of "$1")
	files=${program#"$top/selftests/"}
	if [ "$1" = kselftests ]; then
		choose_kselftests "${@:3}"
		files=guest/${files//$'\n'/ guest/}
	fi
	for file in $files; do
		[ -f "$top/selftests/$file" ] || continue
		NMIWATCH_TEST_ONLY=$only chosen_tests "$top/selftests/$file" "${2-}" |
			grep -vxFf <(expected_skips "${2-}" | tr ' ' _ | sed 's/^/test_/') |
			sed "s|^|$file:|" || true
	done
}
