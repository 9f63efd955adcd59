# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Builds the checkout for a machine, in the cache, and packs the guest's root.

guest_packages="binutils busybox-static kexec-tools linux-perf ncurses-base trace-cmd stress-ng"
guest_packages+=" dmsetup util-linux $tool_packages"
guest_programs='chrt dmsetup kexec vmcore-dmesg'
# With their libraries these are most of a guest's root, and "run --bare" leaves them out.
large_programs='objdump perf trace-cmd stress-ng'

# Debian's kernels ask for debug information, which would be most of the module; the injector asks
# for its own. W=1 would run kernel-doc for each machine, and lint does so once.
module_flags=(W=1 KCFLAGS='-Werror -g0' cmd_checkdoc=)

unpack_userland() {
	local -a names
	read -ra names <<<"$guest_packages"
	private_apt "$debarch" apt-get -o "Dir::Cache::archives=$PWD" install -y --download-only \
		"${names[@]}"
	unpack_debs
	# Or the linker follows these to the host's libraries, or falls back on static ones.
	find "usr/lib/$triplet" -lname '/*' -printf '.%l\0%p\0' | xargs -0 -r -n 2 ln -sfr
	# Programs are linked with the compiler's own C library.
	dpkg-query -L libc6-dev | sed -n "s|^/usr/lib/[^/]*/\(lib.*\)|usr/lib/$triplet/\1|p" | xargs rm -f
}

