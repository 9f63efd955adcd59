# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# A machine's kernel. Its directory in the cache holds "vmlinuz", "build" (for
# outside modules), "release", and "modules", the few that the guest gets.

ksrc=$cache/linux-source-6.12
stock_modules='virtio_pci virtio_mmio virtio_console ramoops kvm_amd'
stock_modules+=' brd crc32c_generic dm_mod ext4 fuse i6300esb netconsole'

# unpack_source APT PACKAGE
unpack_source() {
	private_apt "$1" apt-get download "$2"
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO "./usr/src/$2.tar.xz" |
		xz -d -T 0 | tar -x --strip-components=1
	rm ./*.deb
	mend_source
}

# In 6.12.124, perf_pmu_register() oopses if it gets no memory for a CPU's context, and the tests
# make each allocation fail. The check that this adds is harmless in a kernel without the bug.
mend_source() {
	sed -i '/^static void perf_pmu_free(/,/^}/ s/hrtimer_cancel(&cpc->/if (cpc) &/' \
		kernel/events/core.c
}

need_source() {
	install_packages xz-utils
	cached "$ksrc" "Fetching Debian's Linux 6.12 source" unpack_source amd64 linux-source-6.12
}

# Sets $tree to the source of the machine's kernel: 6.12, or the newest in its $suite.
need_tree() {
	local name
	# shellcheck disable=SC2086
	install_packages $kernel_packages
	need_source
	tree=$ksrc
	[ -n "$suite" ] || return 0
	name=$(private_apt "amd64-$suite" apt-cache pkgnames linux-source- | sort -V | tail -n 1)
	[ -n "$name" ] || die "Debian's $suite has no kernel source"
	tree=$cache/$name
	cached "$tree" "Fetching Debian's $name" unpack_source "amd64-$suite" "$name"
}

# Copy a module and those that it needs, unless it is built in.
pick_module() {
	local file needed
	file=$(find unpacked -name "${1//[-_]/[-_]}.ko*" -print -quit)
	[ -n "$file" ] || return 0
	cp "$file" modules/
	for needed in $(modinfo -F depends "$file" | tr , ' '); do
		pick_module "$needed"
	done
}

# A newer suite's kernel was built by a newer compiler, and its build's programs need newer
# libraries than the host has.
adapt_to_host() {
	local file libs=$PWD/unpacked/usr/lib/x86_64-linux-gnu
	(
		cd unpacked || exit
		private_apt "amd64-${suite%-backports}" apt-get download libc6 libelf1t64 libzstd1 zlib1g
		unpack_debs
	)
	find unpacked/usr/lib/linux-kbuild-* -type f -executable | while read -r file; do
		patchelf --print-interpreter "$file" >/dev/null 2>&1 || continue
		patchelf --set-interpreter "$libs/ld-linux-x86-64.so.2" "$file"
		patchelf --force-rpath --set-rpath "$libs" "$file"
	done
	sed -i 's/gcc-[0-9]*$/gcc/' build/.kernelvariables
	sed -i -E '/_CC_HAS_MIN_FUNCTION_ALIGNMENT=/d; s/(_PAHOLE_VERSION)=.*/\1=0/' \
		build/include/config/auto.conf
}

unpack_stock_kernel() {
	local headers name package from=$debarch${suite:+-$suite}
	headers=$(dependencies "$from" "linux-headers-$flavour" '^linux-headers-')
	echo "${headers#linux-headers-}" >release
	package=linux-image-$(<release)
	mkdir unpacked modules
	(
		cd unpacked || exit
		# shellcheck disable=SC2046
		private_apt "$from" apt-get download "$package" "$headers" \
			$(dependencies "$from" "$package" '^linux-(binary|modules)-') \
			"$(dependencies "$from" "$headers" '^linux-headers-.*-common')"
		# The build's own programs run on the host.
		private_apt "amd64${suite:+-$suite}" apt-get download \
			"$(dependencies "$from" "$headers" '^linux-kbuild-')"
		unpack_debs
	)
	ln -s "unpacked/usr/src/$headers" build
	sed -i -E "s|([ =])/usr/src/|\\1$PWD/unpacked/usr/src/|" build/Makefile
	[ -z "$suite" ] || adapt_to_host
	# With it, every module build would ask for pahole.
	rm -f build/vmlinux
	mv "$(find unpacked -type f -name 'vmlinuz*')" vmlinuz
	for name in $stock_modules; do
		pick_module "$name"
	done
	find modules -name '*.xz' -exec xz -d {} +
	rm -rf unpacked/lib/modules unpacked/usr/lib/modules
}