# add_libraries FILE ROOT: copy in the libraries that FILE needs, and theirs.
add_libraries() {
	local name file
	for name in $(readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
		[[ ! -e $2/lib/$name && ! -e $base/root/lib/$name ]] || continue
		file=$(find "$userland"/{,usr/}lib/"$triplet" -name "$name" -print -quit)
		[ -n "$file" ] || die "$1 needs $name, which no guest package has"
		cp -L "$file" "$2/lib/$name"
		add_libraries "$file" "$2"
	done
}

# pack DIR: write a cpio archive of it.
pack() {
	(cd "$1" && find . -mindepth 1 | cpio --quiet -o -H newc -R 0:0)
}

# add_programs ROOT NAME...
add_programs() {
	local name
	mkdir -p "$1"/{lib,usr/bin}
	for name in "${@:2}"; do
		cp -L "$(find "$userland"/{,usr/}{,s}bin -name "$name" -print -quit)" "$1/usr/bin/"
		add_libraries "$1/usr/bin/$name" "$1"
	done
}

# shellcheck disable=SC2086
pack_userland() {
	mkdir -p root/{bin,dev,etc,lib,proc,run,sys,tmp,usr/bin}
	ln -s lib root/lib64
	cp "$userland/bin/busybox" root/bin/
	ln -s busybox root/bin/sh
	add_programs root $guest_programs
	add_programs large $large_programs
	cp -r "$userland/lib/terminfo" root/lib/
	printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/:/bin/sh >root/etc/passwd
	printf '%s\n' root:x:0: nogroup:x:65534: >root/etc/group
	pack root >root.cpio
	pack large >large.cpio
}

# Sets $userland, the unpacked packages, and $base, what every guest gets of them.
need_userland() {
	userland=$cache/userland-$debarch-$(declare -f unpack_userland |
					    cat - <(echo "$guest_packages") | digest)
	cached "$userland" "Fetching the $debarch user space" unpack_userland
	base=$userland-$(declare -f add_programs pack_userland |
			 cat - <(echo "$guest_programs, $large_programs") | digest)
	cached "$base" "Packing the $debarch user space" pack_userland
}

unpack_bpftrace() {
	guest_packages=bpftrace unpack_userland
	mkdir -p root/lib
	cp usr/bin/bpftrace root/
	userland=$PWD add_libraries root/bpftrace root
	rm -rf usr lib
}

# Sets $bpftrace. With its compiler it is too large to give to every guest.
need_bpftrace() {
	bpftrace=$base-bpftrace
	cached "$bpftrace" 'Fetching bpftrace' unpack_bpftrace
}

# Programs in C, C++ and Rust, as Debian builds them.
workload_programs='python3.11 re2c rg'

unpack_workloads() {
	guest_packages='python3.11-minimal re2c ripgrep' unpack_userland
	# shellcheck disable=SC2086
	userland=$PWD add_programs root $workload_programs
	cp -r --parents usr/lib/python3.11 root
	find . -mindepth 1 -maxdepth 1 ! -name root -exec rm -rf {} +
}

# Sets $workloads. A guest that is given its directory "root" copies that over its own.
need_workloads() {
	workloads=$base-programs
	cached "$workloads" "Fetching $workload_programs" unpack_workloads
}

# The files of the module and of the injector, relative to $top.
kernel_sources() {
	"$top/deploy/module-sources"
	(cd "$top" && find selftests/inject \( -name '*.[ch]' -o -name Kbuild \) ! -name '*.mod.c' | sort)
}

# Kbuild writes beside the sources, so it is given a tree of links to them.
link_sources() {
	local file
	mkdir -p "$1"
	find "$1" -xtype l -delete
	for file in $(kernel_sources); do
		[ -L "$1/$file" ] || { mkdir -p "$(dirname "$1/$file")" &&
				       ln -s "$top/$file" "$1/$file"; }
	done
}

# build_module DIR [MAKE ARGUMENT]...
build_module() {
	"${kmake[@]}" -s -C "$kernel/build" M="$1" "${@:2}" modules
}

build_test_lockup() {
	cp "$ksrc/lib/test_lockup.c" .
	echo 'obj-m := test_lockup.o' >Kbuild
	build_module "$PWD"
}

# Debian's kernels come without it.
need_test_lockup() {
	[ -n "$flavour" ] && ! is_quick_demo || return 0
	need_source
	cached "$kernel/modules/test_lockup" "Building the kernel's test_lockup" build_test_lockup
}

# One build serves all the machines of an architecture.
build_command() {
	local libs=$userland/usr/lib/$triplet
	mkdir -p "$tools"
	flock "$tools/lock" make -s -j "$(nproc)" -C "$top/tools" O="$tools" CC="$triplet-gcc" \
		CFLAGS="-O2 -Werror -idirafter $userland/usr/include" \
		LDFLAGS="-L$libs -L$userland/lib/$triplet -Wl,-rpath-link=$libs:$userland/lib/$triplet"
}

build_checkout() {
	local modules
	modules=$work/root/lib/modules/$(<"$kernel/release")
	rm -f "$work/sources"
	link_sources "$work/src"
	if [ -n "$copy_of" ]; then
		build_into_kernel
	else
		ln -sf "$top/Kbuild" "$work/src/Kbuild.module"
		ln -sf "$vm/precompile.mk" "$work/src/Kbuild"
		build_module "$work/src" "${module_flags[@]}"
	fi
	build_module "$work/src/selftests/inject" "${module_flags[@]}"
	build_command
	"$triplet-gcc" -O2 -Wall -Wextra -Werror -pthread -o "$work/supervise" \
		"$vm/rootfs/supervise.c"
	"$triplet-gcc" -O2 -Wall -Wextra -Werror -o "$work/await_log" \
		"$top/selftests/programs/await_log.c"

	rm -rf "$work/root"
	mkdir -p "$modules" "$work"/root/{lib,usr/bin,work,out}
	cp "$vm/rootfs/init" "$work/supervise" "$work/root/"
	cp "$tools/nmiwatch" "$work/await_log" "$vm/rootfs/unthrottle_perf" "$work/root/usr/bin/"
	add_libraries "$tools/nmiwatch" "$work/root"
	find "$kernel/modules" "$work/src" -name '*.ko' -exec cp -t "$modules" {} +
	# Or a bug's samples would count for the helpers that are inlined into it.
	"$triplet-strip" -g "$modules/nmiwatch_inject.ko"
	touch "$modules"/modules.{order,builtin,builtin.modinfo}
	depmod -b "$work/root" "${modules##*/}"
}

need_host_packages() {
	# shellcheck disable=SC2086
	install_packages $host_packages $arch_packages
}

# Sets $work, which has this checkout's builds for this machine, and holds its lock. The command's
# are in $tools.
need_checkout() {
	local sources
	need_host_packages
	need_kernel
	need_test_lockup
	need_userland
	work=$kernel/checkout-$(digest <<<"$top")
	tools=$userland-${work##*/}
	mkdir -p "$work"
	exec 8>"$work/lock"
	flock 8
	# shellcheck disable=SC2046
	sources=$(cd "$top" && find $(kernel_sources) Kconfig tools deploy/add-to-kernel \
		selftests/programs/await_log.c selftests/vm/{rootfs,lib,precompile.mk} \
		-type f -printf '%p %s %T@\n' | digest)
	sources+=" $base $(find "$kernel/modules" -name '*.ko' | digest)"
	[ "$sources" = "$(cat "$work/sources" 2>/dev/null)" ] ||
		step "Building nmiwatch for $machine" build_checkout
	echo "$sources" >"$work/sources"
}