# An option that one fragment sets to n is left out of all.
config_fragments() {
	local name all
	all=$(for name in $configs; do grep ^CONFIG_ "$vm/configs/$name.config"; done)
	grep -vFf <(sed -n 's/=n$/=/p' <<<"$all") <<<"$all"
}

# configure_kernel DIR: as wanted.config says, but for options that this kernel has dropped.
configure_kernel() {
	local option
	"${kmake[@]}" -C "$tree" O="$1" KCONFIG_ALLCONFIG="$PWD/wanted.config" allnoconfig
	while read -r option; do
		option=${option#CONFIG_}
		if [ -z "$suite" ] ||
			grep -rqE --include 'Kconfig*' "^(menu)?config ${option%=*}\$" "$tree"; then
			die "the kernel did not take $option"
		fi
	done < <(grep -vxFf "$1/.config" wanted.config)
}

build_kernel() {
	config_fragments >wanted.config
	configure_kernel "$PWD/build"
	nice "${kmake[@]}" -C build "$image" modules
	cp "build/arch/$arch/boot/$image" vmlinuz
	cp build/include/config/kernel.release release
	mkdir modules
	find build -name '*.ko' -exec cp -t modules {} +
}

# link_tree DIR: a copy of $tree, with nmiwatch in it. Its files may be replaced, never written to.
link_tree() {
	cp -al "$tree" "$1"
	"$top/deploy/add-to-kernel" "$1"
}

# copy_kernel DIR: its build, moved to a tree of ours without losing the objects.
# shellcheck disable=SC2016
copy_kernel() {
	cp -a "$1"/{build,modules,release} .
	link_tree source
	sed -i -e '$a obj-y += nmiwatch_initcall.o' \
		-e '$a CFLAGS_nmiwatch_initcall.o := -I$(srctree)/kernel/nmiwatch/include' \
		source/drivers/misc/Makefile
	ln -s "$top/selftests/inject/initcall.c" source/drivers/misc/nmiwatch_initcall.c
	find build -name '.*.cmd' -exec sed -i "s|$tree|$PWD/source|g" {} +
	source/scripts/config --file build/.config -e NMIWATCH
	"${kmake[@]}" -C source O="$PWD/build" olddefconfig
}

# Brings such a kernel up to date with the checkout.
build_into_kernel() {
	"$top/deploy/add-to-kernel" "$kernel/source"
	nice "${kmake[@]}" -C "$kernel/build" "$image"
	cp "$kernel/build/arch/$arch/boot/$image" "$kernel/vmlinuz"
}

# Sets $kernel to the directory.
need_kernel() {
	local original=$copy_of
	if [ -n "$copy_of" ]; then
		machine=$original copy_of='' need_kernel
		original=$kernel
		kernel=$cache/kernel-$machine-$(digest <<<"$original $top $(declare -f copy_kernel)")
		cached "$kernel" "Adding nmiwatch to a copy of $copy_of's kernel" copy_kernel "$original"
	elif [ -n "$flavour" ]; then
		[ -z "$suite" ] || install_packages patchelf
		kernel=$cache/kernel-$debarch-$flavour${suite:+-$suite}-$(digest <<<"$stock_modules")
		cached "$kernel" "Fetching Debian's kernel for $machine" unpack_stock_kernel
	else
		need_tree
		kernel=$cache/kernel-$machine${suite:+-${tree##*-}}-$(config_fragments | digest)
		cached "$kernel" "Building the kernel for $machine, once (about 8 minutes)" \
			build_kernel
	fi
}
